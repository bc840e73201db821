/** When a `d.wait` is over. */
import { indexNamed, type Graph } from '../graph/graph.ts';
import type { Awaited } from '../graph/spec.ts';
import type { Changes } from '../run/changes.ts';
import { openDraft } from '../run/draft.ts';
import { outlooksOf } from '../run/outlook.ts';
import { isUnfinished, stateOf, type TaskState } from '../run/phase.ts';
import { phaseAt, type Run } from '../run/run.ts';
import type { RunState } from '../run/status.ts';
import { resolveDueTime } from '../time/due-time.ts';

/** With no interval, a run counts as the instant at which it was made. */
export function spanOfRun({ interval, createdAt }: Run): { start: number; end: number } {
  return interval ?? { start: createdAt, end: createdAt };
}

/** The end of a wait for a duration or a time. */
export function wakeTime(
  awaits: Extract<Awaited, { for: unknown } | { until: unknown }>,
  run: Run,
  graph: Graph,
  since: number,
): number {
  if ('for' in awaits) return since + awaits.for;
  if ('instant' in awaits.until) return awaits.until.instant;
  return resolveDueTime(awaits.until, spanOfRun(run).end, run.interval?.zone ?? graph.spec.timezone);
}

/** How another DAG's run, or one task in it, stands. Undefined if it has no such task. */
export function awaitedState(
  run: Run,
  graph: Graph,
  task: string | undefined,
): TaskState | RunState | undefined {
  if (task === undefined) return run.status.state;
  const index = graph.indexOf.get(task);
  return index === undefined ? undefined : stateOf(phaseAt(run, index));
}

/** Words for that state if it is not good enough. A skip is good enough, unless it stems from a timeout. */
export function whyUnmet(run: Run, graph: Graph, task: string | undefined): string | undefined {
  const state = awaitedState(run, graph, task);
  if (state === undefined) return 'has no such task';
  if (state === 'success' || state === 'skipped') {
    const own = task === undefined ? undefined : graph.indexOf.get(task);
    if (outlooksOf(openDraft(run, graph, 0, 0)).of({ task: own }) === 'delivered') return undefined;
    return 'skipped work because a sensor or a wait timed out. Clear that with its downstream, or mark what it skipped';
  }
  if (state === 'none') return 'was not asked for';
  return state === 'queued' ? 'has not ended' : state === 'failed' ? 'failed' : `is ${state}`;
}

/** Whether a run's changes may be news to somebody who waits for it, or for one of its tasks. */
export function concernsSubscriber(
  { before, after, byRequest, ended, halted }: Changes,
  graph: Graph,
  task: string | undefined,
): boolean {
  if (task === undefined) return ended || halted;
  const index = indexNamed(graph, task);
  // The subscriber may know it by an id that is newer than this graph.
  if (index === undefined) return byRequest || before.phases !== after.phases;
  return (
    (byRequest || phaseAt(before, index) !== phaseAt(after, index)) && !isUnfinished(phaseAt(after, index))
  );
}
