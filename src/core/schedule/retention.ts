/** Which history may go, once it is older than the config's `retention`. */
import type { Settings } from '../graph/settings.ts';
import { latestUnskipped } from '../graph/skipped-dates.ts';
import type { DagSpec } from '../graph/spec.ts';
import { DAY } from '../time/duration.ts';
import { latestComplete, type Interval } from '../time/timeline.ts';
import { localTime } from '../time/zone.ts';
import type { DagState } from './dag-state.ts';

/** Far longer than a step or a claim can take, so that none of them outlives the records that it has read. */
export const SHORTEST_RETENTION = DAY;

/** A span of a DAG's intervals whose runs must be kept, as unfinished work will read them. */
export interface NeededSpan {
  from: number;
  to: number;
}

/** A message that is older than this may be about a record that has since been deleted. */
export function staleAfter({ retention = Infinity }: Settings): number {
  return Math.min(retention, SHORTEST_RETENTION) / 2;
}

/** Whoever reads a span may also read the run before it, or at an earlier one across skipped dates. */
export function withPast({ timeline }: DagState, spec: DagSpec, { from, to }: NeededSpan): NeededSpan {
  return { from: latestUnskipped(timeline, spec, latestComplete(timeline, from)).start, to };
}

export function isNeeded({ start, end }: Interval, needs: readonly NeededSpan[]): boolean {
  return needs.some(({ from, to }) => end > from && start < to);
}

/** No interval that starts before this has had a run that expired. */
export function firstExpired({ expiredFrom = -Infinity, expiredUntil }: DagState): number {
  return expiredUntil === undefined ? Infinity : expiredFrom;
}

export function withExpired(state: DagState, intervals: readonly Interval[]): DagState {
  if (intervals.length === 0) return state;
  const from = Math.min(firstExpired(state), ...intervals.map(({ start }) => start));
  return {
    ...state,
    expiredFrom: Number.isFinite(from) ? from : undefined,
    expiredUntil: Math.max(state.expiredUntil ?? -Infinity, ...intervals.map(({ end }) => end)),
  };
}

/** Whether an interval that has no run may once have had one. */
export function mayHaveExpired(state: DagState, { end }: Pick<Interval, 'end'>): boolean {
  return end > firstExpired(state) && end <= (state.expiredUntil ?? -Infinity);
}

/** Says so, for an interval whose run may have expired. */
export function explainExpiry(state: DagState, interval: Interval | undefined): string | undefined {
  return interval && mayHaveExpired(state, interval)
    ? `Runs up to ${localTime(interval.zone, state.expiredUntil ?? 0)} have expired under the config's retention, and what they published is still there.`
    : undefined;
}
