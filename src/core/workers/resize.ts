/** How many workers there should be, and which to take back, drain or launch. */
import { backgroundSlots } from '../base/background-share.ts';
import { formatDuration } from '../time/duration.ts';
import { countOf } from '../base/words.ts';
import { observeWorkers, type Observations } from './observe.ts';
import {
  type Load,
  type PoolWorker,
  noLoad,
  patience,
  type WorkerPool,
  totalLoad,
  takesWork,
} from './worker-pool.ts';

export interface ScalingRules {
  min: number;
  /** `max`, and what is lent to backfills. */
  ceiling: number;
  /** How many workers of an older version may drain beyond the ceiling. */
  surge: number;
  slots: number;
  backfillShare: number;
  spot: boolean;
  /** Of the deployed code. */
  version: string;
  /** Unique to this call of the scaler. */
  scaler: string;
}

export interface ScalingFacts extends Observations, ScalingRules {
  backlog: Load;
  /** Work that the caller has just sent. A queue's count can lag by a minute. */
  arrived: Load;
}

/** One decision of the scaler. Nothing is acted on until the pool that it returns is stored. */
export function resizePool(before: WorkerPool, situation: ScalingFacts): WorkerPool {
  const pool = structuredClone(before);
  observeWorkers(pool, situation, situation.version);
  retireOutdated(pool, situation);
  const { backlog, arrived } = situation;
  // What has arrived may have been taken since, unless there is nobody to take it.
  const queued = arrived.all > backlog.all && !pool.members.some(takesWork) ? arrived : backlog;
  takeBack(pool, situation, queued);
  drain(pool, situation, queued.all + arrived.all === 0);
  grow(pool, situation, queued);
  return pool;
}

function busyOf({ id }: PoolWorker, { heartbeats }: ScalingFacts): Load {
  return heartbeats.get(id)?.busy ?? noLoad;
}

function leastBusyFirst(members: readonly PoolWorker[], situation: ScalingFacts): PoolWorker[] {
  return members.toSorted((a, b) => busyOf(a, situation).all - busyOf(b, situation).all);
}

/** The workers that it takes to run at once all that is queued and all that is running. */
function wanted({ members }: WorkerPool, situation: ScalingFacts, queued: Load): number {
  const { min, ceiling, slots, backfillShare } = situation;
  const running = members.filter(takesWork).map((worker) => busyOf(worker, situation));
  const { all, background } = totalLoad([queued, ...running]);
  const mostInBackground = backgroundSlots(slots, backfillShare);
  return Math.min(Math.max(Math.ceil(all / slots), Math.ceil(background / mostInBackground), min), ceiling);
}

function shortfall(pool: WorkerPool, situation: ScalingFacts, queued: Load): number {
  return wanted(pool, situation, queued) - pool.members.filter(takesWork).length;
}

function reorder(
  pool: WorkerPool,
  members: readonly PoolWorker[],
  order: PoolWorker['order'],
  why: string,
  at: number,
): void {
  if (members.length === 0) return;
  for (const worker of members) worker.order = order;
  const verb = order === 'work' ? 'Took back' : 'Began to drain';
  pool.lastChange = { at, reason: `${verb} ${countOf(members.length, 'worker')}. ${why}` };
}

function retireOutdated(pool: WorkerPool, { version, now }: ScalingFacts): void {
  const outdated = pool.members.filter((worker) => worker.version !== version && worker.order !== 'retire');
  reorder(pool, outdated, 'retire', 'A deploy has changed the code.', now);
}

function takeBack(pool: WorkerPool, situation: ScalingFacts, queued: Load): void {
  const draining = pool.members.filter(
    ({ stage, order, version }) => stage !== 'stopping' && order !== 'work' && version === situation.version,
  );
  const taken: PoolWorker[] = [];
  for (const worker of leastBusyFirst(draining, situation)) {
    if (shortfall(pool, situation, queued) <= 0) break;
    worker.order = 'work';
    taken.push(worker);
  }
  reorder(pool, taken, 'work', whyMore(situation, queued), situation.now);
}

function drain(pool: WorkerPool, situation: ScalingFacts, isQueueEmpty: boolean): void {
  const { ceiling, now } = situation;
  const beyond = (kept: number, members: PoolWorker[]): PoolWorker[] =>
    leastBusyFirst(members, situation).slice(0, Math.max(members.length - kept, 0));
  const excess = beyond(ceiling, pool.members.filter(takesWork));
  reorder(pool, excess, 'drain', `The pool may now have only ${ceiling}.`, now);
  if (!isQueueEmpty) return;
  // One that is still starting cannot stand in for one that runs, and has yet to look for work.
  const running = pool.members.filter((worker) => takesWork(worker) && worker.stage === 'running');
  reorder(pool, beyond(wanted(pool, situation, noLoad), running), 'drain', 'The queue is empty.', now);
}

function grow(pool: WorkerPool, situation: ScalingFacts, queued: Load): void {
  const { now, ceiling, surge, version, scaler } = situation;
  const { members } = pool;
  const missing = shortfall(pool, situation, queued);
  const starting = members.filter((worker) => takesWork(worker) && worker.stage === 'starting');
  if (missing <= 0 && starting.length === 0) pool.failure = undefined;
  alertIfLasting(pool, now);
  if (now < (pool.failure?.retryAt ?? now)) return;

  const launch = { by: scaler, at: now };
  for (const worker of starting)
    if (worker.launch && now - worker.launch.at > patience.launch) worker.launch = launch;
  const current = members.filter((worker) => worker.version === version).length;
  const count = Math.min(missing, ceiling - current, ceiling + surge - members.length);
  const spot = situation.spot && now >= (pool.noSpotUntil ?? now);
  const first = members.filter(({ id }) => id.startsWith(`${scaler}-`)).length;
  for (let at = first; at < first + count; at++)
    members.push({
      id: `${scaler}-${at}`,
      version,
      spot,
      stage: 'starting',
      since: now,
      order: 'work',
      launch,
    });
  if (count > 0) pool.grewFor = whyMore(situation, queued);
}

function whyMore({ min }: ScalingFacts, queued: Load): string {
  return queued.all > 0
    ? `The queue held ${countOf(queued.all, 'task')}.`
    : `The pool keeps at least ${min}.`;
}

function alertIfLasting(pool: WorkerPool, now: number): void {
  const { failure } = pool;
  if (!failure || failure.alerted || now - failure.since < patience.failure) return;
  failure.alerted = true;
  const reason = `Workers have failed to launch for ${formatDuration(patience.failure)}. ${failure.reason}`;
  (pool.outbox ??= []).push({ type: 'worker.launch_failed', key: String(failure.since), at: now, reason });
}
