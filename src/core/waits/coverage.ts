/** Which intervals of another DAG, and which dates of an external dataset, one run needs. */
import type { Coverage, DagSpec } from '../graph/spec.ts';
import type { Run } from '../run/run.ts';
import { DAY, HOUR } from '../time/duration.ts';
import type { Calendar } from '../time/select-intervals.ts';
import { followsWallClock } from '../time/ticks.ts';
import {
  dateOf,
  firstFrom,
  intervalBefore,
  intervalsFrom,
  latestComplete,
  type DatedBy,
  type Interval,
  type Timeline,
} from '../time/timeline.ts';
import { instantOf, isoOf, localDate, offsetAt } from '../time/zone.ts';

/** All that matters here of a run. With no interval, it counts as the instant at which it was made. */
export interface RunTime extends Interval {
  datedBy: DatedBy;
}

/** Both are included. */
export interface Dates {
  first: string;
  last: string;
}

/** A day on which the clocks go forward. */
const SHORTEST_DAY = 23 * HOUR;

export function timeOfRun(
  { interval, createdAt }: Pick<Run, 'interval' | 'createdAt'>,
  { timezone, datedBy }: DagSpec,
): RunTime {
  return { ...(interval ?? { start: createdAt, end: createdAt, zone: timezone }), datedBy };
}

/** Whole days follow the wall clock, so that a week holds seven daily intervals when the clocks change too. */
function shifted(instant: number, by: number, zone: string): number {
  if (by === 0 || !followsWallClock(by)) return instant + by;
  return instantOf(zone, instant + offsetAt(zone, instant) + by, 'first');
}

/** The run's own interval or its window, moved by the offset. */
function coveredSpan(
  { start, end, zone }: Interval,
  { window, offset = 0 }: Coverage,
): { start: number; end: number } {
  const last = shifted(end, offset, zone);
  return {
    start: window === undefined ? shifted(start, offset, zone) : shifted(last, -window, zone),
    end: last,
  };
}

export function dayAfter(date: string, days = 1): string {
  return isoOf(Date.parse(date) + days * DAY).slice(0, 10);
}

/** A run of a day or more stands for whole dates, counted from its own. A shorter one has each date that it touches. */
export function coveredDates(own: RunTime, coverage: Coverage): Dates {
  const { zone, datedBy } = own;
  const { start, end } = coveredSpan(own, coverage);
  const date = localDate(zone, shifted(own[datedBy], coverage.offset ?? 0, zone));
  const [from, to] = [localDate(zone, start), localDate(zone, end)];
  const dates =
    coverage.match === 'time' || own.end - own.start < SHORTEST_DAY
      ? { first: from, last: localDate(zone, Math.max(end - 1, start)) }
      : datedBy === 'start'
        ? { first: from, last: dayAfter(to, -1) }
        : { first: dayAfter(from), last: to };
  const last = dates.last < date ? date : dates.last;
  return { first: dates.first < last ? dates.first : last, last };
}

/** Newest first, and each made only when it is asked for. If none lies in the span, or on the dates, it is the latest earlier one. */
export function* coveredIntervals(own: RunTime, coverage: Coverage, other: Calendar): Generator<Interval> {
  const { timeline, datedBy } = other;
  if (coverage.match === 'instant') {
    const instant = instantFor(own, coverage);
    yield* [firstFrom(timeline, instant, datedBy)].filter((interval) => interval[datedBy] === instant);
  } else if (coverage.match === 'date') {
    const { first, last } = coveredDates(own, coverage);
    yield* backFrom(timeline, lastDated(last, other), (interval) => dateOf(interval, datedBy) >= first);
  } else {
    const { start, end } = coveredSpan(own, coverage);
    yield* backFrom(timeline, latestComplete(timeline, end), (interval) => interval.end > start);
  }
}

function* backFrom(
  timeline: Timeline,
  newest: Interval,
  goesOn: (earlier: Interval) => boolean,
): Generator<Interval> {
  let interval = newest;
  do yield interval;
  while (goesOn((interval = intervalBefore(timeline, interval))));
}

function instantFor(own: RunTime, { offset = 0 }: Coverage): number {
  return own[own.datedBy] + offset;
}

/** The last interval whose date is not after this one. */
function lastDated(date: string, { timeline, datedBy }: Calendar): Interval {
  const midnight = Math.min(...timeline.map(({ zone }) => instantOf(zone, Date.parse(date) + DAY, 'first')));
  const intervals = intervalsFrom(timeline, firstFrom(timeline, midnight, datedBy));
  for (;;) {
    const interval = intervals.next().value;
    if (dateOf(interval, datedBy) > date) return intervalBefore(timeline, interval);
  }
}

export function* eachDate({ first, last }: Dates): Generator<string> {
  for (let date = first; date <= last; date = dayAfter(date)) yield date;
}

/** Whether `coveredIntervals` would list an interval, which `next` follows. */
export function covers(
  own: RunTime,
  coverage: Coverage,
  datedBy: DatedBy,
  interval: Interval,
  next: Interval,
): boolean {
  if (coverage.match === 'instant') return interval[datedBy] === instantFor(own, coverage);
  if (coverage.match === 'date') {
    const [{ first, last }, date] = [coveredDates(own, coverage), dateOf(interval, datedBy)];
    return date <= last && (date >= first || dateOf(next, datedBy) > last);
  }
  const { start, end } = coveredSpan(own, coverage);
  return interval.end <= end && (interval.end > start || next.end > end);
}

/** How far a covered interval can lie from where plain sums put it, given dates in two zones and changes of the clocks. */
export function slackOf({ window, offset, match }: Coverage): number {
  return match === 'date' ? 2 * DAY : (window ?? offset) === undefined ? 0 : HOUR;
}
