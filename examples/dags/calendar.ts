/** The days that the lake covers. The calendar is kept apart from the data, so a lost day cannot pass for a holiday. */

export const FIRST_DAY = '2020-02-03';
/** The source ends here. */
export const LAST_DAY = '2020-04-17';
/** Weekdays on which the New York Stock Exchange was closed: Washington's Birthday and Good Friday. */
export const HOLIDAYS = ['2020-02-17', '2020-04-10'];

/** The last `count` trading days up to a date, oldest first. There are fewer at the start of the lake. */
export function tradingDaysUpTo(date: string, count: number): string[] {
  const days: string[] = [];
  for (const day = new Date(date); days.length < count; day.setUTCDate(day.getUTCDate() - 1)) {
    const text = day.toISOString().slice(0, 10);
    if (text < FIRST_DAY) break;
    const isWeekend = [0, 6].includes(day.getUTCDay());
    if (!isWeekend && !HOLIDAYS.includes(text)) days.unshift(text);
  }
  return days;
}
