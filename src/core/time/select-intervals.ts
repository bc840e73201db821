/** From the dates that a person typed to the intervals that they name. */
import { InputError } from '../base/errors.ts';
import { limits } from '../base/limits.ts';
import { listOf, withCommas } from '../base/words.ts';
import { type Moment, spanOf } from './moment.ts';
import { describeInterval, intervalName } from './names.ts';
import {
  type DatedBy,
  firstFrom,
  type Interval,
  intervalBefore,
  intervalsFrom,
  type Timeline,
} from './timeline.ts';
import { localTime } from './zone.ts';

export interface Calendar {
  timeline: Timeline;
  datedBy: DatedBy;
  /** Of several intervals on one date, the date alone names the one that is dated at its midnight. */
  hasLogicalDates?: boolean;
}

/** Every interval whose boundary lies between two moments, each read in the zone then in force. */
function* between({ timeline, datedBy }: Calendar, from: Moment, to: Moment): Generator<Interval> {
  const first = Math.min(...timeline.map(({ zone }) => spanOf(from, zone).first));
  const last = Math.max(...timeline.map(({ zone }) => spanOf(to, zone).last));
  if (first > last) throw new InputError(`The range is reversed: ${from.text} is after ${to.text}.`);
  let found = 0;
  for (const interval of intervalsFrom(timeline, firstFrom(timeline, first, datedBy))) {
    const boundary = interval[datedBy];
    if (boundary > last) break;
    if (boundary < spanOf(from, interval.zone).first || boundary > spanOf(to, interval.zone).last) continue;
    if (++found > limits.intervalsPerRequest) {
      const limit = withCommas(limits.intervalsPerRequest);
      throw new InputError(`The range holds more than the limit of ${limit} intervals. Split it.`);
    }
    yield interval;
  }
}

function offerNearest({ timeline, datedBy }: Calendar, moment: Moment): string {
  const after = firstFrom(timeline, spanOf(moment, timeline.at(-1)?.zone ?? 'UTC').first, datedBy);
  const [earlier, later] = [intervalBefore(timeline, after), after].map((interval) =>
    describeInterval(interval, intervalName(interval, datedBy)),
  );
  return `Intervals are dated by their ${datedBy}. The nearest are ${earlier} and ${later}.`;
}

export function* selectRange(calendar: Calendar, from: Moment, to: Moment): Generator<Interval> {
  const [first] = between(calendar, from, to);
  if (!first)
    throw new InputError(
      `No interval is dated from ${from.text} to ${to.text}. ${offerNearest(calendar, from)}`,
    );
  yield* between(calendar, from, to);
}

export function selectOne(calendar: Calendar, moment: Moment): Interval {
  const found = [...between(calendar, moment, moment)].filter((interval) => {
    const { first, last } = spanOf(moment, interval.zone);
    return moment.wholeDay || [first, last].includes(interval[calendar.datedBy]);
  });
  const [only] = found;
  if (!only) throw new InputError(`No interval is dated ${moment.text}. ${offerNearest(calendar, moment)}`);
  const isAtMidnight = only[calendar.datedBy] === spanOf(moment, only.zone).first && moment.wholeDay;
  if (found.length === 1 || (calendar.hasLogicalDates && isAtMidnight)) return only;
  const times = found.map((interval) => `"${localTime(interval.zone, interval[calendar.datedBy])}"`);
  throw new InputError(`${moment.text} names ${found.length} intervals. Choose one: ${listOf(times, 4)}.`);
}
