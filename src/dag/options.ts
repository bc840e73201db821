import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { Ending, RuleName } from '../core/graph/rules.ts';
import type { Callbacks } from './callbacks.ts';
import type { Conf, Context, Duration, Interval } from './context.ts';
import type { Dag } from './definition.ts';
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
  /** Waits for the same task to succeed in the latest earlier interval that did not skip it. */
  dependsOnPast?: boolean;
  /** Skips the task unless its interval is the latest that has ended. */
  latestOnly?: boolean;
  /** With `false`, the task is never stale, and no refresh runs it. That suits one that sends mail. */
  refresh?: boolean;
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
  /** On AWS. Default: `workers` for a command or a timeout above ten minutes, and else `lambda`. */
  runOn?: 'lambda' | 'workers';
  /** How much of each of the config's pools a try takes, as in `{ warehouse: 1, nodes: 40 }`. */
  pools?: Readonly<Record<string, number>>;
  /** Callbacks, by event type. */
  on?: Callbacks;
}

/** A duration after the interval's end, such as `'2h'`, or the first such local time from then, such as `'19:30'`. */
export type DueTime = string;

export type Deadline =
  | DueTime
  | {
      by: DueTime;
      /** What to do about a miss. `{date}`, `{dag}`, `{task}` and `{run}` are filled in. */
      remediation?: string;
      /** On AWS, the DAG gets a CloudWatch alarm of its own. */
      alarm?: boolean;
    };

/** Runs a task, or a group, once for each item of a list. */
export interface EachOptions<Item = unknown> {
  /** A task whose output is the list, which becomes a parent, or the list itself. */
  each: Handle<readonly Item[]> | readonly Item[];
  /** The tries of its items that may be queued or running at once. Default: the DAG's `maxActiveTasks`. */
  maxActiveItems?: number;
  /** How many items may fail while the task still succeeds: a count, or a share such as `'1%'`. Default: 0. */
  tolerate?: number | string;
}

export interface GroupOptions {
  /** The parents of the group's first tasks. */
  after?: TaskName | readonly TaskName[];
  /** Options for every task in the group that does not set its own. */
  defaults?: TaskDefaults;
}

/** Which of another DAG's intervals are needed. By default, those that end after this run's start and by its end. */
export interface CoverageOptions {
  /** Those that end within so long before this run's end, such as `'7d'`. */
  window?: Duration;
  /** Moves the span: `'-1d'` is a day earlier, and `'+2h'` two hours later. */
  offset?: Duration;
  /** `date` takes the intervals that have this run's date, whenever they end. Default: `time`. */
  match?: 'date' | 'time';
}

/** A dataset's name, or that with the partitions that are needed. */
export type Read = string | ({ dataset: string } & CoverageOptions);

export interface TaskOptions<
  Output = unknown,
  RunInterval extends Interval | null = Interval,
  C extends Conf = Conf,
  Item = unknown,
> extends TaskDefaults {
  /** The task's parents. An id may name a task that is declared later. */
  after?: TaskName | readonly TaskName[];
  /** The setups that this task undoes. If one began, it runs once all tasks in between have ended, however they ended. */
  teardown?: TaskName | readonly TaskName[];
  /** Its earlier id, or several. Its history, its place in active runs and waits on it carry over. */
  renamedFrom?: string | readonly string[];
  /** The datasets that it is made from. It waits for the tasks that write them. */
  reads?: Read | readonly Read[];
  /** The datasets that it makes, one partition for each interval. */
  writes?: string | readonly string[];
  /** When it must have succeeded. */
  deadline?: Deadline;
  /** A runbook in Markdown. The console shows it, and alerts link to it. */
  doc?: string;
  /** Checks the work once it is done. A throw, or `false`, fails the try. */
  verify?: (ctx: Context<RunInterval, C, Item>, output: Output) => unknown;
}

export interface PythonOptions<
  Output = unknown,
  RunInterval extends Interval | null = Interval,
  C extends Conf = Conf,
  Item = unknown,
> extends TaskOptions<Output, RunInterval, C, Item> {
  /** Further environment variables. */
  env?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** Secrets to pass as variables: a list of names, or `{ VARIABLE: 'secret name' }`. */
  secrets?: readonly string[] | Readonly<Record<string, string>>;
  /** What looks like an Airflow template, such as `{{ ds }}`, is meant for the program, and is no mistake. */
  literalBraces?: boolean;
}

export interface ShellOptions<
  Output = unknown,
  RunInterval extends Interval | null = Interval,
  C extends Conf = Conf,
  Item = unknown,
> extends PythonOptions<Output, RunInterval, C, Item> {
  /** Gives a target. The file that the command writes at `$MILLRACE_PUBLISH` is published there, if it succeeds. */
  publish?: (ctx: Context<RunInterval, C, Item>) => string | Promise<string>;
  /** Where the command runs, from the project's folder. */
  cwd?: string;
}

/** How often something is checked. */
export interface Checks {
  /** The time between checks. Default: `1m` for a sensor, `30s` for a job. */
  every?: Duration;
  /** Multiplies that time after each check; `true` means 2. Default: 1. */
  backoff?: boolean | number;
  /** The longest that backoff makes it. Default: `1h`. */
  maxEvery?: Duration;
}

