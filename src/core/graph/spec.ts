import type { JsonSchema } from '../conf/json-schema.ts';
import type { DueTime } from '../time/due-time.ts';
import type { Rhythm } from '../time/ticks.ts';
import type { DatedBy } from '../time/timeline.ts';
import type { EventType } from './events.ts';
import type { MailUse } from './mail.ts';
import type { Rule } from './rules.ts';

/** A DAG as data: all that the scheduler knows of it. Times are instants, durations milliseconds. */
export interface DagSpec {
  id: string;
  schedule?: ScheduleSpec;
  /** It has no intervals, and is run once without being asked: when first seen, and not before `at`. */
  once?: { at?: number };
  /** It has no intervals, and runs when datasets are updated. */
  onUpdates?: OnUpdates;
  /** Its stale results are refreshed unasked, if their intervals ended within so long. */
  autoRefresh?: number;
  timezone: string;
  /** A date means its first instant, as Airflow's logical date does, and names a run even with no schedule. */
  hasLogicalDates?: boolean;
  datedBy: DatedBy;
  skipDates: string[];
  /** Sunday is 0. */
  skipDays?: number[];
  startPaused: boolean;
  maxActiveRuns: number;
  maxActiveTasks: number;
  /** All of its code is Python, that of its callbacks too. */
  python?: boolean;
  timeout?: number;
  tags: string[];
  owner?: string;
  description?: string;
  doc?: string;
  /** What a run's `conf` must be. */
  conf?: JsonSchema;
  deadline?: DeadlineSpec;
  /** The types that it has callbacks for. */
  on?: EventType[];
  /** Its `email()` callbacks, and those of its tasks. */
  mail?: MailUse[];
  /** Its mapped tasks and mapped groups, by id. */
  maps?: Record<string, MapSpec>;
  /** Parents come before their children. Records name a task by its index here. */
  tasks: TaskSpec[];
}

/** What `each` says of a task or a group. */
export interface MapSpec {
  /** The task whose output is the list, the list itself as JSON, or else how many items there are: each is then its own index. */
  list: { task: number } | { json: string } | { count: Count };
  /** The rule of a task after it counts each item as a parent. With no items it is skipped. */
  isSeenByItem?: boolean;
  maxActiveItems?: number;
  tolerate?: { count: number } | { share: number };
  /** How many items share one record. */
  sliceSize: number;
}

/** A number, the length of a task's output, or one that is made from several. */
export type Count<Task = number> =
  number | { task: Task } | { by: 'product' | 'sum' | 'min' | 'max'; of: Count<Task>[] };

export type Catchup = 'missed' | 'all' | 'latest';

export interface OnUpdates {
  datasets: string[];
  /** Each of them must have been updated. Otherwise any will do. */
  all?: boolean;
  catchup: Catchup;
  /** Partitions that are dated outside these start nothing. */
  from?: string;
  to?: string;
}

export type ScheduleSpec = Rhythm & {
  catchup: Catchup;
  /** The first interval has this boundary at or after this instant. */
  begin?: { boundary: DatedBy; at: number };
  /** The last interval is dated at or before this instant. */
  end?: number;
};

export const taskKinds = ['task', 'shell', 'python', 'branch', 'sensor', 'wait', 'job', 'trigger'] as const;
export type TaskKind = (typeof taskKinds)[number];

interface KindTraits {
  /** It needs a runner, and so room under `maxActiveTasks`. The scheduler follows any other by itself. */
  runsCode: boolean;
  /** Its work goes on outside. It keeps its room and its shares between calls, and must be cancelled to be stopped. */
  isRemote: boolean;
  /** One try is many short calls, so a call that is lost does not end the try. */
  polls: boolean;
  /** It only waits for something else. Its timeout spans all its tries, and its past durations foretell nothing. */
  onlyWaits: boolean;
}

const ORDINARY: KindTraits = { runsCode: true, isRemote: false, polls: false, onlyWaits: false };

const kindTraits: Record<TaskKind, KindTraits> = {
  task: ORDINARY,
  shell: ORDINARY,
  python: ORDINARY,
  branch: ORDINARY,
  sensor: { ...ORDINARY, polls: true, onlyWaits: true },
  wait: { ...ORDINARY, runsCode: false, onlyWaits: true },
  trigger: { ...ORDINARY, onlyWaits: true },
  job: { ...ORDINARY, isRemote: true, polls: true },
};

export function traitsOf({ kind }: TaskSpec): KindTraits {
  return kindTraits[kind];
}

/** Whether the task's failure fails its run. */
export function failureCounts({ shadow, allowFailure, failsRun = true }: TaskSpec): boolean {
  return !shadow && !allowFailure && failsRun;
}

/** Whether its result can pass other tasks over. */
export function isDecider({ kind, skips }: TaskSpec): boolean {
  return kind === 'branch' || skips !== undefined;
}

