/** What is wrong with the intervals that a wait or a read would pair a DAG's runs with. */
import { itemAt } from '../../core/base/item-at.ts';
import { isSameJson } from '../../core/base/json.ts';
import { limits, pastLimit } from '../../core/base/limits.ts';
import type { Coverage, DagSpec } from '../../core/graph/spec.ts';
import type { Calendar } from '../../core/time/select-intervals.ts';
import { ticksOnceADay } from '../../core/time/ticks.ts';
import { dateOf, eraOf, intervalAt, intervalsFrom, type Interval } from '../../core/time/timeline.ts';
import { coveredIntervals } from '../../core/waits/coverage.ts';

/** Four weeks of daily intervals. */
const SAMPLE = { from: Date.UTC(2024, 0, 1), intervals: 28 };

function calendarOf({ schedule, timezone, datedBy }: DagSpec): Calendar | undefined {
  return schedule && { timeline: [eraOf(schedule, timezone)], datedBy };
}

function sampleOf({ timeline }: Calendar): Interval[] {
  const intervals = intervalsFrom(timeline, intervalAt(timeline, SAMPLE.from));
  return Array.from({ length: SAMPLE.intervals }, () => intervals.next().value);
}

export function coverageMistake(own: DagSpec, coverage: Coverage, other: DagSpec): string | undefined {
  const { window, offset, match } = coverage;
  const [ours, theirs] = [calendarOf(own), calendarOf(other)];
  if (!theirs)
    return (window ?? offset ?? match) === undefined
      ? undefined
      : `${other.id} runs once, so it has no intervals for "window", "offset" or "match" to choose from.`;
  if (window !== undefined) {
    const usual = (itemAt(sampleOf(theirs), SAMPLE.intervals - 1).end - SAMPLE.from) / SAMPLE.intervals;
    const excess = pastLimit(
      Math.round(window / usual),
      limits.intervalsPerRequest,
      `intervals of ${other.id}`,
    );
    if (excess) return `window: ${excess} Shorten it, or sum them up in a DAG between the two.`;
  }
  // An author who gives an offset has worked out which interval is meant.
  if (!ours || match !== undefined || offset !== undefined) return undefined;
  if (isSameJson(ours, theirs)) return undefined;
  const onceADate = [ours, theirs].every(({ timeline }) => ticksOnceADay(itemAt(timeline, 0)));
  const odd = onceADate ? sampleOf(ours).flatMap((interval) => oddPair(interval, ours, theirs) ?? []) : [];
  if (odd.length <= SAMPLE.intervals / 2) return undefined;
  const { date, paired } = itemAt(odd, 1);
  return `By time, the run of ${own.id} for ${date} would take that of ${other.id} for ${paired}. Say which you mean: match: 'date' takes the run of the same date, and match: 'time' keeps this.`;
}

/** The two dates, if time pairs an interval with one of another date, although the other DAG has one of the same. */
function oddPair(
  interval: Interval,
  { datedBy }: Calendar,
  theirs: Calendar,
): { date: string; paired: string } | undefined {
  const date = dateOf(interval, datedBy);
  const datesBy = (match: Coverage['match']): string[] =>
    [...coveredIntervals({ ...interval, datedBy }, { match }, theirs)]
      .reverse()
      .map((one) => dateOf(one, theirs.datedBy));
  const [paired, ...more] = datesBy('time');
  return paired && paired !== date && more.length === 0 && datesBy('date').includes(date)
    ? { date, paired }
    : undefined;
}
