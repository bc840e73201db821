/** Cron as Airflow reads it, on a wall clock that never changes. `ticks.ts` brings in the zone. */
import { InputError } from '../base/errors.ts';
import { itemAt } from '../base/item-at.ts';
import { type DayTest, readDays } from './cron-days.ts';
import { FIELDS, fieldValues } from './cron-fields.ts';
import { DAY, MINUTE } from './duration.ts';

export interface Cron {
  /** Milliseconds from midnight, ascending. */
  times: number[];
  everyHour: boolean;
  firesOn: DayTest;
}

export type Direction = 1 | -1;

/** Weekdays fall on the same dates again after 28 years. */
const CALENDAR_CYCLE = { from: Date.UTC(2000, 0, 1), to: Date.UTC(2028, 0, 1) };

/** Reads five fields, as they are stored. What a person typed goes through `readSchedule` first. */
export function parseCron(text: string): Cron {
  const fields = text.toLowerCase().split(' ');
  if (fields.length !== 5) {
    throw new InputError(
      `cron has five fields (minute, hour, day of the month, month, day of the week), and this has ${fields.length}. For 06:30 on weekdays, write '30 6 * * mon-fri'.`,
    );
  }
  const [minute = '', hour = '', day = '', month = '', weekday = ''] = fields.map((f) =>
    f === '?' ? '*' : f,
  );
  const minutes = fieldValues(minute, FIELDS.minute);
  const hours = fieldValues(hour, FIELDS.hour);
  const months = new Set(fieldValues(month, FIELDS.month));
  const dayMatches = readDays(day, weekday);
  const firesOn: DayTest = (date) => months.has(date.getUTCMonth() + 1) && dayMatches(date);

  for (let midnight = CALENDAR_CYCLE.from; !firesOn(new Date(midnight)); midnight += DAY) {
    if (midnight > CALENDAR_CYCLE.to) throw new InputError('it never fires, as no such date exists.');
  }
  const times = hours.flatMap((h) => minutes.map((m) => (h * 60 + m) * MINUTE));
  return { times, everyHour: hours.length === 24, firesOn };
}

/** The nearest wall time that matches, strictly after `wall` or strictly before it. */
export function matchBeyond(cron: Cron, wall: number, direction: Direction): number {
  for (let midnight = Math.floor(wall / DAY) * DAY; ; midnight += direction * DAY) {
    if (!cron.firesOn(new Date(midnight))) continue;
    const from = wall - midnight;
    const time =
      cron.times[
        direction > 0 ? countWhile(cron.times, (t) => t <= from) : countWhile(cron.times, (t) => t < from) - 1
      ];
    if (time !== undefined) return midnight + time;
  }
}

/** A binary search, as a day may have 1,440 times. */
function countWhile(ascending: readonly number[], holds: (time: number) => boolean): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(itemAt(ascending, middle))) low = middle + 1;
    else high = middle;
  }
  return low;
}
