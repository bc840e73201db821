/** When a `d.wait` is over. */
import type { Graph } from './graph.ts';
import { stateOf } from './run/phase.ts';
import { phaseAt, type Run } from './run/run.ts';
import { resolveDueTime } from './time/due-time.ts';
import type { Awaited } from './spec.ts';
import { type Interval, intervalAt, intervalsFrom, latestComplete, type Timeline } from './time/timeline.ts';

/** With no interval, a run counts as the instant at which it was made. */
function spanOfRun({ interval, createdAt }: Run): { start: number; end: number } {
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

/** The other DAG's intervals that end after this run's start and by its end, or else its latest earlier one. */
export function awaitedIntervals(run: Run, other: Timeline): Interval[] {
  const { start, end } = spanOfRun(run);
  const found: Interval[] = [];
  for (const interval of intervalsFrom(other, intervalAt(other, start))) {
    if (interval.end > end) break;
    found.push(interval);
  }
  return found.length > 0 ? found : [latestComplete(other, end)];
}

/** How another DAG's run, or one task in it, stands if that is not good enough. A skip is good enough. */
export function shortfall(run: Run, graph: Graph, task: string | undefined): string | undefined {
  const index = task === undefined ? undefined : graph.indexOf.get(task);
  if (task !== undefined && index === undefined) return 'has no such task';
  const state = index === undefined ? run.state : stateOf(phaseAt(run, index));
  if (state === 'success' || state === 'skipped') return undefined;
  if (state === 'none') return 'was not asked for';
  return state === 'queued' ? 'has not ended' : state === 'failed' ? 'failed' : `is ${state}`;
}
