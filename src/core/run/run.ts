/** A run's record: all that has been decided about its tasks. Only schedulers and people's requests write it. */
import type { HasNotes } from '../base/notes.ts';
import type { Origin } from '../base/origin.ts';
import type { Payload } from '../base/payload.ts';
import type { EventType } from '../graph/events.ts';
import { allTasks, isProduction, taskAt, type Graph } from '../graph/graph.ts';
import type { Dispatch } from '../task/dispatch.ts';
import type { StoppedWait } from '../task/task-record.ts';
import { instantOfRun } from '../time/dated-runs.ts';
import { dateOf, type Interval } from '../time/timeline.ts';
import { localDate } from '../time/zone.ts';
import type { HasVersions } from './basis.ts';
import { isWalking, type HasMaps, type Slice } from './mapping.ts';
import { anyIn, phaseOfCode, phasesAtWork, timedPhases, unfinishedPhases, type Phase } from './phase.ts';
import type { HasPins } from './pins.ts';
import { hasEnded, holdsRunSlot, isBlockedByPast, type RunStatus } from './status.ts';

/** For each task that is not stored under its own id, the id that it is stored under: see `stored-ids.ts`. */
export type StoredIds = Record<string, string>;

export interface RunRef {
  dag: string;
  run: string;
  /** See `Run`. Only what belongs to the run's tasks is stored by it. */
  generation?: number;
  storedIds?: StoredIds;
}

export interface TaskRef extends RunRef {
  task: string;
}

/** Who asked for some of a run's tasks, when, and with what `conf`. */
export interface Request {
  id: string;
  origin: Origin;
  at: number;
  conf?: Payload;
}

/** A task between its first dispatch and its result. Between two dispatches, `at` is when the next is due. */
export interface ActiveTask extends Dispatch {
  task: number;
  /** Tries that failed, tries lost in a row, and since when its code has been missing. Each has its own budget. */
  failures?: number;
  losses?: number;
  missingSince?: number;
  /** When a sensor's, a wait's or a job's time began to count. */
  since?: number;
  /** Since when every check of its job has failed. */
  failingSince?: number;
  /** The version under which it took its shares of pools. */
  share?: number;
  /** What its job takes from rate pools before its next call: see `Draws`. */
  drawsUnits?: number;
  drawsAgain?: boolean;
  /** For a trigger: see `TriggerPass`. */
  pass?: number;
}

/** One pass of a `d.trigger`, which lasts through its retries until a clear. A later pass has a higher number. */
export interface TriggerPass extends TaskRef {
  pass: number;
}

/** An event that has been decided. It stays in the outbox until it is recorded (G7). */
export interface PendingEvent {
  type: EventType;
  task?: number;
  at: number;
  /** With the run, the type and the task, it makes the event's id. */
  version: number;
  origin: Origin;
  reason?: string;
  /** When the try began, if it tells of one's end. */
  startedAt?: number;
  /** The graph in which `task` is an index, if the run has since moved. */
  spec?: string;
}

/** A try that must be stopped. It stands until the task's record has the higher number, and the old owner has let go. */
export interface Revocation {
  /** -1 if the run has since moved to a graph that lacks it. */
  task: number;
  /** What it was in the graph that dispatched it, if the run has since moved. */
  former?: { spec: string; task: number; id: string };
  fence: number;
  at: number;
  waited?: StoppedWait;
}

/** How a task relates to the run's latest backfill. */
export const backfillCodes = {
  outside: '.',
  backfill: 'b',
  /** A live request has asked for it since. It keeps the backfill's `conf`, or else has the run's. */
  adopted: 'a',
  live: 'l',
} as const;

/** The latest backfill's request for some of a run's tasks: see `backfill-request.ts`. */
export interface BackfillRequest {
  request: Request;
  /** One of `backfillCodes` per task. */
  tasks: string;
  /** It ignores dependencies. */
  alone: boolean;
  /** It runs only what is stale: see `refresh.ts`. */
  isRefresh?: boolean;
  /** The run has moved to a graph that lacks a task which it had yet to do. */
  lostTask?: boolean;
  /** How the last few backfills' requests ended, as their drivers may not have read that yet. */
  earlier: { id: string; status: 'succeeded' | 'failed' }[];
}

/** What the requests so far have left behind. */
export interface Asked {
  /** Somebody asked for every task that the run then had. */
  everyTask?: boolean;
  /** Only backfills have asked for its tasks. The schedule takes such a run over. */
  onlyByBackfill?: boolean;
  /** The schedule began here, or came here across a gap, so a missing previous run blocks nothing. */
  withNoPast?: boolean;
  /** The DAG's `turn` at the latest request from a person that was applied to it. */
  turn?: number;
  /** For each wait for a signal that was cleared, the turn of the request that cleared it. Only a later signal ends it. */
  signalsFrom?: Record<number, number>;
  /** The triggers in other DAGs that have started it, the latest last. */
  triggeredBy?: TriggerPass[];
}

/** What a run notes for its deadlines. */
export interface Deliveries {
  /** For each deadline, how long after the interval's end the run first had what it asks for. */
  after: (number | null)[];
  /** The latest end of a production task's try. */
  lastEnd?: { task: string; at: number };
}

