/** A refresh within one run. It opens every task that may be stale, and runs only those that are, once their turn has come. */
import { isSameJson } from '../base/json.ts';
import { isProduction, parentsThrough, taskAt } from '../graph/graph.ts';
import { hasInputs, isWait } from '../graph/spec.ts';
import { forgetTask } from './basis.ts';
import {
  orderItems,
  overrule,
  phaseOf,
  pin,
  releaseIn,
  revokeTask,
  setPhase,
  tasksIn,
  type Draft,
} from './draft.ts';
import { codeOf, isDone, isUnfinished, type Phase } from './phase.ts';
import { noteRequest, revisionsOf } from './versions.ts';

/** The task ran and had a result of its own, or was given one. */
const KEPT: readonly Phase[] = ['succeeded', 'skippedItself', 'markedSuccess'];

/** A mapped task's items are left as they are until it is known that it must run. Setups and teardowns always do. */
export function openForRefresh(draft: Draft, task: number): void {
  const { graph } = draft;
  if (graph.scopes.undoers.has(task) || graph.scopes.of.has(task)) {
    overrule(draft, task, 'pending');
    return;
  }
  noteRequest(draft, task, false);
  revisionsOf(draft).refreshing[task] = phaseOf(draft, task);
  pin(draft, task);
  setPhase(draft, task, 'pending');
}

/** Gives a task its old result back, with its old version, if the refresh has yet to replace it. Returns whether it has. */
export function giveResultBack(draft: Draft, task: number): boolean {
  const { revisions, basis } = draft.run;
  const phase = revisions?.refreshing[task];
  if (!phase || !isDone(phase)) return false;
  forgetTask(revisions.refreshing, task);
  forgetTask(basis?.startedFrom, task);
  // A wait that is watching is stopped, and leaves no try.
  if (draft.active.delete(task)) revokeTask(draft, task);
  draft.phases[task] = codeOf(phase);
  draft.changed.push(task);
  return true;
}

/**
 * Decides for the ready tasks of a refresh. One whose inputs in the run have yet to end joins `heldBack`, whatever its
 * rule says. Returns whether any kept its result, as others may then be ready.
 */
export function keepUnchanged(draft: Draft, heldBack: Set<number>): boolean {
  const { run, graph } = draft;
  const { revisions, basis } = run;
  if (!revisions || !run.backfill?.isRefresh || run.status.state === 'queued') return false;
  let kept = false;
  for (const task of [...tasksIn(draft, 'ready')]) {
    const phase = revisions.refreshing[task];
    if (!phase || heldBack.has(task)) continue;
    if (inputsInRun(draft, task).some((input) => isUnfinished(phaseOf(draft, input)))) {
      heldBack.add(task);
      continue;
    }
    const spec = taskAt(graph, task);
    // A wait for another DAG has to look, and keeps its version if it finds the same.
    const hasSameInputs =
      !hasInputs(spec) || (!isWait(spec) && isSameJson(basis?.startedFrom[task], basis?.madeFrom[task]));
    if (KEPT.includes(phase) && hasSameInputs && !revisions.outdated[task])
      kept = giveResultBack(draft, task);
    else if (spec.map !== undefined) redoItems(draft, task);
  }
  return kept;
}

/** The request came in an earlier write, so its release is known only as the pin of the mapped task (G9). */
function redoItems(draft: Draft, task: number): void {
  noteRequest(draft, task, false);
  orderItems(draft, task, 'ready', undefined, releaseIn(draft, task));
}

function inputsInRun({ graph, run }: Draft, task: number): number[] {
  const read = Object.entries(run.basis?.readBy ?? {}).filter(([, readers]) => readers.includes(task));
  return parentsThrough(graph, task, (one) => !isProduction(graph, one)).concat(
    read.map(([one]) => Number(one)),
  );
}