export interface SensorOptions<
  Output = unknown,
  RunInterval extends Interval | null = Interval,
  C extends Conf = Conf,
  Item = unknown,
>
  extends ShellOptions<Output, RunInterval, C, Item>, Checks {
  /** Its whole wait, from its first check and across retries. Default: `24h`, whatever `defaults` says. */
  timeout?: Duration;
  /** The timeout makes it skipped, and not failed. */
  softFail?: boolean;
}

export interface JobOptions<
  Output = unknown,
  RunInterval extends Interval | null = Interval,
  C extends Conf = Conf,
  Item = unknown,
>
  extends TaskOptions<Output, RunInterval, C, Item>, Checks {
  /** The limit on one try, after which the job is cancelled. Default: `12h`. */
  timeout?: Duration;
}

/** Give one of `for`, `until`, `signal` and `dag`. */
export interface WaitOptions
  extends
    CoverageOptions,
    Pick<
      TaskOptions,
      | 'after'
      | 'rule'
      | 'shadow'
      | 'allowFailure'
      | 'dependsOnPast'
      | 'latestOnly'
      | 'refresh'
      | 'renamedFrom'
      | 'deadline'
      | 'on'
      | 'doc'
    > {
  /** So long, from when its rule first allows it. */
  for?: Duration;
  /** A time as for a deadline, or a date and time. */
  until?: DueTime | Date;
  /** The name of a signal, whose payload becomes the output. */
  signal?: string;
  /** Another DAG: each of its intervals that ends after this one's start and by its end, or else the latest earlier one. */
  dag?: string | Dag;
  /** Only this task of that DAG. */
  task?: TaskName;
  /** Default: none, whatever `defaults` says. */
  timeout?: Duration;
  /** The timeout makes it skipped, and not failed. */
  softFail?: boolean;
}

export interface TriggerOptions<
  RunInterval extends Interval | null = Interval,
  C extends Conf = Conf,
> extends Pick<
  TaskOptions,
  | 'after'
  | 'rule'
  | 'teardown'
  | 'allowFailure'
  | 'dependsOnPast'
  | 'latestOnly'
  | 'refresh'
  | 'renamedFrom'
  | 'deadline'
  | 'on'
  | 'doc'
  | 'retries'
  | 'retryDelay'
  | 'retryBackoff'
  | 'maxRetryDelay'
  | 'priority'
> {
  /** The DAG to start. */
  dag: string | Dag;
  /** The `conf` of its run, or a function that returns that. */
  conf?: Conf | ((ctx: Context<RunInterval, C>) => unknown);
  /** Whether the task waits for that run, and fails unless it succeeds. Default: true. */
  wait?: boolean;
  /** Its whole wait, across retries. Default: none, whatever `defaults` says. */
  timeout?: Duration;
}

/** A zod schema, or another Standard Schema that gives JSON Schema. */
export type ConfSchema<C extends Conf = Conf> = StandardSchemaV1<unknown, C> &
  StandardJSONSchemaV1<unknown, C>;

/** Five-field cron, a preset, or intervals of one length that are counted from `start`. */
export type Schedule = string | { every: Duration };

/** A run whenever any of these datasets has been updated or, with `all`, each of them. */
export interface DataSchedule {
  on: string | readonly string[] | { all: readonly string[] };
}

export interface DagOptions<C extends Conf = Conf> {
  /** Cron, a preset such as `@daily`, `{ every: '90m' }`, `@once` or `{ on: ['dataset'] }`. With none, the DAG runs only when asked. */
  schedule?: Schedule | DataSchedule | null;
  /** The IANA zone of the schedule and of every date. Default: `UTC`. */
  timezone?: string;
  /** The end of an interval that gives it its date. Default: `start`. */
  datedBy?: 'start' | 'end';
  /** Dates whose runs are recorded as skipped, such as holidays. */
  skipDates?: readonly string[];
  /** Days of the week whose runs are recorded as skipped, such as `['sat', 'sun']`. */
  skipDays?: readonly string[];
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
  /** Its stale results are refreshed without asking, if their intervals ended within so long, such as `'30d'`. Default: never. */
  autoRefresh?: Duration;
  /** The DAG is paused when it is first deployed. */
  startPaused?: boolean;
  /** The most runs that may be active at once. Default: 16. */
  maxActiveRuns?: number;
  /** Tasks queued or running at once in one run. Default: 100. */
  maxActiveTasks?: number;
  /** The limit on a run, from its start. Default: none. */
  timeout?: Duration;
  /** When each scheduled run must have succeeded. */
  deadline?: Deadline;
  /** Callbacks for the events of its runs, its tasks and its deadlines. */
  on?: Callbacks;
  /** Options for every task that does not set its own. */
  defaults?: TaskDefaults;
  tags?: readonly string[];
  owner?: string;
  description?: string;
  /** The shape of a run's `conf`. It types `ctx.conf`, fills in defaults, and refuses a bad one when it is asked for. */
  conf?: ConfSchema<C>;
  /** A runbook in Markdown. The console shows it, and alerts link to it. */
  doc?: string;
}
