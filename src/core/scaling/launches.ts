/** What comes of launching workers: an announcement, a fall back from Spot, or a wait that grows. */
import { limits } from '../limits.ts';
import { MINUTE, SECOND } from '../time/duration.ts';
import { clip, countOf } from '../words.ts';
import { type Member, patience, type Roster, type WorkerNotice } from './roster.ts';

const BACKOFF = { first: 30 * SECOND, most: 8 * MINUTE };

export type LaunchResult =
  | { kind: 'launched'; handle: string }
  /** Nothing was started. */
  | { kind: 'refused'; reason: string }
  /** It may have been started, so the same launch must be asked for again. */
  | { kind: 'unknown'; reason: string };

export function afterLaunches(
  before: Roster,
  results: ReadonlyMap<string, LaunchResult>,
  now: number,
): Roster {
  const roster = structuredClone(before);
  roster.members = roster.members.filter((member) => {
    const result = results.get(member.id);
    if (!result || !member.launch) return true;
    if (result.kind === 'launched') noteLaunched(member, result.handle);
    else if (result.kind === 'refused' && member.spot) roster.noSpotUntil = now + patience.spot;
    else noteFailure(roster, result.reason, now);
    return result.kind !== 'refused';
  });
  announce(roster, now);
  return roster;
}

export function noteLaunched(member: Member, handle: string | undefined): void {
  member.handle ??= handle;
  member.launch = undefined;
}

/** The failures of one round count once. */
export function noteFailure(roster: Roster, reason: string, now: number): void {
  const { since = now, count = 0, retryAt = now, alerted } = roster.failure ?? {};
  const wait = Math.min(BACKOFF.first * 2 ** count, BACKOFF.most);
  const next = retryAt > now ? { count, retryAt } : { count: count + 1, retryAt: now + wait };
  roster.failure = { reason: clip(reason, limits.errorCharacters), since, alerted, ...next };
}

/** One notice for all the workers that have just come to exist. */
export function announce(roster: Roster, now: number): void {
  const added = roster.members.filter(
    ({ launch, announced, stage }) => !launch && !announced && stage !== 'stopping',
  );
  for (const member of added) member.announced = true;
  const ids = added.map(({ id }) => id);
  const reason = `Added ${countOf(ids.length, 'worker')} (${ids.join(', ')}). ${roster.grewFor ?? ''}`;
  noteChange(roster, 'worker.added', ids, reason, now);
}

export function noteChange(
  roster: Roster,
  type: WorkerNotice['type'],
  [first]: readonly string[],
  reason: string,
  at: number,
): void {
  if (first === undefined) return;
  // A worker is added once and removed once, so any one of them identifies the notice.
  roster.notices.push({ type, key: first, at, reason });
  roster.lastChange = { at, reason };
}
