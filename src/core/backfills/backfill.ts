/** A backfill's own progress: which intervals are to come, are under way, and have failed. */
import type { HasNotes } from '../base/notes.ts';
import type { Payload } from '../base/payload.ts';
import { countOf } from '../base/words.ts';
import type { StoredCode } from '../run/pins.ts';

export const backfillStates = ['running', 'paused', 'cancelling', 'cancelled', 'success', 'failed'] as const;
export type BackfillState = (typeof backfillStates)[number];

/** If this many of its first intervals fail and none succeeds, the rest would very likely fail too. */
export const FIRST_RUNS = 5;
/** Its record lists the stretches that failed, and must stay within `limits.recordBytes`. */
const FAILED_STRETCHES = 10_000;

/** Positions in the plan, from `from` up to but not including `to`. */
export type Stretch = [from: number, to: number];

/** What was asked for, and what the preview made of it. */
export interface Outline {
  intervals: number;
  /** Interval starts. */
  first: number;
  last: number;
  taskInstances: number;
  /** Intervals with something to do. */
  runs: number;
  /** The request as it was typed. */
  asked: {
    from: string;
    to: string;
    tasks?: string[];
    ignoreDependencies: boolean;
    downstream: boolean;
    rerun: boolean;
    existing?: boolean;
  };
}

/** One DAG that a backfill runs in. */
export interface BackfilledDag {
  dag: string;
  /** The DAG's `turn` when the backfill's latest pass was asked for. */
  turn?: number;
  /** What was current when it began, or was last resumed or retried. */
  code?: StoredCode;
}

/** What makes a backfill a refresh. Its plan is then a `RefreshPlan`, and its `dag` is only the one that it is listed under. */
export interface Refresh {
  dags: BackfilledDag[];
  /** The DAG that it was asked for, if any. */
  of?: string;
  /** `autoRefresh` began it. */
  isAutomatic?: boolean;
  /** How many of its runs turned out not to be stale, and were left alone. */
  unneeded?: number;
}

export interface Backfill extends Outline, HasNotes, BackfilledDag {
  id: string;
  refresh?: Refresh;
  who: string;
  plan: Payload;
  conf?: Payload;
  state: BackfillState;
  /** Why the first of its runs to fail did so. */
  reason?: string;
  /** Why it paused itself, or was given up. */
  halt?: string;
  maxRuns: number;
  workers: number;
  createdAt: number;
  endedAt?: number;
  /** Counts its retries. Each pass is a new request to the runs. */
  pass: number;
  todo: Stretch[];
  active: number[];
  /** What a retry takes up. */
  failed: Stretch[];
  /** Those among `failed` that were cancelled, and did not fail by themselves. */
  cancelled?: Stretch[];
  succeeded: number;
  /** A run of this pass has succeeded, or somebody has seen its first failures and wants it to go on. */
  trusted?: boolean;
  /** When it last began or resumed, and how many intervals had ended by then. */
  pace: { since: number; ended: number };
  /** Counts the times that it has needed a new driver, with how many intervals had ended at the latest. */
  launch: { number: number; ended: number };
  /** The ends of its passes that have yet to be recorded as events (G7). */
  outbox?: { pass: number; at: number; summary: string }[];
  /** It is being deleted, and can no longer be retried. */
  expired?: boolean;
}

export function dagsOf({ refresh, dag, turn, code }: Backfill): BackfilledDag[] {
  return refresh?.dags ?? [{ dag, turn, code }];
}

export function withDags(backfill: Backfill, dags: BackfilledDag[]): Backfill {
  const { refresh } = backfill;
  return refresh ? { ...backfill, refresh: { ...refresh, dags } } : { ...backfill, ...dags[0] };
}

export function hasBackfillEnded({ state }: Pick<Backfill, 'state'>): boolean {
  return state === 'cancelled' || state === 'success' || state === 'failed';
}

/** It needs no driver: it has ended, or it is paused and the runs that it had begun have ended. */
export function needsNoDriver(backfill: Pick<Backfill, 'state' | 'active'>): boolean {
  return hasBackfillEnded(backfill) || (backfill.state === 'paused' && backfill.active.length === 0);
}

export function endedIntervals({ succeeded, failed }: Backfill): number {
  return succeeded + totalLength(failed);
}

export function totalLength(stretches: readonly Stretch[]): number {
  return stretches.reduce((sum, [from, to]) => sum + to - from, 0);
}

export function joinStretches(stretches: readonly Stretch[]): Stretch[] {
  const all: Stretch[] = [];
  for (const [from, to] of stretches.toSorted(([a], [b]) => a - b)) {
    const last = all.at(-1);
    if (last?.[1] === from) last[1] = to;
    else all.push([from, to]);
  }
  return all;
}

export const stretchAt = (position: number): Stretch => [position, position + 1];

/** The positions that failed by themselves, from one on. */
export function* failedPositions({ failed, cancelled = [] }: Backfill, first: number): Generator<number> {
  for (const [from, to] of failed)
    for (let at = Math.max(from, first); at < to; at++) if (!isAmong(cancelled, at)) yield at;
}

