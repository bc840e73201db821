/** What the schedule and people can ask of a run. A request for tasks returns those that it touches. */
import { allTasks, listMakersOf, reach, taskAt } from '../graph/graph.ts';
import { isSkippedDate } from '../graph/skipped-dates.ts';
import { adopt } from './backfill-request.ts';
import { forgetSignals, orderItems, overrule, phaseOf, tasksIn, type Draft } from './draft.ts';
import { mappingOf, type ItemScope } from './mapping.ts';
import { isDone, isMarked, isSpoilt, isUnfinished, stateOf, type Phase } from './phase.ts';
import type { Request } from './run.ts';
import { hasSetupBegun, isUp, markable } from './teardown.ts';
import { withScopes } from '../graph/scopes.ts';
import { settle } from './settle.ts';
import { withoutRunSlot, withRunSlot } from './status.ts';
import { forgetUndone, renewTimeout, sparingTeardowns } from './teardown.ts';

export const markStates = ['success', 'failed', 'skipped'] as const;
export type MarkState = (typeof markStates)[number];

const MARKED: Record<MarkState, Phase> = {
  success: 'markedSuccess',
  failed: 'markedFailed',
  skipped: 'markedSkipped',
};

/** For each mapped task, the items that a request is meant for. */
export type ItemsOf = (task: number) => ItemScope | undefined;

/** Adds the upstream tasks that were never asked for, and the setups and teardowns around them all. A setup that was just `marked` stays so. */
function withNeeds(draft: Draft, tasks: readonly number[], marked: readonly number[]): Set<number> {
  const { graph } = draft;
  const unasked = (task: number): boolean => phaseOf(draft, task) === 'none';
  const leadsOn = (task: number): boolean => unasked(task) || taskAt(graph, task).shadow === true;
  const stays = (setup: number, teardown: number): boolean =>
    marked.includes(setup) || isUp(draft, setup, teardown);
  let all = new Set(tasks);
  for (let known = 0; known < all.size;) {
    known = all.size;
    // A teardown needs none of its parents to run.
    const needy = [...all].filter((task) => !taskAt(graph, task).teardown);
    // Only the first tasks of a mapped group are children of its list's maker, but all wait for it.
    const makers = needy.flatMap((task) => listMakersOf(graph, taskAt(graph, task).map));
    const needed = [...makers, ...reach(graph, needy, 'upstream', leadsOn)].filter(unasked);
    all = withScopes(graph, [...all, ...needed], stays);
  }
  return all;
}

interface Reopening {
  /** The turn of the request. */
  turn: number;
  conf?: 'kept' | 'own';
  itemsOf?: ItemsOf;
  marked?: readonly number[];
}

/** Runs tasks again, along with what they need. */
function reopen(
  draft: Draft,
  tasks: readonly number[],
  { turn, conf = 'kept', itemsOf, marked = [] }: Reopening,
): number[] {
  if (tasks.length === 0) return [];
  const { graph, run } = draft;
  const opened = [...withNeeds(draft, tasks, marked)].sort((a, b) => a - b);
  // A setup that only comes along runs again for all its items.
  const asked = new Set(tasks);
  const ended = opened.filter((task) => phaseOf(draft, task) === 'succeeded');
  forgetSignals(draft, ended, turn);
  renewTimeout(draft);
  forgetUndone(draft, opened);
  const phase = isSkippedDate(graph.spec, run.date) ? 'skippedByDate' : 'pending';
  for (const task of opened)
    overrule(
      draft,
      task,
      hasSetupBegun(draft, task) ? 'pending' : phase,
      asked.has(task) ? itemsOf?.(task) : undefined,
    );
  adopt(draft, opened, conf);
  return opened;
}

/** After a move to a newer graph, a new task may stand in for one that is gone, so it runs too. */
export function clearTasks(
  draft: Draft,
  tasks: readonly number[],
  turn: number,
  itemsOf?: ItemsOf,
): number[] {
  const { restarted = [], added = [], dropped = [] } = draft.move ?? {};
  if (tasks.length === 0 && dropped.length === 0) return [];
  forgetSignals(draft, tasks, turn);
  const asked = [...tasks, ...restarted, ...(draft.wasActive || dropped.length > 0 ? added : [])];
  return reopen(draft, asked, { turn, itemsOf });
}

