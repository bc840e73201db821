/** Cron as Airflow reads it, on a wall clock that never changes. `ticks.ts` brings in the zone. */
import { InputError } from '../input-error.ts';
import { clip, suggest, tidy } from '../words.ts';
import { DAY, MINUTE } from './duration.ts';
import { MONTHS } from './moment.ts';

export interface Cron {
  /** The five fields, in one spelling. */
  text: string;
  /** Milliseconds from midnight, ascending. */
  times: number[];
  everyHour: boolean;
  firesOn: DayTest;
}

export type Direction = 1 | -1;
type DayTest = (day: Date) => boolean;

interface Field {
  name: string;
  min: number;
  max: number;
  names?: string[];
}

const WEEKDAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const MINUTE_FIELD: Field = { name: 'minute', min: 0, max: 59 };
const HOUR_FIELD: Field = { name: 'hour', min: 0, max: 23 };
const DAY_FIELD: Field = { name: 'day of the month', min: 1, max: 31 };
const MONTH_FIELD: Field = { name: 'month', min: 1, max: 12, names: MONTHS };
const WEEKDAY_FIELD: Field = { name: 'day of the week', min: 0, max: 6, names: WEEKDAYS };

const PRESETS = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@quarterly', '0 0 1 */3 *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
]);

/** Weekdays fall on the same dates again after 28 years. */
const CALENDAR_CYCLE = { from: Date.UTC(2000, 0, 1), to: Date.UTC(2028, 0, 1) };

export function parseCron(typed: string): Cron {
  const text = tidy(typed)
    .toLowerCase()
    .replace(/ ?([,/-]) ?/g, '$1');
  try {
    return readFields(PRESETS.get(text) ?? text);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`"${clip(tidy(typed), 100)}" is not a schedule: ${error.message}`);
  }
}

function readFields(text: string): Cron {
  if (text === '@once') throw new InputError('leave `schedule` out, and the DAG runs when asked.');
  const fields = text.split(' ');
  if (/^@?[a-z]+$/.test(text)) throw new InputError(`no such preset. ${suggest(text, [...PRESETS.keys()])}`);
  if (fields.length !== 5) {
    throw new InputError(
      `cron has five fields (minute, hour, day of the month, month, day of the week), and this has ${fields.length}.`,
    );
  }
  const [minute = '', hour = '', day = '', month = '', weekday = ''] = fields.map((f) =>
    f === '?' ? '*' : f,
  );
  const minutes = valuesOf(minute, MINUTE_FIELD);
  const hours = valuesOf(hour, HOUR_FIELD);
  const months = new Set(valuesOf(month, MONTH_FIELD));
  const dayMatches = readDays(day, weekday);
  const firesOn: DayTest = (date) => months.has(date.getUTCMonth() + 1) && dayMatches(date);

  for (let midnight = CALENDAR_CYCLE.from; !firesOn(new Date(midnight)); midnight += DAY) {
    if (midnight > CALENDAR_CYCLE.to) throw new InputError('it never fires, as no such date exists.');
  }
  const times = hours.flatMap((h) => minutes.map((m) => (h * 60 + m) * MINUTE));
  return { text, times, everyHour: hours.length === 24, firesOn };
}