/** The name of the signal that a task takes. */
export function signalOf({ awaits, signal }: TaskSpec): string | undefined {
  return awaits && 'signal' in awaits ? awaits.signal : signal;
}

export interface DeadlineSpec {
  by: DueTime;
  remediation?: string;
  /** It gets a CloudWatch alarm of its own. */
  alarm?: boolean;
}

/** How a sensor, a job or a wait spends its time. */
export interface Waiting {
  /** The first gap between checks, what each gap is multiplied by, and the longest. */
  every?: number;
  backoff?: number;
  maxEvery?: number;
  timeout?: number;
  softFail?: boolean;
}

/** Which of another DAG's intervals a wait or a read needs: see `waits/coverage.ts`. */
export interface Coverage {
  window?: number;
  /** Below zero, it goes into the past. */
  offset?: number;
  /** With `'instant'` it is the one interval that is dated by the same instant, as Airflow pairs logical dates. */
  match?: 'date' | 'time' | 'instant';
}

export interface Read extends Coverage {
  match?: 'date' | 'time';
  dataset: string;
  /** Its DAG is scheduled on the dataset, and it reads just the partitions that started the run. So it waits for none. */
  ofUpdates?: boolean;
}

export interface AwaitedDag extends Coverage {
  dag: string;
  task?: string;
}

/** What a `d.wait` waits for. */
export type Awaited =
  { for: number } | { until: DueTime | { instant: number } } | { signal: string } | AwaitedDag;

export function awaitedDagOf({ awaits }: TaskSpec): AwaitedDag | undefined {
  return awaits && 'dag' in awaits ? awaits : undefined;
}

/** The DAG that a `d.trigger` starts, and whether it waits for that run to end. */
export interface Triggers {
  dag: string;
  wait: boolean;
  /** Its code says which run that is: see `RunChoice`. */
  namesRun?: boolean;
  /** It succeeds however that run ends. */
  acceptsFailure?: boolean;
}

export interface TaskSpec {
  id: string;
  /** Its earlier ids. No other task of the graph has or had any of them. */
  renamedFrom?: string[];
  kind: TaskKind;
  after: number[];
  rule: Rule;
  /** The entry of `maps` for whose items it runs. */
  map?: string;
  /** In a slice's graph: the mapped task that it is one item of, and that item's position in the slice. */
  itemOf?: { task: string; at: number };
  /** The setups that it undoes. They are among its parents. A rule other than `all_done` is then about them. */
  teardown?: number[];
  shadow?: boolean;
  allowFailure?: boolean;
  /** If false, its failure fails the run only through the tasks after it. */
  failsRun?: boolean;
  /** It may skip any of these tasks, whatever their rules. Its choice then lists exactly those that it has not. */
  skips?: 'children' | 'descendants';
  /** The signal that its code reads. */
  signal?: string;
  dependsOnPast?: boolean;
  latestOnly?: boolean;
  verifies?: boolean;
  doc?: string;
  retries: number;
  retryDelay: number;
  retryBackoff: number;
  maxRetryDelay: number;
  /** Of one call of its code. */
  timeout: number;
  priority: number;
  /** On AWS it runs on the worker pool, and not on Lambda. */
  onWorkers?: boolean;
  /** Its work is done in Python. Its callbacks are not. */
  python?: boolean;
  waiting?: Waiting;
  awaits?: Awaited;
  /** The runs that its own code waits for. Its result is made from them, as a wait's is. */
  senses?: AwaitedDag[];
  triggers?: Triggers;
  reads?: Read[];
  writes?: string[];
  /** It has `refresh: false`. */
  neverStale?: boolean;
  /** What a ready-made job needs from the stack, such as a task definition. */
  needs?: unknown;
  pools?: Record<string, number>;
  /** A rate pool from which its job takes amounts that it learns only as it runs. */
  drawsOn?: string;
  deadline?: DeadlineSpec;
  /** The types that it has callbacks for. */
  on?: EventType[];
}

/** The other DAGs that it waits for, by either means. */
export function dagsBehind(task: TaskSpec): AwaitedDag[] {
  return task.senses ?? [awaitedDagOf(task) ?? []].flat();
}

/** Such a task takes the versions of its inputs when it ends, and any other when it starts. */
export function isWait({ awaits, senses }: TaskSpec): boolean {
  return (awaits ?? senses) !== undefined;
}

/** Whether the task is made from something outside its run: a dataset, another DAG or its own past. */
export function hasInputs(task: TaskSpec): boolean {
  return (task.reads ?? task.dependsOnPast ?? dagsBehind(task)[0]) !== undefined;
}

/** The reads that wait for partitions, and that can make the task stale. */
export function awaitedReads({ reads = [] }: TaskSpec): Read[] {
  return reads.filter(({ ofUpdates }) => !ofUpdates);
}
