import { type Clock, sleep } from '../engine/ports/clock.ts';
import type { Sandbox, TryResult } from '../runner/sandbox.ts';
import type { Surroundings } from '../runner/task/create-context.ts';
import type { Definitions } from '../runner/task/definitions.ts';
import { perform } from '../runner/task/perform.ts';
import { realWorkEnds } from './real-work.ts';
import { lendPython } from './test-python.ts';

export interface InlineSandbox extends Sandbox {
  /** Whether some try is doing real work, during which the virtual clock must stand still. */
  isBusy(): boolean;
  /** Resolves when a busy try ends, sleeps, or turns out to wait for nothing real. */
  progress(): Promise<void>;
}

interface InlineTry {
  sleeps: number;
  /** It waits for its signal, for the test, or for ever. */
  parked: boolean;
  /** It has called Python, whose work this process cannot see. */
  worksOutside?: boolean;
}

/** Runs tasks in this process, on a virtual clock. */
export function inlineSandbox(clock: Clock, code: (release?: string) => Definitions): InlineSandbox {
  const tries = new Set<InlineTry>();
  const busy = (): InlineTry[] => [...tries].filter(({ sleeps, parked }) => sleeps === 0 && !parked);
  let resourcesBefore: string[] = [];
  let onChange: () => void = () => undefined;

  return {
    isBusy: () => busy().length > 0,
    progress: () =>
      new Promise((resolve) => {
        const stopWatching = realWorkEnds(resourcesBefore, () => {
          for (const one of busy()) one.parked = !one.worksOutside;
          onChange();
        });
        onChange = () => {
          stopWatching();
          resolve();
        };
      }),
    start(request, hooks) {
      if (busy().length === 0) resourcesBefore = process.getActiveResourcesInfo();
      const own: InlineTry = { sleeps: 0, parked: false };
      const control = new AbortController();
      const python = lendPython(request.python);
      tries.add(own);

      async function wait(ms: number): Promise<void> {
        own.sleeps++;
        onChange();
        await sleep(clock, ms, control.signal).finally(() => {
          own.sleeps--;
          own.parked = false;
        });
      }

      let end: (result: TryResult) => void = () => undefined;
      const result = new Promise<TryResult>((resolve) => (end = resolve)).finally(() => {
        tries.delete(own);
        onChange();
      });
      const print = (text: string): void => {
        if (tries.has(own) && !control.signal.aborted) hooks.log(text);
      };
      hooks.began();
      const around: Surroundings = {
        services: hooks.services,
        signal: () => control.signal,
        now: () => clock.now(),
        sleep: wait,
        print,
        python(wish) {
          own.worksOutside = true;
          return python.address(wish, print);
        },
      };
      void perform(code(request.release), request, around)
        .then(end)
        .finally(() => python.release());
      return {
        result,
        stop(reason) {
          control.abort(new Error(reason));
          end({ kind: 'failed', reason });
        },
      };
    },
  };
}