/** When both day fields are restricted, a day that matches either one fires. */
function readDays(day: string, weekday: string): DayTest {
  const byDay = day.split(',').map(readDay);
  const byWeekday = weekday.split(',').map(readWeekday);
  const counted = weekday.split(',').filter((part) => /#|^l|l$/.test(part)).length;
  const mixed =
    counted > 0 ? day !== '*' || counted < byWeekday.length : day.includes('w') && weekday !== '*';
  if (mixed) {
    throw new InputError(
      'beside "W", "#" or a last weekday, Airflow ignores other days and cron does not. Give only one kind of day.',
    );
  }
  const open = (text: string, field: Field, other: string): boolean =>
    text === '*' ||
    (other.includes('*') && !/[l#]|\dw/.test(text) && valuesOf(text, field).length > field.max - field.min);
  const tests = open(day, DAY_FIELD, weekday)
    ? byWeekday
    : open(weekday, WEEKDAY_FIELD, day)
      ? byDay
      : [...byDay, ...byWeekday];
  return (date) => tests.some((test) => test(date));
}

function lastDayOf(date: Date): number {
  return new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1, 0)).getUTCDate();
}

function readDay(part: string): DayTest {
  if (part === 'l') return (date) => date.getUTCDate() === lastDayOf(date);
  const near = /^(\d+)w$/.exec(part)?.[1];
  if (near !== undefined) {
    const wanted = valueOf(near, DAY_FIELD);
    return (date) => date.getUTCDate() === workdayNearest(wanted, date);
  }
  const days = new Set(valuesOf(part.replace(/-l(?=\/|$)/, '-31'), DAY_FIELD));
  return (date) => days.has(date.getUTCDate());
}

/** The Monday to Friday that is nearest to a day, without leaving the month. */
function workdayNearest(wanted: number, month: Date): number {
  const last = lastDayOf(month);
  const day = Math.min(wanted, last);
  const weekday = new Date(Date.UTC(month.getUTCFullYear(), month.getUTCMonth(), day)).getUTCDay();
  if (weekday === 6) return day === 1 ? 3 : day - 1;
  if (weekday === 0) return day === last ? day - 2 : day + 1;
  return day;
}

function readWeekday(part: string): DayTest {
  const last = /^l(\d)$|^(\d|[a-z]{3})l$/.exec(part);
  const nth = /^(.+)#([1-5])$/.exec(part);
  const weekdays = new Set(valuesOf(last?.[1] ?? last?.[2] ?? nth?.[1] ?? part, WEEKDAY_FIELD));
  return (date) =>
    weekdays.has(date.getUTCDay()) &&
    (!last || date.getUTCDate() + 7 > lastDayOf(date)) &&
    (!nth || Math.ceil(date.getUTCDate() / 7) === Number(nth[2]));
}

/** The values of a list of ranges, ascending. A range such as `22-2` or `fri-mon` wraps around. */
function valuesOf(list: string, field: Field): number[] {
  const values = new Set<number>();
  for (const part of list.split(',')) {
    const [, from, to, step] = /^(\*|\w+)(?:-(\w+))?(?:\/(\d+))?$/.exec(part) ?? [];
    if (from === undefined || Number(step) === 0 || (from === '*' && to !== undefined)) {
      throw new InputError(`cannot read "${part}" as the ${field.name}.`);
    }
    const first = from === '*' ? field.min : valueOf(from, field);
    const isRange = to !== undefined || step !== undefined || from === '*';
    const wholeWeek = field === WEEKDAY_FIELD && first === 0 && to === '7' && from !== '7';
    const last = !isRange ? first : to === undefined || wholeWeek ? field.max : valueOf(to, field);
    if (isRange && first === last) {
      throw new InputError(
        `"${part}" spans every ${field.name} in Airflow and one in cron. Write "*${step ? `/${step}` : ''}" or "${from}".`,
      );
    }
    for (const value of rangeOf(first, last, Number(step ?? 1), field)) values.add(value);
  }
  return [...values].sort((a, b) => a - b);
}

/** A step does not carry evenly over a wrap: it resumes where Airflow's does, so a migrated DAG keeps its ticks. */
function rangeOf(first: number, last: number, step: number, field: Field): number[] {
  const upTo = (from: number, to: number): number[] =>
    Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, at) => from + at * step);
  if (first <= last) return upTo(first, last);
  const skip = step - ((field.max - first) % step);
  return [...upTo(first, field.max), ...upTo(field.min + (skip > 1 ? skip : 0), last)];
}

function valueOf(word: string, field: Field): number {
  const named = field.names?.findIndex((name) => word.length >= 3 && name.startsWith(word)) ?? -1;
  if (named >= 0) return named + field.min;
  // Sunday is both 0 and 7.
  const max = field === WEEKDAY_FIELD ? 7 : field.max;
  const value = /^\d+$/.test(word) ? Number(word) : NaN;
  if (value >= field.min && value <= max) return value > field.max ? field.min : value;
  throw new InputError(`the ${field.name} must be from ${field.min} to ${max}, and is "${word}".`);
}

/** The nearest wall time that matches, strictly after `wall` or strictly before it. */
export function matchBeyond(cron: Cron, wall: number, direction: Direction): number {
  for (let midnight = Math.floor(wall / DAY) * DAY; ; midnight += direction * DAY) {
    if (!cron.firesOn(new Date(midnight))) continue;
    const from = wall - midnight;
    const time = direction > 0 ? cron.times.find((t) => t > from) : cron.times.findLast((t) => t < from);
    if (time !== undefined) return midnight + time;
  }
}
