/** Where a run stands as a whole, and every way in which that can change. */
import { withFields } from '../base/with-fields.ts';

/** `queued` waits for a run slot under `maxActiveRuns`. No state waits for a shadow task. */
export const runStates = [
  'queued',
  'running',
  'success',
  'failed',
  'skipped',
  'partial',
  'cancelled',
] as const;

export type RunState = (typeof runStates)[number];

export type RunStatus = { state: 'queued' } | Running | Ended;

interface Running {
  state: 'running';
  startedAt: number;
  /** It runs for a backfill alone, and so holds no run slot. */
  forBackfill?: boolean;
  /** Nothing but an earlier run holds it up. */
  blockedByPast?: boolean;
}

export interface Ended {
  state: Exclude<RunState, 'queued' | 'running'>;
  startedAt: number;
  endedAt: number;
  /** When its last shadow task ended, if that was later. */
  idleAt?: number;
  /** Some task still stands as the run's timeout left it. */
  timedOut?: boolean;
  /** The version under which it is in the list of failed runs. */
  listedAs?: number;
}

export function hasEnded(status: RunStatus): status is Ended {
  return status.state !== 'queued' && status.state !== 'running';
}

export function holdsRunSlot(status: RunStatus): boolean {
  return status.state === 'running' && !status.forBackfill;
}

export function isBlockedByPast(status: RunStatus): boolean {
  return status.state === 'running' && status.blockedByPast === true;
}

/** It has unfinished production tasks. Live ones need a run slot, and a backfill's go ahead without. */
export function withWork(status: RunStatus, isLive: boolean, now: number): RunStatus {
  if (isLive) return holdsRunSlot(status) ? status : { state: 'queued' };
  return status.state === 'running' ? status : { state: 'running', startedAt: now, forBackfill: true };
}

export function withRunSlot(status: RunStatus, now: number): RunStatus {
  return status.state === 'queued' ? { state: 'running', startedAt: now } : status;
}

export function withoutRunSlot(status: RunStatus): RunStatus {
  return holdsRunSlot(status) ? { state: 'queued' } : status;
}

export function withBlockedByPast(status: RunStatus, isBlocked: boolean): RunStatus {
  return status.state === 'running' ? withFields(status, { blockedByPast: isBlocked || undefined }) : status;
}

/** Its production tasks have all ended. `justIdle` is set if its very last task has done so just now. */
export function withEnd(
  status: RunStatus,
  end: Pick<Ended, 'state' | 'timedOut'>,
  now: number,
  justIdle: boolean,
): Ended {
  if (!hasEnded(status) || status.state !== end.state)
    return { ...end, startedAt: status.state === 'queued' ? now : status.startedAt, endedAt: now };
  return { ...status, ...end, idleAt: justIdle && status.endedAt < now ? now : status.idleAt };
}
