import { basename, join } from 'node:path';
import { InputError } from '../../core/input-error.ts';
import { parseDuration } from '../../core/time/duration.ts';
import { type Context, type Interval, SKIP } from '../../dag/context.ts';
import { isHandle } from '../../dag/handle.ts';
import { parseTarget } from '../data-store.ts';
import type { Services, TryRequest } from '../sandbox.ts';

/** Where a task's code finds itself: a child process, or a test. */
export interface Surroundings {
  services: Services;
  /** Few tasks ask for their signal, and making one is not free. */
  signal: () => AbortSignal;
  now: () => number;
  sleep: (ms: number) => Promise<void>;
  print: (text: string) => void;
}

export type AnyContext = Context<Interval | null>;

/** `publishing` holds the publishes under way, so that one that was never awaited is not lost. */
export function createContext(
  request: TryRequest,
  around: Surroundings,
  publishing: Set<Promise<string>>,
): AnyContext {
  const { services } = around;
  const { dag, task, run, date, shadow, interval } = request;

  async function publish(target: string, write: (path: string) => unknown): Promise<string> {
    // The file keeps the target's name, as many writers choose a format by its extension.
    const name = basename(parseTarget(target));
    const path = join(await services.scratch(), name);
    await write(path);
    return services.publish(target, path);
  }

  return {
    dag,
    task,
    run,
    date,
    shadow,
    try: request.try,
    key: run,
    interval: interval ? { start: new Date(interval.start), end: new Date(interval.end) } : null,
    conf: JSON.parse(request.conf) as Record<string, unknown>,
    get signal() {
      return around.signal();
    },
    async output<Output>(name: unknown) {
      const id = isHandle(name) && name.dag === dag ? name.id : name;
      if (typeof id !== 'string')
        throw new InputError(`ctx.output needs the handle or the id of a task of ${dag}.`);
      const json = await services.output(id);
      return (json === undefined ? undefined : JSON.parse(json)) as Output;
    },
    secret: (name) => services.secret(name),
    publish(target, write) {
      const published = publish(target, write);
      const forget = (): boolean => publishing.delete(published);
      publishing.add(published);
      published.then(forget, forget);
      return published;
    },
    fetch: (target) => services.fetch(target),
    skip: (reason = '') => ({ [SKIP]: true, reason }),
    now: () => new Date(around.now()),
    sleep: async (duration) => around.sleep(parseDuration(duration)),
  };
}
