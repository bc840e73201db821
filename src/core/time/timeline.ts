/** A DAG's schedules, past and present, as one sequence of intervals that tile time (G1). */
import { itemAt } from '../base/item-at.ts';
import { isSameJson } from '../base/json.ts';
import { tickBeyond, ticksOnceADay, type Rhythm } from './ticks.ts';
import { isoOf, localDate } from './zone.ts';

/** A schedule, in force until the next era. The first era has no `from`: it reaches back for ever. */
export type Era = Rhythm & {
  zone: string;
  from?: number;
  /** The rest of its first interval, where an ordinary one would share its date with a neighbour. */
  seam?: Pick<Interval, 'end' | 'zone'>;
};

export type Timeline = readonly Era[];

/** Half-open: `start` is in it and `end` is not. */
export interface Interval {
  start: number;
  end: number;
  zone: string;
}

export type DatedBy = 'start' | 'end';

/** A schedule's era, which keeps nothing of it but when it ticks. */
export function eraOf(rhythm: Rhythm, zone: string): Era {
  return 'cron' in rhythm
    ? { cron: rhythm.cron, zone }
    : { every: rhythm.every, anchor: rhythm.anchor, zone };
}

/** The interval that holds an instant. */
export function intervalAt(timeline: Timeline, instant: number): Interval {
  const era = timeline.findLast(({ from = -Infinity }) => from <= instant) ?? itemAt(timeline, 0);
  if (era.seam && era.from !== undefined && instant < era.seam.end) return { start: era.from, ...era.seam };
  return {
    start: Math.max(tickBeyond(era, era.zone, instant + 1, -1), era.from ?? -Infinity),
    end: tickBeyond(era, era.zone, instant, 1),
    zone: era.zone,
  };
}

export function intervalBefore(timeline: Timeline, interval: Interval): Interval {
  return intervalAt(timeline, interval.start - 1);
}

/** The last interval that has ended by an instant. */
export function latestComplete(timeline: Timeline, now: number): Interval {
  return intervalBefore(timeline, intervalAt(timeline, now));
}

/** The first interval whose start, or whose end, is at or after an instant. */
export function firstFrom(timeline: Timeline, instant: number, boundary: DatedBy): Interval {
  const around = intervalAt(timeline, instant - 1);
  return boundary === 'end' ? around : intervalAt(timeline, around.end);
}

export function* intervalsFrom(timeline: Timeline, first: Interval): Generator<Interval, never> {
  for (let interval = first; ; interval = intervalAt(timeline, interval.end)) yield interval;
}

/** The timeline after an edit. Intervals that have ended by `at` stay as they were. */
export function withSchedule(timeline: Timeline, wanted: Era, at: number, datedBy: DatedBy): Timeline {
  const from = intervalAt(timeline, at).start;
  const isWanted = (era: Era | undefined): boolean =>
    era !== undefined && isSameJson(eraOf(era, era.zone), eraOf(wanted, wanted.zone));
  if (isWanted(timeline.at(-1))) return timeline;
  const kept = timeline.filter((era) => era.from === undefined || era.from < from);
  return isWanted(kept.at(-1)) ? kept : withSeam(kept, { ...wanted, from }, datedBy);
}

/**
 * Tasks publish by date. So where both schedules have at most one interval a date, the piece between them must not
 * share a neighbour's. It is joined to the next interval, or dated in the old zone, or both.
 */
function withSeam(kept: Timeline, era: Era & { from: number }, datedBy: DatedBy): Timeline {
  const plain = [...kept, era];
  const old = itemAt(kept, kept.length - 1);
  if (!ticksOnceADay(old) || !ticksOnceADay(era)) return plain;
  const piece = intervalAt(plain, era.from);
  const before = intervalBefore(plain, piece);
  const hasOwnDate = (seam: Interval): boolean =>
    dateOf(before, datedBy) < dateOf(seam, datedBy) &&
    dateOf(seam, datedBy) < dateOf(intervalAt(plain, seam.end), datedBy);
  if (hasOwnDate(piece)) return plain;
  const second = intervalAt(plain, piece.end);
  const seam = [piece, second, intervalAt(plain, second.end)]
    .flatMap(({ end }) => [era.zone, before.zone].map((zone) => ({ end, zone })))
    .find((one) => hasOwnDate({ start: era.from, ...one }));
  return seam ? [...kept, { ...era, seam }] : plain;
}

export function dateOf(interval: Interval, datedBy: DatedBy): string {
  return localDate(interval.zone, interval[datedBy]);
}

/** The id of the run whose interval starts at an instant: `20230919T2130Z`. Keys sort by time. */
export function keyAt(start: number): string {
  const at = new Date(start);
  const date = (at.getUTCFullYear() * 100 + at.getUTCMonth() + 1) * 100 + at.getUTCDate();
  const time = at.getUTCHours() * 100 + at.getUTCMinutes();
  return `${String(date).padStart(8, '0')}T${String(time).padStart(4, '0')}Z`;
}

export function isIntervalKey(id: string): boolean {
  return /^\d{8}T\d{4}Z$/.test(id);
}

/** An id that begins with its time, as those of backfills and of runs with no interval do. */
export function timedId(now: number, own: string): string {
  return `${isoOf(now).slice(0, 19).replace(/[-:]/g, '')}Z-${own}`;
}
