/** A backfill's request for some of a run's tasks. A run takes one at a time, and only while it is idle. */
import { allTasks, parentsThrough, reach, taskAt, type Graph } from '../graph/graph.ts';
import { withScopes } from '../graph/scopes.ts';
import { isSkippedDate } from '../graph/skipped-dates.ts';
import { failureCounts } from '../graph/spec.ts';
import { forgetSignals, overrule, phaseOf, type Draft } from './draft.ts';
import { hasFailed, isDone, isUnfinished, stateOf, type Phase } from './phase.ts';
import { giveResultBack, openForRefresh } from './refresh.ts';
import { backfillCodes as codes, phaseAt, type BackfillRequest, type Request, type Run } from './run.ts';
import { forgetUndone, owedTeardowns, sparingTeardowns } from './teardown.ts';

const REQUESTS_REMEMBERED = 8;

export interface BackfillOrder {
  request: Request;
  /** The tasks that the preview listed, each with whether it runs though it is done. */
  listed: ReadonlyMap<number, boolean>;
  alone: boolean;
  isRefresh?: boolean;
  turn: number;
  /** Whether a request came from an earlier pass of the same backfill. A retry runs only what those left undone. */
  again: (request: string) => boolean;
}

export type BackfillStatus = 'absent' | 'active' | 'succeeded' | 'failed';

function tasksOf({ tasks }: BackfillRequest, graph: Graph): number[] {
  return allTasks(graph).filter((task) => tasks[task] !== codes.outside);
}

function statusOf(backfill: BackfillRequest, graph: Graph, phase: (task: number) => Phase): BackfillStatus {
  const tasks = tasksOf(backfill, graph);
  if (tasks.some((task) => isUnfinished(phase(task)))) return 'active';
  const spoilsIt = (task: number): boolean =>
    stateOf(phase(task)) === 'cancelled' ||
    (hasFailed(phase(task)) && (backfill.isRefresh ?? failureCounts(taskAt(graph, task))));
  return backfill.lostTask || tasks.some(spoilsIt) ? 'failed' : 'succeeded';
}

export function backfillStatus(run: Run, graph: Graph, id: string): BackfillStatus {
  const { backfill } = run;
  if (backfill?.request.id === id) return statusOf(backfill, graph, (task) => phaseAt(run, task));
  return backfill?.earlier.find((one) => one.id === id)?.status ?? 'absent';
}

/** Adds to some tasks their `eligible` dependents that a rule or a branch skipped, as the parents may now end otherwise. */
export function withSkipsReopened(
  graph: Graph,
  tasks: readonly number[],
  eligible: { has(task: number): boolean },
  phase: (task: number) => Phase,
): Set<number> {
  const wasPassedOver = (task: number): boolean =>
    phase(task) === 'skippedByRule' || phase(task) === 'skippedByBranch';
  return reach(graph, tasks, 'downstream', (task) => eligible.has(task) && wasPassedOver(task));
}

/** The listed tasks that a backfill would run, if it began now. */
export function tasksToRun(
  run: Pick<Run, 'backfill' | 'date'>,
  graph: Graph,
  phase: (task: number) => Phase,
  { listed, again }: Pick<BackfillOrder, 'listed' | 'again'>,
): Set<number> {
  if (isSkippedDate(graph.spec, run.date)) return new Set();
  const isRetry = requestIdsOf(run).some(again);
  const owed = [...listed].flatMap(([task, forced]) =>
    (forced && !isRetry) || !isDone(phase(task)) ? task : [],
  );
  const runs = withScopes(graph, withSkipsReopened(graph, owed, listed, phase));
  return new Set([...runs].filter((task) => listed.has(task)));
}

function requestIdsOf({ backfill }: Pick<Run, 'backfill'>): string[] {
  return backfill ? [backfill.request, ...backfill.earlier].map(({ id }) => id) : [];
}

