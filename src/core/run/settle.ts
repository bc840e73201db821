import { allTasks, taskAt } from '../graph.ts';
import { type Draft, notice, phaseOf, tasksIn } from './draft.ts';
import { isUnfinished, type Phase, stateOf, type TaskState, unfinishedPhases } from './phase.ts';
import { hasEnded, type RunState, type Visit, visitLetters } from './run.ts';
import { applyRules } from './verdicts.ts';

/** Follows the draft's changes through the rules to the run's own state. */
export function settle(draft: Draft): void {
  applyRules(draft);
  const { run } = draft;
  if (hasProductionIn(draft, ...unfinishedPhases)) {
    run.timedOut = undefined;
    const isLive = !run.backfill || hasLiveWork(draft, run.backfill);
    if (isLive && (hasEnded(run) || run.placeless)) {
      Object.assign(run, { state: 'queued', startedAt: undefined, endedAt: undefined, placeless: undefined });
    } else if (!isLive && run.state !== 'running') {
      Object.assign(run, { state: 'running', startedAt: draft.now, endedAt: undefined, placeless: true });
    }
    return;
  }
  run.timedOut = hasProductionIn(draft, 'outOfTime', 'cancelledByTimeout') || undefined;
  const state = finalState(draft);
  if (state !== run.state || run.endedAt === undefined) run.endedAt = draft.now;
  if (run.state === 'running' && (state === 'success' || state === 'failed'))
    notice(draft, state === 'success' ? 'run.succeeded' : 'run.failed');
  if (draft.wasAtWork && run.endedAt < draft.now) run.restedAt = draft.now;
  run.startedAt ??= draft.now;
  run.state = state;
  run.placeless = undefined;
}

function hasLiveWork(draft: Draft, { tasks }: Visit): boolean {
  return [visitLetters.live, visitLetters.adopted, visitLetters.outside].some((letter) => {
    for (let task = tasks.indexOf(letter); task >= 0; task = tasks.indexOf(letter, task + 1))
      if (isUnfinished(phaseOf(draft, task)) && !taskAt(draft.graph, task).shadow) return true;
    return false;
  });
}

export function hasProductionIn(draft: Draft, ...phases: Phase[]): boolean {
  for (const phase of phases) {
    for (const task of tasksIn(draft, phase)) if (!taskAt(draft.graph, task).shadow) return true;
  }
  return false;
}

/** Every task counts, not only the last ones, so a clean-up step cannot hide a failed load. */
function finalState(draft: Draft): RunState {
  const { graph } = draft;
  const tasks = allTasks(graph);
  if (tasks.every((task) => phaseOf(draft, task) === 'skippedByDate')) return 'skipped';
  const states = new Set<TaskState>();
  for (const task of tasks) {
    const { shadow, allowFailure } = taskAt(graph, task);
    const state = stateOf(phaseOf(draft, task));
    if (shadow) continue;
    if (state !== 'failed' && state !== 'upstream_failed') states.add(state);
    else if (!allowFailure) states.add('failed');
  }
  if (draft.run.timedOut || states.has('failed')) return 'failed';
  if (states.has('cancelled')) return 'cancelled';
  return states.has('none') ? 'partial' : 'success';
}
