/** Brings a pool up to date with what has become of its workers. */
import { addTo } from '../base/add-to.ts';
import { formatDuration } from '../time/duration.ts';
import { clip, countOf } from '../base/words.ts';
import { announceAdded, noteChange, noteFailure, noteLaunched } from './launches.ts';
import {
  type Heartbeat,
  type PoolWorker,
  patience,
  type WorkerPool,
  type ListedWorker,
} from './worker-pool.ts';

const REASON_CHARACTERS = 300;

export interface Observations {
  /** Taken before anything was read, so that a slow scaler does not mistake its own delay for silence. */
  now: number;
  heartbeats: ReadonlyMap<string, Heartbeat>;
  listings: ReadonlyMap<string, ListedWorker>;
}

export function observeWorkers(pool: WorkerPool, seen: Observations, version: string): void {
  const { now, heartbeats, listings } = seen;
  for (const worker of pool.members) {
    const [heartbeat, listing] = [heartbeats.get(worker.id), listings.get(worker.id)];
    if (heartbeat ?? listing) noteLaunched(worker, listing?.handle);
    if (heartbeat && worker.stage === 'starting') {
      // A worker that was asked for before the trouble began says nothing about its end.
      if (worker.since >= (pool.failure?.since ?? Infinity)) pool.failure = undefined;
      Object.assign(worker, { stage: 'running', since: now });
    }
  }
  announceAdded(pool, now);
  removeEnded(pool, seen);

  const known = new Set(pool.members.map(({ id }) => id));
  for (const { id, handle, ended } of listings.values()) {
    if (!known.has(id) && ended === undefined)
      pool.members.push({
        id,
        handle,
        version,
        spot: false,
        stage: 'stopping',
        since: now,
        order: 'retire',
      });
  }
  pool.members = pool.members.filter((worker) => !isGone(worker, seen));
}

function removeEnded(pool: WorkerPool, seen: Observations): void {
  const { now } = seen;
  const idsByReason = new Map<string, string[]>();
  for (const worker of pool.members) {
    const reason = worker.stage === 'stopping' ? undefined : whyEnded(worker, seen);
    if (reason === undefined) continue;
    if (worker.order === 'work') {
      if (worker.spot) pool.noSpotUntil = now + patience.spot;
      else if (worker.stage === 'starting') noteFailure(pool, reason, now);
    }
    if (worker.announced) addTo(idsByReason, reason, worker.id);
    Object.assign(worker, { stage: 'stopping', since: now });
  }
  const ids = [...idsByReason.values()].flat();
  const reasons = [...idsByReason].map(([reason, some]) => `${some.join(', ')}: ${reason}`);
  noteChange(
    pool,
    'worker.removed',
    ids,
    `Removed ${countOf(ids.length, 'worker')}. ${reasons.join(' ')}`,
    now,
  );
}

function whyEnded({ id, stage, since, order }: PoolWorker, seen: Observations): string | undefined {
  const heartbeat = seen.heartbeats.get(id);
  const ended = seen.listings.get(id)?.ended;
  if (heartbeat?.left === 'drained')
    return order === 'retire' ? 'Replaced after a deploy.' : 'No longer needed.';
  if (heartbeat?.left) return 'Interrupted, with all tasks handed back.';
  if (ended !== undefined)
    return `${stage === 'starting' ? 'Did not start' : 'Ended'}: ${clip(ended, REASON_CHARACTERS)}`;
  if (stage === 'starting')
    return seen.now - since > patience.start
      ? `Did not start in ${formatDuration(patience.start)}.`
      : undefined;
  const isSilent = seen.now - (heartbeat?.at ?? since) > patience.silence;
  return isSilent ? `Silent for ${formatDuration(patience.silence)}.` : undefined;
}

/** A worker counts towards the ceiling until it is known to have ended. A new one may be missing from the listing for a while. */
function isGone({ id, stage, since }: PoolWorker, { now, listings }: Observations): boolean {
  const listing = listings.get(id);
  return stage === 'stopping' && (listing ? listing.ended !== undefined : now - since > patience.visibility);
}
