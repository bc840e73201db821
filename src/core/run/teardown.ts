/** A setup that began is torn down, however its run ends (G11). */
import { taskAt, type Graph } from '../graph/graph.ts';
import type { ParentState } from '../graph/rules.ts';
import type { TaskRecord } from '../task/task-record.ts';
import { openDraft, phaseOf, type Draft } from './draft.ts';
import { hasOwnTime, isDone, isUnfinished, stateOf } from './phase.ts';
import { stoppedTaskId, type Run } from './run.ts';

/** Notes the setups that are under way, in the same write that sends them out. */
export function noteSetups(draft: Draft): void {
  const { run, graph, version } = draft;
  for (const setup of graph.scopes.undoers.keys()) {
    if (run.setUp?.[setup] === undefined && hasOwnTime(phaseOf(draft, setup)))
      run.setUp = { ...run.setUp, [setup]: draft.active.get(setup)?.fence ?? version };
  }
}

function forget({ run }: Draft, setup: number): void {
  const others = Object.entries(run.setUp ?? {}).filter(([task]) => Number(task) !== setup);
  run.setUp = others.length > 0 ? Object.fromEntries(others) : undefined;
}

/** A setup that was stopped before any runner claimed it has not begun after all. */
export function noteStopped(draft: Draft, task: number, { tries }: TaskRecord): void {
  const since = draft.run.setUp?.[task];
  if (since === undefined || (tries.at(-1)?.fence ?? 0) >= since) return;
  forget(draft, task);
  draft.changed.push(task);
}

/** Comes before tasks are opened again. A setup among them that has been undone starts afresh. */
export function forgetUndone(draft: Draft, tasks: Iterable<number>): void {
  for (const task of draft.run.setUp ? tasks : []) {
    if (draft.graph.scopes.undoers.get(task)?.every((teardown) => isDone(phaseOf(draft, teardown))))
      forget(draft, task);
  }
}

/** Whether a task is a teardown, one of whose setups has begun or was marked a success. */
export function hasSetupBegun(draft: Draft, task: number): boolean {
  const hasBegun = (setup: number): boolean =>
    draft.run.setUp?.[setup] !== undefined || stateOf(phaseOf(draft, setup)) === 'success';
  return taskAt(draft.graph, task).teardown?.some(hasBegun) ?? false;
}

/** Some tasks, but for the teardowns that are still owed. A cancel or a timeout ends only these. */
export function sparingTeardowns(draft: Draft, tasks: readonly number[]): number[] {
  return tasks.filter((task) => !isOwed(draft, task));
}

/** A mark that covers some of a scope leaves its teardown to run. To mark a teardown, one names it without its scope. */
export function markable(draft: Draft, tasks: readonly number[]): number[] {
  const over = new Set(tasks.flatMap((task) => draft.graph.scopes.teardownsOver.get(task) ?? []));
  return tasks.filter((task) => !over.has(task) || !isOwed(draft, task));
}

function isOwed(draft: Draft, task: number): boolean {
  return isUnfinished(phaseOf(draft, task)) && hasSetupBegun(draft, task);
}

/** Its teardown still waits for the scope, so a second run of the setup would start a second cluster beside the first. */
export function isUp(draft: Draft, setup: number, teardown: number): boolean {
  const phase = phaseOf(draft, setup);
  const waits = phaseOf(draft, teardown) === 'pending' && !draft.move?.restarted.includes(teardown);
  return waits && (isUnfinished(phase) || stateOf(phase) === 'success');
}

/** The tasks of a teardown's scope that have yet to end. */
export function unfinishedInScope(draft: Draft, teardown: number): number[] {
  return draft.graph.scopes.of.get(teardown)?.filter((task) => isUnfinished(phaseOf(draft, task))) ?? [];
}

/** A teardown as its dependents see it, given how they would see it and its parents. So a clean-up hides no failure. */
export function seenThrough(
  own: ParentState,
  setups: readonly ParentState[],
  work: readonly ParentState[],
): ParentState {
  const all = [own, ...setups, ...work];
  const worst = (['unfinished', 'failed', 'upstream_failed'] as const).find((state) => all.includes(state));
  return worst ?? (work.length > 0 && work.every((state) => state === 'skipped') ? 'skipped' : own);
}

/** What holds a ready task back: a setup of its own, or the id of a task whose try or items are being stopped. */
export type ScopeHold = { setup: number } | { stopping: string };

/**
 * Work waits for a setup that runs again, though its own parents have ended. A teardown waits until the stopped tries and
 * items of its scope have let go, and a setup waits likewise for its teardown's.
 */
export function holdInScope(draft: Draft, task: number): ScopeHold | undefined {
  const { graph, run } = draft;
  const { of, setupsAbove, undoers } = graph.scopes;
  if (of.size === 0) return undefined;
  const setup = setupsAbove.get(task)?.find((one) => isUnfinished(phaseOf(draft, one)));
  if (setup !== undefined) return { setup };
  const scope = of.get(task);
  // The graph no longer says which scope a removed task was in, so every teardown waits for it.
  const isInScope = (other: number): boolean => scope !== undefined && (other < 0 || scope.includes(other));
  const revoked = run.revocations.find((one) => isInScope(one.task) || undoers.get(task)?.includes(one.task));
  if (revoked) return { stopping: stoppedTaskId(revoked, graph) };
  if (!scope) return undefined;
  const [map] =
    Object.entries(run.maps ?? {}).find(
      ([id, { walk }]) => walk && (graph.mapped.get(id)?.some(isInScope) ?? true),
    ) ?? [];
  return map === undefined ? undefined : { stopping: map };
}

/** A run goes on past its timeout only for its teardowns. Whatever is opened in it then gets the whole timeout anew. */
export function renewTimeout(draft: Draft): void {
  const { run, graph, now } = draft;
  if (run.status.state !== 'running' || now < run.status.startedAt + (graph.spec.timeout ?? Infinity)) return;
  if ([...graph.scopes.of.keys()].some((task) => isOwed(draft, task)))
    run.status = { ...run.status, startedAt: now };
}

/** The teardowns that a stored run has yet to finish, and whose setups have begun. */
export function owedTeardowns(run: Run, graph: Graph): number[] {
  const draft = openDraft(run, graph, 0, 0);
  return [...graph.scopes.of.keys()].filter((task) => isOwed(draft, task));
}
