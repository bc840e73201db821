import { basename, join } from 'node:path';
import { InputError } from '../../core/base/errors.ts';
import { writeJson } from '../../core/base/json.ts';
import { limits } from '../../core/base/limits.ts';
import type { ConnectionSpec } from '../../core/graph/settings.ts';
import type { Update } from '../../core/schedule/updates.ts';
import type { Placement } from '../../core/spot/placement.ts';
import { parseDuration } from '../../core/time/duration.ts';
import type { Tools } from '../../dag/callbacks.ts';
import {
  LATER,
  SKIP,
  type Conf,
  type Context,
  type DatasetUpdate,
  type Interval,
} from '../../dag/context.ts';
import { isHandle, outputMakerOf } from '../../dag/handle.ts';
import { fingerprintOf } from '../../engine/records/traces.ts';
import { hashOf } from '../../engine/store/format.ts';
import { parseTarget } from '../data/data-store.ts';
import type { Services, TryRequest } from '../sandbox.ts';
import type { ForkAddress, PythonWish } from '../wire/python-jobs.ts';

/** Where a task's code runs: a child process, or a test. */
export interface Surroundings {
  services: Services;
  /** Few tasks ask for their signal, and making one is not free. */
  signal: () => AbortSignal;
  now: () => number;
  sleep: (ms: number) => Promise<void>;
  print: (text: string) => void;
  /** Finds the fork server for a Python function, which stays until the try ends. */
  python: (wish: PythonWish) => Promise<ForkAddress>;
  /** What kills the task's processes if this one dies. */
  guard?: {
    mark: string;
    /** Whether nothing but this process carries the mark. */
    isAlone(): boolean;
    /** Is told the process group of a command or a fork, and then that it has ended. */
    cover(group: number | undefined): void;
    /** Is told of a process that this one has started for a command, and will clear up after. */
    spawned(): void;
  };
}

/** What a call notes on its way, beside its result. */
export interface Notes {
  /** The publishes under way, so that one that was never awaited is not lost. */
  publishing: Set<Promise<string>>;
  waitingFor?: string;
  fingerprint?: string;
}

export type AnyContext = Context<Interval | null>;

export function toolsOf({ services, signal }: Surroundings): Tools {
  return {
    secret: (name) => services.secret(name),
    connection: async (name) => JSON.parse(await services.connection(name)) as ConnectionSpec,
    sendMail: (mail) => services.sendMail(JSON.stringify(mail)),
    get signal() {
      return signal();
    },
  };
}

function timeOf(when: Date | string | undefined, now: number): number | undefined {
  if (when === undefined) return undefined;
  if (typeof when === 'string') return now + parseDuration(when);
  if (!(when instanceof Date) || !(when.getTime() - now <= limits.durationMs)) {
    throw new InputError('ctx.later needs a duration, such as "5m", or a valid Date within ten years.');
  }
  return when.getTime();
}

/** A Retry-After header holds seconds or a date, and may be absent. */
function readRetryAfter(given: Date | string | number | null | undefined): Date | string {
  if (given instanceof Date) return given;
  const text = String(given ?? '').trim();
  if (text === '') return '10s';
  return /^[\d.]+$/.test(text) ? `${text}s` : text.endsWith('GMT') ? new Date(text) : text;
}

/** Where to write what is to be published. The file keeps the target's name, as many writers choose a format by its extension. */
export async function stagingPath(services: Services, target: string): Promise<string> {
  const name = basename(parseTarget(target));
  return join(await services.scratch(), name);
}

function intervalOf(stored: TryRequest['interval']): Interval | null {
  return stored ? { start: new Date(stored.start), end: new Date(stored.end) } : null;
}

function updatesIn(json: string): DatasetUpdate[] {
  const stored = JSON.parse(json) as Pick<Update, 'dataset' | 'date' | 'interval'>[];
  return stored.map(({ dataset, date, interval }) => ({ dataset, date, interval: intervalOf(interval) }));
}

export function createContext(
  request: TryRequest,
  conf: Conf,
  around: Surroundings,
  notes: Notes,
  idOf: (name: string) => string,
): AnyContext {
  const { publishing } = notes;
  const { services } = around;
  const { dag, task, run, date, shadow, interval } = request;

  const tools = toolsOf(around);
  const [secret, connection] = [tools.secret, tools.connection];
  const later: AnyContext['later'] = (when, state) => ({
    [LATER]: true,
    at: timeOf(when, around.now()),
    state,
  });

  async function publish(target: string, write: (path: string) => unknown): Promise<string> {
    const path = await stagingPath(services, target);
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
    interval: intervalOf(interval),
    updates: request.updates === undefined ? [] : updatesIn(request.updates),
    conf,
    item: request.item && (JSON.parse(request.item.json) as unknown),
    index: request.item?.index ?? 0,
    get signal() {
      return around.signal();
    },
    async output<Output>(name: unknown) {
      const id =
        isHandle(name) && name.dag === dag
          ? outputMakerOf(name).id
          : typeof name === 'string'
            ? idOf(name)
            : name;
      if (typeof id !== 'string')
        throw new InputError(`ctx.output needs the handle or the id of a task of ${dag}.`);
      const json = await services.output(id);
      return (json === undefined ? undefined : JSON.parse(json)) as Output;
    },
    secret,
    connection,
    state: request.state === undefined ? undefined : JSON.parse(request.state),
    spot: {
      rank: async (cluster) => JSON.parse(await services.rankZones(JSON.stringify(cluster))) as Placement[],
      ranShort: ({ zone, type }) => services.ranShort(JSON.stringify({ zone, type })),
    },
    later,
    waitingFor: (what) => void (notes.waitingFor = what),
    throttled: (retryAfter, state) => ({
      ...later(readRetryAfter(retryAfter), state),
      cause: 'throttled',
      reason: 'A service asked it to slow down.',
    }),
    publish(target, write) {
      const published = publish(target, write);
      const forget = (): boolean => publishing.delete(published);
      publishing.add(published);
      published.then(forget, forget);
      return published;
    },
    fetch: (target) => services.fetch(target),
    fingerprint(value) {
      const content = value instanceof Uint8Array ? value : writeJson(value, 'The fingerprint');
      if (content === undefined)
        throw new InputError('ctx.fingerprint needs a value, and was given undefined.');
      notes.fingerprint = fingerprintOf((notes.fingerprint ?? '') + hashOf(content));
    },
    skip: (reason = '') => ({ [SKIP]: true, reason }),
    now: () => new Date(around.now()),
    sleep: async (duration) => around.sleep(parseDuration(duration)),
  };
}
