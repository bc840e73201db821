/** Brings a roster up to date with what has become of its workers. */
import { formatDuration } from '../time/duration.ts';
import { clip, countOf } from '../words.ts';
import { announce, noteChange, noteFailure, noteLaunched } from './launches.ts';
import { type Heartbeat, type Member, patience, type Roster, type Sighting } from './roster.ts';

const REASON_CHARACTERS = 300;

export interface Observations {
  /** Taken before anything was read, so that a slow scaler does not mistake its own delay for silence. */
  now: number;
  heartbeats: ReadonlyMap<string, Heartbeat>;
  sightings: ReadonlyMap<string, Sighting>;
}

export function observe(roster: Roster, seen: Observations, version: string): void {
  const { now, heartbeats, sightings } = seen;
  for (const member of roster.members) {
    const [heartbeat, sighting] = [heartbeats.get(member.id), sightings.get(member.id)];
    if (heartbeat ?? sighting) noteLaunched(member, sighting?.handle);
    if (heartbeat && member.stage === 'starting') {
      // A worker that was asked for before the trouble began says nothing about its end.
      if (member.since >= (roster.failure?.since ?? Infinity)) roster.failure = undefined;
      Object.assign(member, { stage: 'running', since: now });
    }
  }
  announce(roster, now);
  removeEnded(roster, seen);

  const known = new Set(roster.members.map(({ id }) => id));
  for (const { id, handle, ended } of sightings.values()) {
    if (!known.has(id) && ended === undefined)
      roster.members.push({
        id,
        handle,
        version,
        spot: false,
        stage: 'stopping',
        since: now,
        order: 'retire',
      });
  }
  roster.members = roster.members.filter((member) => !isGone(member, seen));
}

function removeEnded(roster: Roster, seen: Observations): void {
  const { now } = seen;
  const idsByReason = new Map<string, string[]>();
  for (const member of roster.members) {
    const reason = member.stage === 'stopping' ? undefined : whyEnded(member, seen);
    if (reason === undefined) continue;
    if (member.order === 'work') {
      if (member.spot) roster.noSpotUntil = now + patience.spot;
      else if (member.stage === 'starting') noteFailure(roster, reason, now);
    }
    if (member.announced) idsByReason.set(reason, [...(idsByReason.get(reason) ?? []), member.id]);
    Object.assign(member, { stage: 'stopping', since: now });
  }
  const ids = [...idsByReason.values()].flat();
  const reasons = [...idsByReason].map(([reason, some]) => `${some.join(', ')}: ${reason}`);
  noteChange(
    roster,
    'worker.removed',
    ids,
    `Removed ${countOf(ids.length, 'worker')}. ${reasons.join(' ')}`,
    now,
  );
}

function whyEnded({ id, stage, since, order }: Member, seen: Observations): string | undefined {
  const heartbeat = seen.heartbeats.get(id);
  const ended = seen.sightings.get(id)?.ended;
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

/** A worker keeps its place under the ceiling until it is known to have ended. "Not found" is not "ended". */
function isGone({ id, stage, since }: Member, { now, sightings }: Observations): boolean {
  const sighting = sightings.get(id);
  return (
    stage === 'stopping' && (sighting ? sighting.ended !== undefined : now - since > patience.visibility)
  );
}
