/** The kinds of value that options take, each with the message for a bad one. */
import * as z from 'zod';
import { InputError } from '../../core/base/errors.ts';
import { datasetNameMistake, idMistake, normalId } from '../../core/base/ids.ts';
import { suggest } from '../../core/base/words.ts';
import { eventTypes, type EventType } from '../../core/graph/events.ts';
import { parseDuration } from '../../core/time/duration.ts';
import { parseMoment } from '../../core/time/moment.ts';
import { isDag } from '../definition.ts';
import { isHandle, type Handle } from '../handle.ts';
import { parseDueTime } from '../time/read-due-time.ts';
import { readDoc } from './read-doc.ts';
import { expected, isRecord, parsedBy, shown } from './read-options.ts';

export const text = z.string(expected('a string'));
export const flag = z.boolean(expected('true or false'));
export const duration = parsedBy(
  z.string(expected('a duration with its unit, such as "90s" or "5m"')),
  parseDuration,
);
export const timeLimit = duration.refine((ms) => ms > 0, 'A time limit must be longer than 0.');
export const doc = parsedBy(z.string(expected('Markdown, as a string')), readDoc);
export const moment = parsedBy(
  z.union([z.string(), z.date()], expected('a date, such as "2023-09-19"')),
  parseMoment,
);
export const wholeDay = parsedBy(z.string(expected('dates such as "2023-12-25"')), parseMoment).refine(
  (day) => day.wholeDay,
  'Give whole dates, with no time.',
);

export const positive = z.custom<number>(
  (value) => Number.isFinite(value) && Number(value) > 0,
  expected('a number above 0'),
);
export const dueTime = parsedBy(
  z.string(expected('a time such as "19:30", or a duration such as "2h"')),
  parseDueTime,
);
export const factor = z
  .custom<boolean | number>(
    (value) => typeof value === 'boolean' || (Number.isFinite(value) && Number(value) >= 1),
    expected('true, or a factor of at least 1'),
  )
  .transform((value) => (value === true ? 2 : value || 1));
export const name = parsedBy(
  z.custom<string | { id: string }>(
    (value) => typeof value === 'string' || isHandle(value) || isDag(value),
    expected('an id'),
  ),
  (value) => {
    const id = normalId(typeof value === 'string' ? value : value.id);
    const mistake = idMistake(id);
    if (mistake) throw new InputError(mistake);
    return id;
  },
);

/** Reads callbacks as the types that they are for. */
export const callbacks = parsedBy(
  z.custom<Record<string, unknown>>(isRecord, expected("{ 'task.failed': (event) => … }")),
  (given) =>
    Object.entries(given).flatMap(([typed, callback]) => {
      const type = eventTypes.find((known) => known === typed);
      if (!type) throw new InputError(`There is no event "${typed}". ${suggest(typed, eventTypes)}`);
      if (callback === undefined) return [];
      if (typeof callback !== 'function')
        throw new InputError(`The callback for "${type}" must be a function, not ${shown(callback)}.`);
      return [type];
    }),
);

/** Callbacks for only those events that can happen there. */
export function callbacksFor(pattern: RegExp, owner: string): z.ZodType<EventType[]> {
  return parsedBy(callbacks, (types) => {
    const stray = types.find((type) => !pattern.test(type));
    if (stray)
      throw new InputError(
        `"${stray}" is not an event of ${owner}. Give its callback to ${stray.startsWith('worker') ? 'the config' : 'the DAG'}.`,
      );
    return types;
  });
}

/** One item stands for a list of one. */
export function oneOrList<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess((value) => [value].flat(2), z.array(item));
}

export const taskNames = oneOrList(
  z.custom<Handle | string>(
    (value) => typeof value === 'string' || isHandle(value),
    expected("a task's handle or id"),
  ),
);

export function variables(isValue: (value: unknown) => boolean, what: string): z.ZodType {
  const isEntry = ([name, value]: [string, unknown]): boolean =>
    /^[A-Za-z_]\w*$/.test(name) && isValue(value);
  return z.custom((value) => isRecord(value) && Object.entries(value).every(isEntry), `Expected ${what}.`);
}

export const dataset = parsedBy(z.string(expected("a dataset's name")), (typed) => {
  const mistake = datasetNameMistake(normalId(typed));
  if (mistake) throw new InputError(mistake);
  return normalId(typed);
});