/** Returns false, and changes nothing, if another request is active or this one was applied before. */
export function beginBackfill(draft: Draft, order: BackfillOrder): boolean {
  const { request, listed, alone, isRefresh, again, turn } = order;
  const { graph, run } = draft;
  const last = run.backfill;
  if (draft.wasActive || requestIdsOf(run).includes(request.id)) return false;
  const failed = last && statusOf(last, graph, (task) => phaseOf(draft, task)) === 'failed';
  const earlier: BackfillRequest['earlier'] = last
    ? [...last.earlier, { id: last.request.id, status: failed ? 'failed' : 'succeeded' }]
    : [];
  const isHoliday = isSkippedDate(graph.spec, run.date);
  const runs = tasksToRun(run, graph, (task) => phaseOf(draft, task), { listed, again });
  const isRetry = requestIdsOf(run).some(again);
  forgetSignals(draft, runs, turn);
  forgetUndone(draft, runs);
  if (!run.asked.everyTask) run.asked.onlyByBackfill = true;
  const tasks = allTasks(graph)
    .map((task) => (runs.has(task) ? codes.backfill : codes.outside))
    .join('');
  run.backfill = { request, tasks, alone, isRefresh, earlier: earlier.slice(-REQUESTS_REMEMBERED) };
  for (const task of allTasks(graph)) {
    const items = listed.get(task) && !isRetry ? undefined : ({ only: 'undone' } as const);
    if (isRefresh && runs.has(task)) openForRefresh(draft, task);
    else if (tasks[task] === codes.backfill) overrule(draft, task, 'pending', items);
    else if (isHoliday && phaseOf(draft, task) === 'none') overrule(draft, task, 'skippedByDate');
  }
  if (allTasks(graph).every((task) => phaseOf(draft, task) !== 'none')) run.asked.everyTask = true;
  return true;
}

/** Cancels what still runs for the backfill alone. Whatever a live request has asked for since goes on. */
export function cancelBackfill(draft: Draft, id: string): boolean {
  const backfill = draft.run.backfill;
  if (backfill?.request.id !== id) return false;
  const own = sparingTeardowns(draft, allTasks(draft.graph)).filter(
    (task) => backfill.tasks[task] === codes.backfill && isUnfinished(phaseOf(draft, task)),
  );
  for (const task of own) if (!giveResultBack(draft, task)) overrule(draft, task, 'cancelled');
  return own.length > 0;
}

/** Whether a teardown that the run's backfill asked for has yet to end. */
export function isTearingDown(run: Run, graph: Graph): boolean {
  return owedTeardowns(run, graph).some((task) => run.backfill?.tasks[task] === codes.backfill);
}

/** A live request takes tasks of the backfill over. They keep the backfill's `conf` unless the request brings its own. */
export function adopt({ run, changed }: Draft, tasks: Iterable<number>, conf: 'kept' | 'own'): void {
  if (!run.backfill) return;
  const adopted = run.backfill.tasks.split('');
  for (const task of tasks) {
    if (adopted[task] === codes.outside || adopted[task] === codes.live) continue;
    adopted[task] = conf === 'kept' ? codes.adopted : codes.live;
    // Its rule now counts the parents that the backfill ignored.
    changed.push(task);
  }
  run.backfill = { ...run.backfill, tasks: adopted.join('') };
}

/**
 * The tasks that a backfilled task waits for, if they are not just its parents. It looks through
 * tasks that nobody has asked for and, if it ignores dependencies, through all that are not in its backfill.
 */
export function parentsInBackfill(draft: Draft, task: number): number[] | undefined {
  const { graph } = draft;
  const backfill = draft.run.backfill;
  // A shadow stands for its rule's verdict, which must not wait for a task that nobody has asked for either.
  const passesOn = !backfill?.alone && backfill?.tasks[task] === codes.outside && taskAt(graph, task).shadow;
  if (backfill?.tasks[task] !== codes.backfill && !passesOn) return undefined;
  const isIgnored = (other: number): boolean => isLookedThrough(draft, other);
  return taskAt(graph, task).after.some(isIgnored) ? parentsThrough(graph, task, isIgnored) : undefined;
}

export function isLookedThrough(draft: Draft, task: number): boolean {
  const backfill = draft.run.backfill;
  return backfill?.tasks[task] === codes.outside && (backfill.alone || phaseOf(draft, task) === 'none');
}
