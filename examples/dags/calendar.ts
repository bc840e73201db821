/** The days that the lake covers. The calendar is kept apart from the data, so a lost day cannot pass for a holiday. */
import { CLOSURES, FIRST_YEAR } from './closures.ts';

export const CALENDAR_START = `${FIRST_YEAR}-01-01`;
/** The schedule begins here, and so does the lake, unless a backfill names an earlier `firstDay` in its conf. */
export const FIRST_DAY = '2020-02-03';
/** The source ends here. */
export const LAST_DAY = '2020-04-17';

/** The last `count` trading days up to a date, oldest first. There are fewer at the start of the lake. */
export function tradingDaysUpTo(date: string, count: number, firstDay = FIRST_DAY): string[] {
  const days: string[] = [];
  for (const day = new Date(date); days.length < count; day.setUTCDate(day.getUTCDate() - 1)) {
    const text = day.toISOString().slice(0, 10);
    if (text < firstDay) break;
    const isWeekend = [0, 6].includes(day.getUTCDay());
    if (!isWeekend && !CLOSURES.includes(text)) days.unshift(text);
  }
  return days;
}
