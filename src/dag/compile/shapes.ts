/** The options that users may write. `options.ts` has their types and their meaning. */
import { z } from 'zod';
import { limits } from '../../core/limits.ts';
import { parseCron } from '../../core/time/cron.ts';
import { parseDuration } from '../../core/time/duration.ts';
import { parseMoment } from '../../core/time/moment.ts';
import { parseZone } from '../../core/time/zone.ts';
import { isHandle, type Handle } from '../handle.ts';
import type { DagOptions, ShellOptions, TaskDefaults, TaskOptions } from '../options.ts';
import { expected, isRecord, oneOf, parsedBy, wholeNumber } from './read-options.ts';

type ShapeOf<Options> = Record<keyof Options, z.ZodType>;

export const text = z.string(expected('a string'));
const flag = z.boolean(expected('true or false'));
const duration = parsedBy(
  z.string(expected('a duration with its unit, such as "90s" or "5m"')),
  parseDuration,
);
const timeLimit = duration.refine((ms) => ms > 0, 'A time limit must be longer than 0.');
const moment = parsedBy(
  z.union([z.string(), z.date()], expected('a date, such as "2023-09-19"')),
  parseMoment,
);
const wholeDay = parsedBy(z.string(expected('dates such as "2023-12-25"')), parseMoment).refine(
  (day) => day.wholeDay,
  'Give whole dates, with no time.',
);

/** One item stands for a list of one. */
export function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess((value) => [value].flat(2), z.array(item));
}

export const taskNames = listOf(
  z.custom<Handle | string>(
    (value) => typeof value === 'string' || isHandle(value),
    expected("a task's handle or id"),
  ),
);

function variables(isValue: (value: unknown) => boolean, what: string): z.ZodType {
  const isEntry = ([name, value]: [string, unknown]): boolean =>
    /^[A-Za-z_]\w*$/.test(name) && isValue(value);
  return z.custom((value) => isRecord(value) && Object.entries(value).every(isEntry), `Expected ${what}.`);
}

export const defaultsShape = {
  rule: z.unknown(),
  shadow: flag,
  allowFailure: flag,
  dependsOnPast: flag,
  retries: wholeNumber(0, limits.retries),
  retryDelay: duration,
  retryBackoff: z
    .custom<boolean | number>(
      (value) => typeof value === 'boolean' || (Number.isFinite(value) && Number(value) >= 1),
      expected('true, or a factor of at least 1'),
    )
    .transform((value) => (value === true ? 2 : value || 1)),
  maxRetryDelay: duration,
  timeout: timeLimit,
  priority: z.number(expected('a number')),
} satisfies ShapeOf<TaskDefaults>;

export const taskShape = {
  ...defaultsShape,
  after: taskNames,
  verify: z.custom((value) => typeof value === 'function', expected('a function (ctx, output) => …')),
} satisfies ShapeOf<TaskOptions>;

const SECRETS = 'a list of secret names, or { VARIABLE: "secret name" }';

export const shellShape = {
  ...taskShape,
  env: variables(
    (value) => ['string', 'number', 'boolean', 'undefined'].includes(typeof value),
    '{ VARIABLE: "value" }, with letters, digits and "_" in each name',
  ),
  secrets: z.union(
    [z.array(text), variables((value) => typeof value === 'string', SECRETS)],
    expected(SECRETS),
  ),
  cwd: text,
} satisfies ShapeOf<ShellOptions>;

export const dagShape = {
  schedule: parsedBy(z.string(expected('a cron expression, such as "30 17 * * *"')).nullable(), (typed) =>
    typed === null ? undefined : parseCron(typed).text,
  ),
  timezone: parsedBy(text, parseZone),
  datedBy: oneOf(['start', 'end']),
  skipDates: listOf(wholeDay),
  start: moment,
  firstRun: moment,
  end: moment,
  catchup: oneOf(['missed', 'all', 'latest']),
  startPaused: flag,
  maxActiveRuns: wholeNumber(1, limits.activeRuns),
  maxActiveTasks: wholeNumber(1, limits.activeTasks),
  timeout: timeLimit,
  defaults: z.unknown(),
  tags: listOf(text),
  owner: text,
  description: text,
} satisfies ShapeOf<DagOptions>;
