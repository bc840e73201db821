/** What is remembered of a DAG between its runs. */
import type { Payload } from '../base/payload.ts';
import type { DagCode, StoredCode } from '../run/pins.ts';
import { eraOf, withSchedule, type Interval, type Timeline } from '../time/timeline.ts';
import type { RangeRequest } from './range-request.ts';

/** A run's slot under `maxActiveRuns`. */
export interface RunSlot {
  run: string;
  /** The version of the DAG's record that granted it. */
  grant: number;
  /** Set if the schedule asks for the run, which may not exist yet. */
  open?: { interval?: Interval; noPast?: boolean; updates?: Payload };
}

/** A run that is to be deleted, with all that belongs to it, if it still has this version. */
export interface PendingDeletion {
  run: string;
  generation?: number;
  version: number;
  /** Where a named run is listed. */
  position?: string;
}

export interface DagState {
  id: string;
  /** The hash of the deployed spec. */
  spec: string;
  /** The release that holds it. A DAG has none until its first deploy since releases exist. */
  release?: string;
  /** Whose it is, and the version of the projects' record that it has followed. One that no project has claimed is the default one's. */
  project?: string;
  followed?: number;
  /** Why its code is not deployed. An absent DAG keeps its history and starts no run. */
  absent?: string;
  /** When it last became absent. */
  absentSince?: number;
  paused: boolean;
  /** The key of the note that it was paused with: see `HasNotes`. */
  pauseNote?: string;
  /** Empty if it has never had a schedule. */
  timeline: Timeline;
  /** When a scheduler first saw its schedule. */
  firstSeen?: number;
  /** The schedule has come as far as `firstSeen`, so only the cursor says what it owes. */
  caughtUp?: boolean;
  /** The end of the last interval that the schedule asked for. */
  cursor?: number;
  /** `@once` has asked for its run. It never does so again, even if that run expires. */
  askedOnce?: boolean;
  /** The end of the latest interval that anyone asked for. An edit of the schedule changes no interval before it. */
  horizon?: number;
  /** The latest stretches that the schedule passed over, oldest first. */
  gaps: { start: number; end: number }[];
  runSlots: RunSlot[];
  /** The datasets whose history its inbox has been filled from. */
  follows?: string[];
  /** The updates that its latest run has taken, and that are still in its inbox. */
  taking?: Payload;
  /** The `autoRefresh` in force when its stale results were last looked for. */
  refreshesWithin?: number;
  deleting?: PendingDeletion[];
  /** The highest version of any run that has expired: the `generation` of a new one. */
  generation?: number;
  /** The start of the earliest interval whose run has expired. Version 0.1.0 did not note it. */
  expiredFrom?: number;
  /** The end of the latest one. */
  expiredUntil?: number;
  /** A backfill is being confirmed, so no run expires before this time. */
  heldUntil?: number;
  /** Counts people's requests. Each takes the next number as its turn, and runs apply them in that order. */
  turn?: number;
  /** The clears, marks and cancels that have runs left to reach, oldest first. */
  requests?: RangeRequest[];
  /** Every backfill that may have intervals left, with when it was listed. */
  backfills?: { id: string; at: number }[];
  /** Failed runs from this position on are older than the list of failed runs, and have yet to be entered in it. */
  unlistedFrom?: string;
  /** It was deployed before links were kept, and so were perhaps the DAGs that wait for it. */
  unlinked?: boolean;
}

export function deployed(before: DagState | undefined, { release, graph }: DagCode, now: number): DagState {
  const { spec, hash } = graph;
  const state: DagState = {
    ...(before ?? {
      id: spec.id,
      paused: spec.startPaused,
      timeline: [],
      gaps: [],
      runSlots: [],
    }),
    spec: hash,
    release,
    absent: undefined,
    absentSince: undefined,
  };
  // While a DAG has no schedule it misses nothing, so a schedule that returns is seen anew.
  if (!spec.schedule) return { ...state, firstSeen: undefined, caughtUp: undefined };
  const era = eraOf(spec.schedule, spec.timezone);
  if (state.horizon === undefined) return { ...state, timeline: [era] };
  return {
    ...state,
    timeline: withSchedule(state.timeline, era, Math.max(now, state.horizon), spec.datedBy),
  };
}

export function retired(state: DagState, reason: string, now: number): DagState {
  return { ...state, absent: reason, absentSince: state.absentSince ?? now };
}

/** What a request that is made now stores of the DAG's code. */
export function currentCode({ release, spec }: DagState): StoredCode | undefined {
  return release === undefined ? undefined : { release, spec };
}

export function withHorizon(state: DagState, end: number): DagState {
  return { ...state, horizon: Math.max(state.horizon ?? end, end) };
}

export function withTurn(state: DagState): DagState {
  return { ...state, turn: (state.turn ?? 0) + 1 };
}
