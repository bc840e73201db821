import { useSyncExternalStore } from 'react';

/** A value that lives outside React, and that components can follow. */
export interface Signal<Value> {
  get: () => Value;
  set: (value: Value) => void;
  subscribe: (listener: () => void) => () => void;
}

export function signalOf<Value>(value: Value): Signal<Value> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** One of some choices, which the browser remembers. The first is the default. */
export function preference<Choice extends string>(
  key: string,
  choices: readonly [Choice, ...Choice[]],
): Signal<Choice> {
  const signal = signalOf(choices.find((choice) => choice === localStorage.getItem(key)) ?? choices[0]);
  signal.subscribe(() => localStorage.setItem(key, signal.get()));
  return signal;
}

export function useSignal<Value>({ subscribe, get }: Signal<Value>): Value {
  return useSyncExternalStore(subscribe, get);
}
