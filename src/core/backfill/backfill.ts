/** A backfill's own progress: which intervals are to come, are under way, and have failed. */
import { InputError } from '../input-error.ts';
import type { Payload } from '../payload.ts';

export const backfillStates = ['running', 'paused', 'cancelling', 'cancelled', 'success', 'failed'] as const;
export type BackfillState = (typeof backfillStates)[number];

/** If this many of its first intervals fail and none succeeds, the rest would very likely fail too. */
const FIRST_RUNS = 5;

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
  };
}

export interface Backfill extends Outline {
  id: string;
  dag: string;
  who: string;
  plan: Payload;
  conf?: Payload;
  state: BackfillState;
  /** Why it paused itself, or failed. */
  reason?: string;
  maxRuns: number;
  workers: number;
  createdAt: number;
  endedAt?: number;
  /** Counts its retries. Each pass is a new request to the runs. */
  pass: number;
  todo: Stretch[];
  active: number[];
  failed: Stretch[];
  succeeded: number;
  /** Somebody has seen its first failures, and wants it to go on. */
  trusted?: boolean;
  /** When it last began or resumed, and how many intervals had ended by then. */
  pace: { since: number; ended: number };
  /** Its end is yet to be told (G7). */
  untold?: boolean;
}

export function hasEnded({ state }: Pick<Backfill, 'state'>): boolean {
  return state === 'cancelled' || state === 'success' || state === 'failed';
}

export function sizeOf(stretches: readonly Stretch[]): number {
  return stretches.reduce((sum, [from, to]) => sum + to - from, 0);
}

function joined(stretches: readonly Stretch[]): Stretch[] {
  const all: Stretch[] = [];
  for (const [from, to] of stretches.toSorted(([a], [b]) => a - b)) {
    const last = all.at(-1);
    if (last?.[1] === from) last[1] = to;
    else all.push([from, to]);
  }
  return all;
}

const single = (position: number): Stretch => [position, position + 1];

export interface Result {
  position: number;
  /** Why it failed, if it did. */
  failure?: string;
}

/** Takes in the intervals that have ended, and admits the oldest of those to come. */
export function advanceBackfill(before: Backfill, results: readonly Result[], now: number): Backfill {
  const over = new Set(results.map(({ position }) => position));
  const failures = results.filter(({ failure }) => failure !== undefined);
  const next: Backfill = {
    ...before,
    active: before.active.filter((position) => !over.has(position)),
    failed: joined([...before.failed, ...failures.map(({ position }) => single(position))]),
    succeeded: before.succeeded + results.length - failures.length,
    reason: before.reason ?? failures[0]?.failure,
  };
  const [[from, to] = [0, 0]] = next.failed;
  if (
    next.state === 'running' &&
    !next.trusted &&
    next.succeeded === 0 &&
    from === 0 &&
    to >= FIRST_RUNS &&
    next.todo.length > 0
  ) {
    return {
      ...next,
      state: 'paused',
      reason: `Its first ${FIRST_RUNS} runs all failed, so it paused itself. ${next.reason ?? ''}`,
    };
  }
  if (next.state === 'running') admit(next);
  if (next.active.length > 0 || (next.todo.length > 0 && next.state !== 'cancelling')) return next;
  return ended(
    next,
    next.state === 'cancelling' ? 'cancelled' : next.failed.length > 0 ? 'failed' : 'success',
    now,
  );
}

function admit(backfill: Backfill): void {
  backfill.todo = backfill.todo.flatMap(([from, to]): Stretch[] => {
    let position = from;
    while (position < to && backfill.active.length < backfill.maxRuns) backfill.active.push(position++);
    return position < to ? [[position, to]] : [];
  });
}

export function ended(backfill: Backfill, state: 'cancelled' | 'success' | 'failed', now: number): Backfill {
  return { ...backfill, state, endedAt: now, untold: true };
}

export const steerings = ['pause', 'resume', 'cancel', 'retry', 'resize'] as const;
export type Steering = (typeof steerings)[number];

/** What a person's command makes of a backfill. One that is already so is left as it is. */
export function steered(backfill: Backfill, action: Steering, now: number): Backfill {
  const { id, state, failed, active, todo, succeeded } = backfill;
  if (action === 'retry') {
    if (state === 'running' && backfill.pass > 0) return backfill;
    if (!hasEnded(backfill) && (state !== 'paused' || active.length > 0)) {
      throw new InputError(`The backfill ${id} is still at work. Retry it once it has ended.`);
    }
    if (state === 'success') throw new InputError(`Nothing in the backfill ${id} failed.`);
    const again = {
      todo: joined([...failed, ...active.map(single), ...todo]),
      active: [],
      failed: [],
      pass: backfill.pass + 1,
    };
    return {
      ...backfill,
      ...again,
      state: 'running',
      reason: undefined,
      endedAt: undefined,
      trusted: undefined,
      pace: { since: now, ended: succeeded },
    };
  }
  if (action === 'cancel' && (state === 'cancelling' || state === 'cancelled')) return backfill;
  if (hasEnded(backfill) || state === 'cancelling') {
    throw new InputError(
      `The backfill ${id} is over: it is ${state}.${state === 'success' ? '' : ' "retry" takes up what it left.'}`,
    );
  }
  if (action === 'resume' && state === 'paused') {
    const pace = { since: now, ended: succeeded + sizeOf(failed) };
    return {
      ...backfill,
      state: 'running',
      trusted: failed.length > 0 || undefined,
      reason: undefined,
      pace,
    };
  }
  return { ...backfill, state: action === 'cancel' ? 'cancelling' : action === 'pause' ? 'paused' : state };
}

/** At the pace since it last began or resumed. */
export function timeLeft(
  { state, pace, succeeded, failed, runs }: Backfill,
  now: number,
): number | undefined {
  const over = succeeded + sizeOf(failed);
  if (state !== 'running' || over <= pace.ended) return undefined;
  return Math.round(((now - pace.since) / (over - pace.ended)) * (runs - over));
}
