/** One field of a cron expression. cron-parser reads it, once the forms that only Airflow has are rewritten. */
import type { CronExpression } from 'cron-parser';
import { InputError } from '../base/errors.ts';
import { cronParser } from './cron-parser.cjs';
import { MONTHS } from './moment.ts';

export interface Field {
  key: 'minute' | 'hour' | 'dayOfMonth' | 'month' | 'dayOfWeek';
  name: string;
  min: number;
  max: number;
  names?: string[];
}

export const WEEKDAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');

/** In the order in which they are written. */
export const FIELDS = {
  minute: { key: 'minute', name: 'minute', min: 0, max: 59 },
  hour: { key: 'hour', name: 'hour', min: 0, max: 23 },
  dayOfMonth: { key: 'dayOfMonth', name: 'day of the month', min: 1, max: 31 },
  month: { key: 'month', name: 'month', min: 1, max: 12, names: MONTHS },
  dayOfWeek: { key: 'dayOfWeek', name: 'day of the week', min: 0, max: 6, names: WEEKDAYS },
} satisfies Record<Field['key'], Field>;

/** An expression that fires at midnight, UTC, but for one field. */
export function expressionWith({ key }: Field, text: string): CronExpression {
  const fields = { minute: '0', hour: '0', dayOfMonth: '*', month: '*', dayOfWeek: '*', [key]: text };
  // Without a date it would read the clock, and ask for the machine's zone, which is slow.
  return cronParser().parse(Object.values(fields).join(' '), { tz: 'UTC', currentDate: 0 });
}

/** The values of a list of ranges, ascending. */
export function fieldValues(list: string, field: Field): number[] {
  const values = list
    .split(',')
    .flatMap((part) => rewritten(part, field))
    .flatMap((part) => expressionWith(field, part).fields[field.key].values.map(Number));
  // Sunday is both 0 and 7.
  return [...new Set(values.map((value) => (value > field.max ? field.min : value)))].sort((a, b) => a - b);
}

/** A range as cron-parser takes it: with a last value, and in two parts if it wraps around, as `22-2` does. */
function rewritten(part: string, field: Field): string[] {
  const [, from, to, typedStep] = /^(\*|\w+)(?:-(\w+))?(?:\/(\d+))?$/.exec(part) ?? [];
  if (from === undefined || Number(typedStep) === 0 || (from === '*' && to !== undefined)) {
    throw new InputError(`cannot read "${part}" as the ${field.name}. Write it like 5, 1,3, 1-5, * or */2.`);
  }
  if (from === '*') return [part];
  const first = fieldValue(from, field);
  if (to === undefined && typedStep === undefined) return [String(first)];
  const wholeWeek = field.key === 'dayOfWeek' && first === 0 && to === '7' && from !== '7';
  const last = to === undefined || wholeWeek ? field.max : fieldValue(to, field);
  if (first === last) {
    throw new InputError(
      `"${part}" spans every ${field.name} in Airflow and one in cron. Write "*${typedStep ? `/${typedStep}` : ''}" or "${from}".`,
    );
  }
  const step = Number(typedStep ?? 1);
  if (first < last) return [`${first}-${last}/${step}`];
  // A step does not carry evenly over a wrap: it resumes where Airflow's does, so a migrated DAG keeps its ticks.
  const skip = step - ((field.max - first) % step);
  const resumed = field.min + (skip > 1 ? skip : 0);
  return [`${first}-${field.max}/${step}`, ...(resumed <= last ? [`${resumed}-${last}/${step}`] : [])];
}

/** A number, or a name of three letters or more. */
export function fieldValue(word: string, field: Field): number {
  const named = field.names?.findIndex((name) => word.length >= 3 && name.startsWith(word)) ?? -1;
  if (named >= 0) return named + field.min;
  const max = field.key === 'dayOfWeek' ? 7 : field.max;
  const value = /^\d+$/.test(word) ? Number(word) : NaN;
  if (value >= field.min && value <= max) return value > field.max ? field.min : value;
  throw new InputError(`the ${field.name} must be from ${field.min} to ${max}, and is "${word}".`);
}
