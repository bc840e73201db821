/** What a person's command, or the loss of its driver, makes of a backfill. */
import { InputError } from '../base/errors.ts';
import {
  type Backfill,
  endBackfill,
  endedIntervals,
  FIRST_RUNS,
  hasBackfillEnded,
  needsNoDriver,
  joinStretches,
  stretchAt,
  totalLength,
} from './backfill.ts';

export const steerings = ['pause', 'resume', 'cancel', 'retry', 'resize'] as const;
export type Steering = (typeof steerings)[number];

/** A command that is repeated changes nothing. */
export function steered(backfill: Backfill, action: Steering, now: number): Backfill {
  const { id, state } = backfill;
  if (action === 'retry') return retried(backfill, now);
  if (action === 'cancel' && (state === 'cancelling' || state === 'cancelled')) return backfill;
  if (hasBackfillEnded(backfill) || state === 'cancelling') {
    const hint = state === 'success' ? '' : ' "retry" takes up what it left.';
    throw new InputError(`The backfill ${id} is over: its state is ${state}.${hint}`);
  }
  switch (action) {
    case 'cancel':
      return { ...backfill, state: 'cancelling', halt: undefined };
    case 'pause':
      return { ...backfill, state: 'paused' };
    case 'resume': {
      const trusted = backfill.trusted ?? (totalLength(backfill.failed) >= FIRST_RUNS || undefined);
      return state === 'paused' ? runningAgain({ ...backfill, trusted }, now) : backfill;
    }
    case 'resize':
      return backfill;
  }
}

function retried(backfill: Backfill, now: number): Backfill {
  const { id, state, failed, active, todo, pass } = backfill;
  if (state === 'running' && pass > 0) return backfill;
  if (!needsNoDriver(backfill))
    throw new InputError(`The backfill ${id} is still active. Retry it once it has ended.`);
  if (state === 'success') throw new InputError(`Nothing in the backfill ${id} failed.`);
  const again = {
    todo: joinStretches([...failed, ...active.map(stretchAt), ...todo]),
    active: [],
    failed: [],
    cancelled: [],
  };
  return runningAgain(
    { ...backfill, ...again, pass: pass + 1, reason: undefined, endedAt: undefined, trusted: undefined },
    now,
  );
}

/** A driver exits once its backfill has ended or paused, so only then is a new one needed. */
function runningAgain(backfill: Backfill, now: number): Backfill {
  return {
    ...(needsNoDriver(backfill) ? relaunched(backfill) : backfill),
    state: 'running',
    halt: undefined,
    pace: { since: now, ended: endedIntervals(backfill) },
  };
}

function relaunched(backfill: Backfill): Backfill {
  return { ...backfill, launch: { number: backfill.launch.number + 1, ended: endedIntervals(backfill) } };
}

/** The driver has used up its restarts. If any interval ended under it, another is launched. Otherwise the backfill fails. */
export function withDriverLost(backfill: Backfill, why: string, now: number): Backfill {
  if (endedIntervals(backfill) > backfill.launch.ended) return relaunched(backfill);
  return endBackfill({ ...backfill, halt: `Its driver could not run: ${why}` }, 'failed', now);
}
