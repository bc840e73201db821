/** How many workers there should be, and which to take back, drain or launch. */
import { backgroundShare } from '../background-share.ts';
import { formatDuration } from '../time/duration.ts';
import { countOf } from '../words.ts';
import { observe, type Observations } from './observe.ts';
import { type Load, type Member, noLoad, patience, type Roster, sumOf, takesWork } from './roster.ts';

export interface Terms {
  min: number;
  /** `max`, and what is lent to backfills. */
  ceiling: number;
  /** Room beyond the ceiling, for old workers alone. */
  surge: number;
  slots: number;
  backfillShare: number;
  spot: boolean;
  /** Of the deployed code. */
  version: string;
  /** Unique to this call of the scaler. */
  scaler: string;
}

export interface Situation extends Observations, Terms {
  backlog: Load;
  /** Work that the caller has just sent. A queue's count can lag by a minute. */
  arrived: Load;
}

/** One decision of the scaler. Nothing is acted on until the roster that it returns is stored. */
export function decide(before: Roster, situation: Situation): Roster {
  const roster = structuredClone(before);
  observe(roster, situation, situation.version);
  retireOutdated(roster, situation);
  const { backlog, arrived } = situation;
  // What has arrived may have been taken since, unless there is nobody to take it.
  const queued = arrived.all > backlog.all && !roster.members.some(takesWork) ? arrived : backlog;
  takeBack(roster, situation, queued);
  drain(roster, situation, queued.all + arrived.all === 0);
  grow(roster, situation, queued);
  return roster;
}

function busyOf({ id }: Member, { heartbeats }: Situation): Load {
  return heartbeats.get(id)?.busy ?? noLoad;
}

function leastBusyFirst(members: readonly Member[], situation: Situation): Member[] {
  return members.toSorted((a, b) => busyOf(a, situation).all - busyOf(b, situation).all);
}

/** The workers that it takes to run at once all that is queued and all that the takers run. */
function wanted({ members }: Roster, situation: Situation, queued: Load): number {
  const { min, ceiling, slots, backfillShare } = situation;
  const running = members.filter(takesWork).map((member) => busyOf(member, situation));
  const { all, background } = sumOf([queued, ...running]);
  const backgroundSlots = Math.max(backgroundShare(slots, backfillShare), 1);
  return Math.min(Math.max(Math.ceil(all / slots), Math.ceil(background / backgroundSlots), min), ceiling);
}

function shortfall(roster: Roster, situation: Situation, queued: Load): number {
  return wanted(roster, situation, queued) - roster.members.filter(takesWork).length;
}

function reorder(
  roster: Roster,
  members: readonly Member[],
  order: Member['order'],
  why: string,
  at: number,
): void {
  if (members.length === 0) return;
  for (const member of members) member.order = order;
  const verb = order === 'work' ? 'Took back' : 'Began to drain';
  roster.lastChange = { at, reason: `${verb} ${countOf(members.length, 'worker')}. ${why}` };
}

function retireOutdated(roster: Roster, { version, now }: Situation): void {
  const outdated = roster.members.filter((member) => member.version !== version && member.order !== 'retire');
  reorder(roster, outdated, 'retire', 'A deploy has changed the code.', now);
}

function takeBack(roster: Roster, situation: Situation, queued: Load): void {
  const draining = roster.members.filter(
    ({ stage, order, version }) => stage !== 'stopping' && order !== 'work' && version === situation.version,
  );
  const taken: Member[] = [];
  for (const member of leastBusyFirst(draining, situation)) {
    if (shortfall(roster, situation, queued) <= 0) break;
    member.order = 'work';
    taken.push(member);
  }
  reorder(roster, taken, 'work', whyMore(situation, queued), situation.now);
}

function drain(roster: Roster, situation: Situation, isQueueEmpty: boolean): void {
  const { ceiling, now } = situation;
  const beyond = (kept: number, members: Member[]): Member[] =>
    leastBusyFirst(members, situation).slice(0, Math.max(members.length - kept, 0));
  const excess = beyond(ceiling, roster.members.filter(takesWork));
  reorder(roster, excess, 'drain', `The pool may now have only ${ceiling}.`, now);
  if (!isQueueEmpty) return;
  // One that is still starting cannot stand in for one that runs, and has yet to look for work.
  const running = roster.members.filter((member) => takesWork(member) && member.stage === 'running');
  reorder(roster, beyond(wanted(roster, situation, noLoad), running), 'drain', 'The queue is empty.', now);
}

function grow(roster: Roster, situation: Situation, queued: Load): void {
  const { now, ceiling, surge, version, scaler } = situation;
  const { members } = roster;
  const missing = shortfall(roster, situation, queued);
  const starting = members.filter((member) => takesWork(member) && member.stage === 'starting');
  if (missing <= 0 && starting.length === 0) roster.failure = undefined;
  alertIfLasting(roster, now);
  if (now < (roster.failure?.retryAt ?? now)) return;

  const launch = { by: scaler, at: now };
  for (const member of starting)
    if (member.launch && now - member.launch.at > patience.launch) member.launch = launch;
  const current = members.filter((member) => member.version === version).length;
  const count = Math.min(missing, ceiling - current, ceiling + surge - members.length);
  const spot = situation.spot && now >= (roster.noSpotUntil ?? now);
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
  if (count > 0) roster.grewFor = whyMore(situation, queued);
}

function whyMore({ min }: Situation, queued: Load): string {
  return queued.all > 0
    ? `The queue held ${countOf(queued.all, 'task')}.`
    : `The pool keeps at least ${min}.`;
}

function alertIfLasting({ failure, notices }: Roster, now: number): void {
  if (!failure || failure.alerted || now - failure.since < patience.failure) return;
  failure.alerted = true;
  const reason = `Workers have failed to launch for ${formatDuration(patience.failure)}. ${failure.reason}`;
  notices.push({ type: 'worker.launch_failed', key: String(failure.since), at: now, reason });
}
