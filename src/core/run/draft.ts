import { withFields } from '../base/with-fields.ts';
import type { EventType } from '../graph/events.ts';
import { allTasks, taskAt, type Graph } from '../graph/graph.ts';
import { matchOf } from '../graph/renames.ts';
import { signalOf } from '../graph/spec.ts';
import type { StoppedWait, Trace } from '../task/task-record.ts';
import { copyVersions } from './basis.ts';
import { mappingOf, setMapping, withOrder, type ItemScope } from './mapping.ts';
import { codeOf, isUnfinished, phaseOfCode, stateOf, type Phase } from './phase.ts';
import { pinsOf, releaseOf, type DagCode } from './pins.ts';
import { isIdle, originOf, type ActiveTask, type Run } from './run.ts';
import { holdsRunSlot, type RunStatus } from './status.ts';
import { noteEnd, noteRequest, type VersionNews } from './versions.ts';

/** The outbox is part of the run's record, which thousands of different errors would overfill. Repeats compress well. */
const REASONS_KEPT = 100;

/** A working copy of a run, for the decisions that go into one write. The original is left alone. */
export interface Draft {
  readonly graph: Graph;
  readonly now: number;
  /** The version that the write will have. It numbers dispatches and revocations. */
  readonly version: number;
  /** Whether the stored run had an unfinished task. */
  readonly wasActive: boolean;
  readonly storedStatus: RunStatus;
  readonly run: Omit<Run, 'phases' | 'active'>;
  /** A Buffer is searched many times faster than any other array, and each step searches it often. */
  readonly phases: Buffer;
  readonly active: Map<number, ActiveTask>;
  /** Tasks whose phase has changed since the rules were last applied. */
  readonly changed: number[];
  /** The reasons of the events that this draft has added, without immediate repeats. */
  readonly reasons: string[];
  /** Tasks that a service has just told to slow down. Their pools slow with them. */
  readonly throttled: { task: number; until: number }[];
  /** The code of the request that changes it. With none, a task that runs again keeps its release. */
  readonly code?: DagCode;
  /** The tasks that this draft has pinned, each with its release. */
  readonly pinned: Map<number, string | undefined>;
  readonly news: VersionNews;
  /** What its move to a newer graph has changed. `dropped` names the tasks that are gone and were not done. */
  readonly move?: { restarted: number[]; added: number[]; dropped: string[] };
}

export function openDraft(run: Run, graph: Graph, now: number, version: number, code?: DagCode): Draft {
  const { phases, active, ...rest } = run;
  copyVersions(rest);
  return {
    graph,
    now,
    version,
    wasActive: run.active.length > 0 || !isIdle(run),
    storedStatus: run.status,
    run: withFields(rest, {
      asked: { ...rest.asked },
      revocations: [...rest.revocations],
      outbox: rest.outbox?.slice(),
    }),
    phases: Buffer.from(phases, 'latin1'),
    active: new Map(active.map((activeTask) => [activeTask.task, activeTask])),
    changed: [],
    reasons: [],
    throttled: [],
    code,
    pinned: new Map(),
    news: { changed: [], unseen: [] },
  };
}

export function closeDraft(draft: Draft): Run {
  const { run, phases, active, pinned } = draft;
  const closed = withFields(run, { phases: phases.toString('latin1'), active: [...active.values()] });
  if (pinned.size === 0) return closed;
  // A task that nobody has asked for goes with the others, so that most runs need no list of pins.
  const [common] = pinned.values();
  const byTask = allTasks(draft.graph).map(
    (task) => releaseIn(draft, task) ?? (phaseOf(draft, task) === 'none' ? common : undefined),
  );
  return withFields(closed, pinsOf(byTask));
}

export function releaseIn({ run, pinned }: Draft, task: number): string | undefined {
  return pinned.has(task) ? pinned.get(task) : releaseOf(run, task);
}

/**
 * The release of the draft's request, unless that has no such task, as the run may be on another graph.
 * The task then keeps its own, or if it has never had one it takes the current release.
 */
function releaseFor(draft: Draft, task: number): string | undefined {
  const { code, graph } = draft;
  const isNew = phaseOf(draft, task) === 'none' || releaseIn(draft, task) === undefined;
  return [code, isNew ? code?.newer : undefined].find(
    (one) => one && matchOf(graph, one.graph)[task] !== undefined,
  )?.release;
}

/** Pins a task to the release of the draft's request. */
export function pin(draft: Draft, task: number): void {
  const release = releaseFor(draft, task);
  if (release !== undefined) draft.pinned.set(task, release);
}

/** Whether the run is yet to be written for the first time. */
export function isNewRun({ run, version }: Draft): boolean {
  return version === (run.generation ?? 0) + 1;
}

export function phaseOf(draft: Draft, task: number): Phase {
  return phaseOfCode(draft.phases[task]);
}

