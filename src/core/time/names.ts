/** How a run is named to people, everywhere. `--date` takes the name of an interval, and `--id` that of any other run. */
import { DAY } from './duration.ts';
import { parseMoment } from './moment.ts';
import { dateOf, intervalAt, isIntervalKey, type DatedBy, type Interval, type Timeline } from './timeline.ts';
import { localTime, offsetAt } from './zone.ts';

/** An interval of whole days goes by its date, and any other by its local time too: `2023-09-19 17:00+09:00`. */
export function intervalName(interval: Interval, datedBy: DatedBy): string {
  const { start, end, zone } = interval;
  const onWall = end + offsetAt(zone, end) - start - offsetAt(zone, start);
  const isWholeDays = (end - start) % DAY === 0 || (onWall > 0 && onWall % DAY === 0);
  return isWholeDays ? dateOf(interval, datedBy) : localTime(zone, interval[datedBy]);
}

export function runName(
  { id, interval }: { id: string; interval?: Interval },
  { datedBy }: { datedBy: DatedBy },
): string {
  return interval ? intervalName(interval, datedBy) : id;
}

/** For a run of which only the id is at hand. */
export function runNameOn(timeline: Timeline, id: string, spec: { datedBy: DatedBy }): string {
  const isInterval = isIntervalKey(id) && timeline.length > 0;
  return runName({ id, interval: isInterval ? intervalAt(timeline, parseMoment(id).wall) : undefined }, spec);
}

/** `2023-09-19 (2023-09-19 00:00Z to 2023-09-20 00:00Z)` */
export function describeInterval({ start, end, zone }: Interval, name: string): string {
  return `${name} (${localTime(zone, start)} to ${localTime(zone, end)})`;
}
