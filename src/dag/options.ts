import type { Ending, RuleName } from '../core/rules.ts';
import type { Context, Duration, Interval } from './context.ts';
import type { Handle } from './handle.ts';

/** A task of the same DAG: its handle, or its id. */
export type TaskName = Handle | string;

/** A rule as data. The task runs as soon as it holds. */
export type CustomRule =
  | {
      /** The parents to count. Default: every parent. */
      of?: readonly TaskName[];
      /** The states that count. Default: `success`. */
      in?: Ending | readonly Ending[];
      /** Default: all of them. */
      atLeast?: number;
    }
  | { all: readonly CustomRule[] }
  | { any: readonly CustomRule[] };

/** One of Airflow's trigger rules, or a custom one. */
export type Rule = RuleName | CustomRule;

/** The task options that a DAG's `defaults` may hold. */
export interface TaskDefaults {
  /** When the task may run. Default: `all_success`. */
  rule?: Rule;
  /** Runs beside production and never holds it up. Dependents see its rule's verdict, not its result. */
  shadow?: boolean;
  /** Dependents, and the run, count the task's failure as success. */
  allowFailure?: boolean;
  /** Waits for the same task to succeed or be skipped in the previous interval. */
  dependsOnPast?: boolean;
  /** Further tries after the task's own errors and timeouts. Default: 0. */
  retries?: number;
  /** The wait before the first retry. Default: `30s`. */
  retryDelay?: Duration;
  /** Multiplies the wait at each further retry; `true` means 2. Default: 1. */
  retryBackoff?: boolean | number;
  /** The longest that backoff makes the wait. Default: `24h`. */
  maxRetryDelay?: Duration;
  /** The limit on one try. Default: `10m` for a function, `12h` for a shell task. */
  timeout?: Duration;
  /** Among tasks that are ready, a higher priority goes first. Default: 0. */
  priority?: number;
}

export interface TaskOptions<
  Output = unknown,
  RunInterval extends Interval | null = Interval,
> extends TaskDefaults {
  /** The task's parents. An id may name a task that is declared later. */
  after?: TaskName | readonly TaskName[];
  /** Checks the work once it is done. A throw, or `false`, fails the try. */
  verify?: (ctx: Context<RunInterval>, output: Output) => unknown;
}

export interface ShellOptions<
  Output = unknown,
  RunInterval extends Interval | null = Interval,
> extends TaskOptions<Output, RunInterval> {
  /** Further environment variables. */
  env?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** Secrets to pass as variables: a list of names, or `{ VARIABLE: 'secret name' }`. */
  secrets?: readonly string[] | Readonly<Record<string, string>>;
  /** Where the command runs, from the project's folder. */
  cwd?: string;
}

export interface DagOptions {
  /** Five-field cron, or a preset such as `@daily`. With none, the DAG runs only when asked. */
  schedule?: string | null;
  /** The IANA zone of the schedule and of every date. Default: `UTC`. */
  timezone?: string;
  /** The end of an interval that gives it its date. Default: `start`. */
  datedBy?: 'start' | 'end';
  /** Dates whose runs are recorded as skipped, such as holidays. */
  skipDates?: readonly string[];
  /** The first interval starts at or after this. */
  start?: string | Date;
  /** The first interval ends, and so runs, at or after this. */
  firstRun?: string | Date;
  /** The last interval is dated at or before this. */
  end?: string | Date;
  /**
   * `missed` begins with the latest complete interval and then skips none. `all` begins at `start`.
   * `latest` runs only the newest. Default: `missed`.
   */
  catchup?: 'missed' | 'all' | 'latest';
  /** The DAG is paused when it is first deployed. */
  startPaused?: boolean;
  /** Runs at work at once. Default: 16. */
  maxActiveRuns?: number;
  /** Tasks queued or running at once in one run. Default: 100. */
  maxActiveTasks?: number;
  /** The limit on a run, from its start. Default: none. */
  timeout?: Duration;
  /** Options for every task that does not set its own. */
  defaults?: TaskDefaults;
  tags?: readonly string[];
  owner?: string;
  description?: string;
}