/** Asks for whatever nobody has asked for yet, and leaves the rest alone. */
export function joinRun(draft: Draft, turn: number): number[] {
  draft.run.asked.everyTask = true;
  draft.run.asked.onlyByBackfill = undefined;
  adopt(draft, unfinishedIn(draft), 'kept');
  return reopen(draft, [...tasksIn(draft, 'none')], { turn });
}

/** The schedule has reached the run's interval. */
export function joinForSchedule(
  draft: Draft,
  request: Request,
  { withNoPast, turn }: { withNoPast?: boolean; turn: number },
): void {
  const { run } = draft;
  if (withNoPast) run.asked.withNoPast = true;
  if (run.asked.onlyByBackfill) {
    takeOverFromBackfill(draft, turn);
    run.request = request;
  } else if (joinRun(draft, turn).length > 0)
    run.request = { ...request, conf: run.request.conf ?? request.conf };
}

/** The schedule reaches a run that a backfill began: all that is not done runs, and all that descends from that. A person's mark stands. */
function takeOverFromBackfill(draft: Draft, turn: number): void {
  const isUnmarked = (task: number): boolean => !isMarked(phaseOf(draft, task));
  const undone = allTasks(draft.graph).filter(
    (task) => isUnmarked(task) && !isDone(phaseOf(draft, task)) && !isUnfinished(phaseOf(draft, task)),
  );
  const again = [...reach(draft.graph, undone, 'downstream', isUnmarked)];
  reopen(draft, again, { turn, conf: 'own' });
  joinRun(draft, turn);
}

function unfinishedIn(draft: Draft): number[] {
  return allTasks(draft.graph).filter((task) => isUnfinished(phaseOf(draft, task)));
}

export function rerunAll(draft: Draft, turn: number): number[] {
  draft.run.asked.everyTask = true;
  draft.run.asked.onlyByBackfill = undefined;
  forgetSignals(draft, allTasks(draft.graph), turn);
  return reopen(draft, allTasks(draft.graph), { turn, conf: 'own' });
}

export function onlyFailed(draft: Draft, tasks: readonly number[]): number[] {
  return tasks.filter((task) => isSpoilt(phaseOf(draft, task)) || hasFailedItems(draft, task));
}

/** A mapped task may tolerate these, or may not have ended yet. */
function hasFailedItems({ run, graph }: Draft, task: number): boolean {
  const { id, map } = taskAt(graph, task);
  return mappingOf(run, map)?.failing.includes(id) ?? false;
}

/** Records a result. Unless it is a failure, the tasks that a failure here had blocked get their turn. */
export function markTasks(
  draft: Draft,
  selected: readonly number[],
  state: MarkState,
  turn: number,
  itemsOf?: ItemsOf,
): number[] {
  const tasks = markable(draft, selected);
  // A task that has only some items marked must be judged again from them all.
  const inPart = tasks.filter((task) => itemsOf?.(task)?.item !== undefined);
  for (const task of tasks) {
    if (inPart.includes(task)) orderItems(draft, task, MARKED[state], itemsOf?.(task));
    else overrule(draft, task, MARKED[state], itemsOf?.(task));
  }
  if (tasks.length === 0) return [];
  const marked = new Set(tasks);
  const maps = new Set(tasks.map((task) => taskAt(draft.graph, task).map));
  const blocked = (task: number): boolean =>
    state !== 'failed' &&
    !marked.has(task) &&
    (stateOf(phaseOf(draft, task)) === 'upstream_failed' ||
      (maps.has(taskAt(draft.graph, task).map) && hasFailedItems(draft, task)));
  const passesOn = (task: number): boolean => blocked(task) || draft.graph.scopes.of.has(task);
  const freed = [...reach(draft.graph, tasks, 'downstream', passesOn)].filter(blocked);
  const reopened = reopen(draft, [...inPart, ...freed], {
    turn,
    itemsOf: () => ({ only: 'blocked' }),
    marked: tasks,
  });
  return [...new Set([...tasks, ...reopened])];
}

export function cancelTasks(draft: Draft): number[] {
  const unfinished = sparingTeardowns(draft, unfinishedIn(draft));
  for (const task of unfinished) overrule(draft, task, 'cancelled');
  return unfinished;
}

/** Uses the grant of a run slot under `maxActiveRuns`. A grant serves once. */
export function takeRunSlot(draft: Draft, grant: number): void {
  settle(draft);
  draft.run.grant = grant;
  draft.run.status = withRunSlot(draft.run.status, draft.now);
}

export function giveUpRunSlot({ run }: Draft): boolean {
  const before = run.status;
  run.status = withoutRunSlot(before);
  return run.status !== before;
}
