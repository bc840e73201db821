/** `@once`: the DAG has no intervals, and the schedule asks for one named run. */
import type { DagSpec } from '../graph/spec.ts';
import type { DagState } from './dag-state.ts';

export const ONCE_RUN = 'once';

/** When the schedule asks for that run, unless it already has. */
export function onceDueAt({ askedOnce }: DagState, { once }: DagSpec, now: number): number | undefined {
  return once && !askedOnce ? Math.max(once.at ?? now, now) : undefined;
}

/** Why a DAG has no intervals, in words that follow its name. */
export function lackOfIntervals({ once, onUpdates }: DagSpec): string {
  return once ? 'runs once' : onUpdates ? 'is scheduled on datasets' : 'has no schedule';
}
