import type { ClusterRequest, Placement, Shortage } from '../core/spot/placement.ts';
import type { ConnectionSpec } from '../core/graph/settings.ts';
import type { Draws, Remote } from '../core/task/task-record.ts';
import type { Handle } from './handle.ts';

/** Such as `'90s'`, `'5m'` or `'1h30m'`. */
export type Duration = string;

/** `start` is in the interval and `end` is not. */
export interface Interval {
  start: Date;
  end: Date;
}

/** A partition that has a new version. One of an external dataset, or from a DAG with no schedule, has no interval. */
export interface DatasetUpdate {
  dataset: string;
  date: string;
  interval: Interval | null;
}

export const SKIP = Symbol.for('millrace.skip');

/** What `ctx.skip` gives. Return it. */
export interface Skip {
  readonly [SKIP]: true;
  readonly reason: string;
}

export const LATER = Symbol.for('millrace.later');

/** What `ctx.later` gives. Return it. */
export interface Later {
  readonly [LATER]: true;
  readonly at?: number;
  readonly state?: unknown;
  readonly cause?: 'throttled' | 'error';
  /** What `why` says meanwhile, as in `{ ...ctx.later('1m'), reason: 'The cluster is starting.' }`. */
  readonly reason?: string;
  /** For a job: what it takes from rate pools before its next call. */
  readonly draws?: Draws;
  /** For a job: its link, zone and price, which its try records. */
  readonly remote?: Remote;
}

export const FAILURE = Symbol.for('millrace.failure');

/** What a job's `ctx.fail` gives. Return it. */
export interface Failure {
  readonly [FAILURE]: true;
  readonly reason: string;
}

/** The `conf` of a DAG that has no schema for it. */
export type Conf = Readonly<Record<string, unknown>>;

/** What a task is handed. In a DAG with no schedule it is `Context<null>`. */
export interface Context<
  RunInterval extends Interval | null = Interval,
  C extends Conf = Conf,
  Item = unknown,
> {
  readonly dag: string;
  readonly task: string;
  readonly run: string;
  /** Counts from 1, and goes on counting after a clear. */
  readonly try: number;
  readonly interval: RunInterval;
  /** The interval's date as `YYYY-MM-DD`; with no schedule, the date on which the run was made. */
  readonly date: string;
  /** Unique to the interval and safe in a path: its start in UTC, such as `20230919T2130Z`, or the run's id. */
  readonly key: string;
  /** The JSON object that the request gave, or an empty one. With a schema, it is what the schema makes of that. */
  readonly conf: C;
  /** Under `each`, the entry of the list that this try is for, and its position, counted from 0. Otherwise they are undefined and 0. */
  readonly item: Item;
  readonly index: number;
  /** In a DAG that is scheduled `on` datasets, the updates that started the run, oldest first for each dataset. */
  readonly updates: readonly DatasetUpdate[];
  readonly shadow: boolean;
  /** Aborts on a timeout, a clear or a cancel, shortly before the process is killed. */
  readonly signal: AbortSignal;
  /** An ancestor's output. Throws if that task has not succeeded. */
  readonly output: <Output = unknown>(task: Handle<Output> | string) => Promise<NoInfer<Output>>;
  /** A secret. It is masked in logs and errors, and an output that holds it fails the try. */
  readonly secret: (name: string) => Promise<string>;
  /**
   * Has `write` make one file at a temporary path, which then replaces `target` atomically.
   * Resolves to the target that was written, which for a shadow task is under `_shadow/`.
   */
  readonly publish: (target: string, write: (path: string) => unknown) => Promise<string>;
  /** A local path from which to read what was published at `target`, if anything was. */
  readonly fetch: (target: string) => Promise<string | undefined>;
  /**
   * Says what the task has made, as JSON or bytes: a total, a checksum or the data itself. If a later success gives the
   * same, nothing that was made from this one becomes stale.
   */
  readonly fingerprint: (value: unknown) => void;
  /** `return ctx.skip(reason)` ends the task as skipped. */
  readonly skip: (reason?: string) => Skip;
  /**
   * `return ctx.later(when, state)` frees the slot. The same try is called again at that Date or after
   * that duration, by default at its next check, and finds `state`, which is JSON, in `ctx.state`.
   */
  readonly later: (when?: Date | Duration, state?: unknown) => Later;
  /**
   * As `later`, for a service that answered "429, retry after". It also takes that header's value as it
   * is, and the task's pools grant nothing until then.
   */
  readonly throttled: (retryAfter?: Date | Duration | number | null, state?: unknown) => Later;
  /** Says what a sensor still lacks, for its log and for `why`: `return ctx.waitingFor('the export')` is "not yet". */
  readonly waitingFor: (what: string) => undefined;
  /** What this try last saved. */
  readonly state: unknown;
  /** The settings of a connection in the config. */
  readonly connection: (name: string) => Promise<ConnectionSpec>;
  /** Zones by their spot prices, for a cluster of your own. */
  readonly spot: {
    /** Cheapest first. Throws if prices cannot be had. */
    rank(cluster: ClusterRequest): Promise<Placement[]>;
    /** Says that a zone had no room, which drops it down the ranking for half an hour, for every task. */
    ranShort(place: Shortage): Promise<void>;
  };
  /** The engine's clock, which is virtual in tests. */
  readonly now: () => Date;
  /** Waits on the engine's clock. The task keeps its slot. */
  readonly sleep: (duration: Duration) => Promise<void>;
}
