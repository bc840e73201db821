/** Which intervals the schedule asks for. */
import { type DagState, withHorizon } from './dag-state.ts';
import type { DagSpec } from '../graph/spec.ts';
import { firstFrom, type Interval, intervalAt, intervalsFrom, latestComplete } from '../time/timeline.ts';

const GAPS_KEPT = 20;

/** The intervals that the schedule has yet to ask for, oldest first, whether or not they have ended. */
export function* comingIntervals(state: DagState, spec: DagSpec, now: number): Generator<Interval> {
  const { schedule } = spec;
  if (!schedule) return;
  const { timeline } = state;
  const { begin, catchup, end = Infinity } = schedule;
  const bounds = [
    state.cursor,
    begin && firstFrom(timeline, begin.at, begin.boundary).start,
    catchup === 'missed' && !state.caughtUp
      ? latestComplete(timeline, state.firstSeen ?? now).start
      : undefined,
    catchup === 'latest' ? latestComplete(timeline, now).start : undefined,
  ].filter((bound) => bound !== undefined);
  for (const interval of intervalsFrom(timeline, intervalAt(timeline, Math.max(...bounds)))) {
    if (interval[spec.datedBy] > end) return;
    yield interval;
  }
}

/** The state once the schedule has asked for an interval. */
export function movedPast(state: DagState, { start, end }: Interval): DagState {
  const { cursor = start } = state;
  const gaps = cursor < start ? [...state.gaps, { start: cursor, end: start }].slice(-GAPS_KEPT) : state.gaps;
  const caughtUp = state.caughtUp || end > latestComplete(state.timeline, state.firstSeen ?? end).start;
  return { ...withHorizon(state, end), cursor: end, gaps, caughtUp };
}

/** The interval that a person gets by naming none: the latest complete one, within the schedule's `end`. */
export function defaultInterval({ timeline }: DagState, spec: DagSpec, now: number): Interval {
  const latest = latestComplete(timeline, now);
  const end = spec.schedule?.end ?? Infinity;
  if (latest[spec.datedBy] <= end) return latest;
  return spec.datedBy === 'start' ? intervalAt(timeline, end) : latestComplete(timeline, end);
}

/** The start of the first interval that the schedule asks for, once that can be told. */
export function firstScheduled({ timeline, firstSeen }: DagState, { schedule }: DagSpec): number | undefined {
  const { begin, catchup } = schedule ?? {};
  const starts = [
    begin && firstFrom(timeline, begin.at, begin.boundary).start,
    catchup === 'all' || firstSeen === undefined ? undefined : latestComplete(timeline, firstSeen).start,
  ].filter((start) => start !== undefined);
  return starts.length > 0 ? Math.max(...starts) : undefined;
}