/** `trace` is that of the try which has ended the task. */
export function setPhase(draft: Draft, task: number, phase: Phase, trace?: Trace): void {
  draft.phases[task] = codeOf(phase);
  draft.changed.push(task);
  if (isUnfinished(phase)) return;
  draft.active.delete(task);
  if (!draft.run.slice) noteEnd(draft, task, phase, trace);
}

/** Notes that the task's try, and its remote job if it has one, must be stopped before any other begins. */
export function revokeTask(draft: Draft, task: number): void {
  draft.run.revocations.push({
    task,
    fence: draft.version,
    at: draft.now,
    waited: waitUntilNow(draft, task),
  });
}

function waitUntilNow(draft: Draft, task: number): StoppedWait | undefined {
  const { fence, since, continues } = draft.active.get(task) ?? {};
  if (phaseOf(draft, task) !== 'watching' || continues || !fence || since === undefined) return undefined;
  const { id: request, origin } = originOf(draft.run, task);
  return { fence, request, origin, startedAt: since, endedAt: draft.now };
}

/** Puts an event in the run's outbox. An item tells only of its retries, as its mapped task tells of the end. */
export function addEvent(
  { run, now, version, reasons }: Draft,
  type: EventType,
  task?: number,
  reason?: string,
): void {
  if (run.slice && type !== 'task.retrying') return;
  const origin =
    task === undefined
      ? holdsRunSlot(run.status)
        ? run.request.origin
        : 'backfill'
      : originOf(run, task).origin;
  const differs = reason !== undefined && reason !== reasons.at(-1);
  const fits = !differs || reasons.length < REASONS_KEPT;
  if (differs && fits) reasons.push(reason);
  (run.outbox ??= []).push({
    type,
    task,
    at: now,
    version,
    origin,
    reason: fits ? reason : 'Its log has the error.',
  });
}

/** Sets a phase regardless of the task's rule and tries. Any try is stopped, and its retries count from zero again. */
export function overrule(draft: Draft, task: number, phase: Phase, items?: ItemScope): void {
  if (!draft.run.slice)
    noteRequest(draft, task, items !== undefined && taskAt(draft.graph, task).map !== undefined);
  orderItems(draft, task, phase, items);
  // The first request for a mapped task opens all its items, which take its release.
  if (items && isUnfinished(phase) && phaseOf(draft, task) === 'none')
    orderItems(draft, task, phase, { only: 'unfinished' });
  // While a mapped task is at work, a request for some of its items leaves the others their release.
  const isInPart = (items?.item ?? items?.only) !== undefined && phaseOf(draft, task) === 'mapping';
  if (isUnfinished(phase) && !isInPart) pin(draft, task);
  const activeTask = draft.active.get(task);
  if (activeTask && (activeTask.continues || ['dispatched', 'watching'].includes(phaseOf(draft, task))))
    revokeTask(draft, task);
  draft.active.delete(task);
  setPhase(draft, task, phase);
}

/** Passes what is asked of a mapped task on to its items. A cancel or a timeout leaves those that have ended as they are. */
export function orderItems(
  draft: Draft,
  task: number,
  phase: Phase,
  items?: ItemScope,
  release?: string,
): void {
  const { id, map } = taskAt(draft.graph, task);
  const mapping = mappingOf(draft.run, map);
  if (map === undefined || !mapping?.list) return;
  const stops = stateOf(phase) === 'cancelled' || phase === 'outOfTime';
  const order = {
    version: draft.version,
    task: id,
    phase,
    release: isUnfinished(phase) ? (release ?? releaseFor(draft, task)) : undefined,
    ...(items ?? (stops && { only: 'unfinished' as const })),
  };
  setMapping(draft.run, map, withOrder(mapping, order, draft.now));
}

/** A wait that runs again must not be ended by its old signal, so it needs one that is sent after this `turn`. */
export function forgetSignals(draft: Draft, tasks: Iterable<number>, turn: number): void {
  const isRenamed = (task: number): boolean => draft.move?.added.includes(task) === true;
  for (const task of tasks) {
    if (
      signalOf(taskAt(draft.graph, task)) !== undefined &&
      (phaseOf(draft, task) !== 'none' || isRenamed(task))
    )
      draft.run.asked.signalsFrom = {
        ...draft.run.asked.signalsFrom,
        [task]: Math.max(turn, draft.run.asked.signalsFrom?.[task] ?? 0),
      };
  }
}

export function* tasksIn(draft: Draft, phase: Phase): Generator<number> {
  const code = codeOf(phase);
  for (let at = draft.phases.indexOf(code); at >= 0; at = draft.phases.indexOf(code, at + 1)) yield at;
}

/** Those tasks of a mapped task or group whose items are under way. */
export function tasksMapping(draft: Draft, map: string): number[] {
  return (draft.graph.mapped.get(map) ?? []).filter((task) => phaseOf(draft, task) === 'mapping');
}