export function isAmong(stretches: readonly Stretch[], position: number): boolean {
  return stretches.some(([from, to]) => from <= position && position < to);
}

/** What became of an admitted interval. One that is `withdrawn` had not begun when the backfill paused. */
export type IntervalResult = { position: number } & (
  | { kind: 'succeeded' | 'holiday' | 'unneeded' | 'withdrawn' | 'cancelled' }
  | { kind: 'failed'; reason: string }
);

export interface Admitting {
  /** Why it cannot go on. That pauses it. */
  obstacle?: string;
  /** Whether a position is admitted with the one before it, however many that makes. */
  goesWithPrevious?: (position: number) => boolean;
}

/** Takes in the intervals that have ended, and admits the oldest of those to come. */
export function advanceBackfill(
  before: Backfill,
  results: readonly IntervalResult[],
  now: number,
  { obstacle, goesWithPrevious = () => false }: Admitting = {},
): Backfill {
  const over = new Set(results.map(({ position }) => position));
  const those = (...kinds: IntervalResult['kind'][]): Stretch[] =>
    results.filter(({ kind }) => kinds.includes(kind)).map(({ position }) => stretchAt(position));
  const next: Backfill = {
    ...before,
    todo: joinStretches([...before.todo, ...those('withdrawn')]),
    active: before.active.filter((position) => !over.has(position)),
    failed: joinStretches([...before.failed, ...those('failed', 'cancelled')]),
    cancelled: joinStretches([...(before.cancelled ?? []), ...those('cancelled')]),
    succeeded: before.succeeded + those('succeeded', 'holiday', 'unneeded').length,
    refresh: before.refresh && {
      ...before.refresh,
      unneeded: (before.refresh.unneeded ?? 0) + those('unneeded').length,
    },
    trusted: before.trusted ?? (those('succeeded').length > 0 || undefined),
    reason: before.reason ?? results.find((result) => result.kind === 'failed')?.reason,
  };
  const hasWork = next.active.length > 0 || (next.todo.length > 0 && next.state !== 'cancelling');
  if (!hasWork) {
    const state = next.state === 'cancelling' ? 'cancelled' : next.failed.length > 0 ? 'failed' : 'success';
    return endBackfill({ ...next, halt: undefined }, state, now);
  }
  if (next.state !== 'running') return next;
  const halt = obstacle ?? reasonToPause(next);
  if (halt !== undefined) return { ...next, state: 'paused', halt: `It paused itself. ${halt}` };
  // Failures come faster than successes, so it waits for the runs under way before it decides to pause.
  if (!isInDoubt(next)) admit(next, goesWithPrevious);
  return next;
}

function isInDoubt({ trusted, failed }: Backfill): boolean {
  return !trusted && totalLength(failed) >= FIRST_RUNS;
}

function reasonToPause(backfill: Backfill): string | undefined {
  const { active, failed, todo } = backfill;
  if (isInDoubt(backfill) && active.length === 0) return `Its first ${totalLength(failed)} runs all failed.`;
  if (failed.length < FAILED_STRETCHES || todo.length === 0) return undefined;
  return 'It can keep track of no more failures until they are retried.';
}

function admit(backfill: Backfill, goesWithPrevious: (position: number) => boolean): void {
  const { active, maxRuns } = backfill;
  const hasRoom = (position: number): boolean =>
    active.length < maxRuns || (goesWithPrevious(position) && goesWith(active.at(-1) ?? -1, position));
  const goesWith = (last: number, position: number): boolean => {
    for (let at = position; at > last; at--) if (!goesWithPrevious(at)) return false;
    return true;
  };
  backfill.todo = backfill.todo.flatMap(([from, to]): Stretch[] => {
    let position = from;
    while (position < to && hasRoom(position)) active.push(position++);
    return position < to ? [[position, to]] : [];
  });
}

export function endBackfill(
  backfill: Backfill,
  state: 'cancelled' | 'success' | 'failed',
  now: number,
): Backfill {
  const { id, pass, runs, succeeded, failed, outbox = [] } = backfill;
  const how = { success: 'succeeded', failed: 'failed', cancelled: 'was cancelled' }[state];
  const counts = `of ${countOf(runs, 'run')}, ${succeeded} succeeded and ${totalLength(failed)} did not`;
  const summary =
    `The ${backfill.refresh ? 'refresh' : 'backfill'} ${id} ${how}: ${counts}. ${backfillReason(backfill) ?? ''}`.trim();
  return { ...backfill, state, endedAt: now, outbox: [...outbox, { pass, at: now, summary }] };
}

/** Milliseconds, at the pace since it last began or resumed. */
export function timeLeft(backfill: Backfill, now: number): number | undefined {
  const { state, pace, runs } = backfill;
  const over = endedIntervals(backfill);
  if (state !== 'running' || over <= pace.ended) return undefined;
  return Math.round(((now - pace.since) / (over - pace.ended)) * (runs - over));
}

export function backfillReason({ halt, reason }: Backfill): string | undefined {
  return [halt, reason].filter((part) => part !== undefined).join(' ') || undefined;
}