export interface Run extends HasNotes, HasMaps, HasPins, HasVersions {
  dag: string;
  id: string;
  /**
   * Set once some of the DAG's runs have expired. This run's versions begin above it, and so above all of theirs:
   * neither a late write nor a late deletion can take it for an earlier run of the same id.
   */
  generation?: number;
  storedIds?: StoredIds;
  /** The hash of its graph. Tasks are named by their index there. */
  spec: string;
  interval?: Interval;
  date: string;
  /** The updates of datasets that started it, as JSON. */
  updates?: Payload;
  createdAt: number;
  status: RunStatus;

  /** The latest live request or, until there is one, that of the backfill which made the run. */
  request: Request;
  backfill?: BackfillRequest;
  asked: Asked;
  /** A request has changed it, and no step has yet told those who depend on it. */
  changedByRequest?: boolean;

  /** One code for each task: see `phase.ts`. */
  phases: string;
  active: ActiveTask[];
  revocations: Revocation[];
  /** For each branch that has chosen, the children that it chose. */
  choices: Record<number, number[]>;
  /** For each setup that has begun, the number of its first dispatch: see `teardown.ts`. */
  setUp?: Record<number, number>;

  /** Set if it is no run of a user's, and holds some items of one. */
  slice?: Slice;

  /** The number of the last grant of a run slot that it has used. */
  grant: number;
  /** The pools that it waits for. */
  inLineFor?: string[];
  deliveries?: Deliveries;
  /** Somebody has subscribed to it, so its steps must look for subscriptions. */
  hasSubscribers?: boolean;
  outbox?: PendingEvent[];
}

/** A run in which no task has been asked for. */
export function blankRun(graph: Graph, id: string, interval: Interval | undefined, request: Request): Run {
  const { spec } = graph;
  return {
    dag: spec.id,
    id,
    spec: graph.hash,
    interval,
    date: interval
      ? dateOf(interval, spec.datedBy)
      : localDate(spec.timezone, instantOfRun(id) ?? request.at),
    status: { state: 'partial', startedAt: request.at, endedAt: request.at },
    request,
    asked: {},
    createdAt: request.at,
    grant: 0,
    phases: '.'.repeat(spec.tasks.length),
    active: [],
    revocations: [],
    choices: {},
  };
}

export function refOf(run: Pick<Run, 'dag' | 'id' | 'generation' | 'storedIds'>): RunRef {
  return { dag: run.dag, run: run.id, generation: run.generation, storedIds: run.storedIds };
}

export function phaseAt(run: Run, task: number): Phase {
  return phaseOfCode(run.phases.charCodeAt(task));
}

/** The request that a task is running for. */
export function originOf({ request, backfill }: Pick<Run, 'request' | 'backfill'>, task: number): Request {
  if (backfill?.tasks[task] === backfillCodes.backfill) return backfill.request;
  return backfill?.tasks[task] === backfillCodes.adopted
    ? { ...request, conf: backfill.request.conf }
    : request;
}

/** Backfills and shadow tasks give way to live work. */
export function isBackground(run: Pick<Run, 'request' | 'backfill'>, graph: Graph, task: number): boolean {
  return taskAt(graph, task).shadow === true || originOf(run, task).origin === 'backfill';
}

/** No task is unfinished, not even a shadow. */
export function isIdle(run: Run): boolean {
  return !anyIn(run.phases, unfinishedPhases);
}

/** Some of its tries or items are no longer wanted, and have yet to let go. */
export function isStopping(run: Pick<Run, 'revocations' | 'maps' | 'phases'>): boolean {
  return run.revocations.length > 0 || (isWalking(run) && !anyIn(run.phases, ['mapping']));
}

/** It has nothing left to do, and nothing has happened to it since that time. Its interval may be of any age. */
export function hasRestedSince(run: Run, time: number): boolean {
  const { status, request, backfill } = run;
  if (!hasEnded(status) || !isIdle(run)) return false;
  return Math.max(status.idleAt ?? status.endedAt, request.at, backfill?.request.at ?? -Infinity) <= time;
}

/** It can do nothing until another run ends. */
export function isBlocked(run: Run): boolean {
  const { status } = run;
  if (run.changedByRequest || isStopping(run) || run.inLineFor) return false;
  return (
    status.state === 'queued' ||
    (!anyIn(run.phases, timedPhases) && (isBlockedByPast(status) || hasEnded(status)))
  );
}

/** The production tasks that may be waiting for other DAGs, if the run has nothing else at work or in line. */
export function tasksThatOnlyWait(run: Run, graph: Graph): number[] {
  if (!holdsRunSlot(run.status) || run.changedByRequest || isStopping(run) || run.inLineFor) return [];
  const isIn = (phases: readonly Phase[]) => (task: number) =>
    isProduction(graph, task) && phases.includes(phaseAt(run, task));
  const waiting = [...graph.withInputs, ...graph.triggers].filter(isIn(['ready', 'watching']));
  return waiting.length === 0 || allTasks(graph).some(isIn(phasesAtWork)) ? [] : waiting;
}

export function stoppedTaskId({ task, former }: Revocation, graph: Graph): string {
  return former?.id ?? taskAt(graph, task).id;
}

/** Tells runs apart in a map or a set. */
export function runKey({ dag, run }: RunRef): string {
  return `${dag}/${run}`;
}
