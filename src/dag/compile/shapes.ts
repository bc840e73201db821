/** The options that users may write. `options.ts` has their types and their meaning. */
import * as z from 'zod';
import { InputError } from '../../core/base/errors.ts';
import { confJson } from '../../core/base/json.ts';
import { enforceLimit, limits } from '../../core/base/limits.ts';
import type { OnUpdates, Read } from '../../core/graph/spec.ts';
import { parseOffset } from '../../core/time/duration.ts';
import { parseMoment } from '../../core/time/moment.ts';
import type {
  CoverageOptions,
  DagOptions,
  EachOptions,
  GroupOptions,
  JobOptions,
  PythonOptions,
  SensorOptions,
  ShellOptions,
  TaskDefaults,
  TaskOptions,
  TriggerOptions,
  WaitOptions,
} from '../options.ts';
import { parseDueTime } from '../time/read-due-time.ts';
import { readAnySchedule } from '../time/read-schedule.ts';
import { readWeekdays } from '../time/read-weekdays.ts';
import { parseZone } from '../time/read-zone.ts';
import { readEach, readTolerate } from './read-each.ts';
import { expected, isRecord, oneOf, parsedBy, readOptions, wholeNumber } from './read-options.ts';
import {
  callbacksFor,
  dataset,
  doc,
  duration,
  factor,
  flag,
  moment,
  name,
  oneOrList,
  positive,
  taskNames,
  text,
  timeLimit,
  variables,
  wholeDay,
} from './value-shapes.ts';

type ShapeOf<Options> = Record<keyof Options, z.ZodType>;

export const defaultsShape = {
  rule: z.unknown(),
  shadow: flag,
  allowFailure: flag,
  dependsOnPast: flag,
  latestOnly: flag,
  refresh: flag,
  retries: wholeNumber(0, limits.retries),
  retryDelay: duration,
  retryBackoff: factor,
  maxRetryDelay: duration,
  timeout: timeLimit,
  priority: z.number(expected('a number')),
  runOn: oneOf(['lambda', 'workers']),
  pools: z.record(z.string(), positive, expected('{ pool: amount }, such as { warehouse: 1 }')),
  on: callbacksFor(/^(task|job|deadline)/, 'a task'),
} satisfies ShapeOf<TaskDefaults>;

const eachShape = {
  each: parsedBy(z.unknown(), readEach),
  maxActiveItems: wholeNumber(1, limits.activeTasks),
  tolerate: parsedBy(z.unknown(), readTolerate),
} satisfies ShapeOf<EachOptions>;

export const groupShape = { ...eachShape, after: taskNames, defaults: z.unknown() } satisfies ShapeOf<
  GroupOptions & EachOptions
>;

const renamedFrom = oneOrList(
  z.custom((value) => typeof value === 'string', expected('an earlier id, as a string')).pipe(name),
);

const coverageShape = {
  window: duration.refine((ms) => ms > 0, 'A window must be longer than 0.'),
  offset: parsedBy(
    z.string(expected('a duration with its sign, such as "-1d"')),
    (typed) => parseOffset(typed) || undefined,
  ),
  match: oneOf(['date', 'time']),
} satisfies ShapeOf<CoverageOptions>;

const read = parsedBy(z.unknown(), (typed): Read => {
  const given = isRecord(typed) ? typed : { dataset: typed };
  const mistakes =
    given.dataset === undefined ? ["A read needs a dataset, as in { dataset: 'rates', window: '7d' }."] : [];
  const options = readOptions({ dataset, ...coverageShape }, given, (mistake) => mistakes.push(mistake));
  if (mistakes.length > 0) throw new InputError(mistakes.join(' '));
  return {
    dataset: options.dataset ?? '',
    window: options.window,
    offset: options.offset,
    match: options.match,
  };
});

export const taskShape = {
  ...defaultsShape,
  ...eachShape,
  after: taskNames,
  renamedFrom,
  teardown: taskNames.refine((setups) => setups.length > 0, 'Name at least one setup.'),
  reads: oneOrList(read),
  writes: oneOrList(dataset),
  deadline: z.unknown(),
  doc,
  verify: z.custom((value) => typeof value === 'function', expected('a function (ctx, output) => …')),
} satisfies ShapeOf<TaskOptions & EachOptions>;

const SECRETS = 'a list of secret names, or { VARIABLE: "secret name" }';

export const pythonShape = {
  ...taskShape,
  env: variables(
    (value) => ['string', 'number', 'boolean', 'undefined'].includes(typeof value),
    '{ VARIABLE: "value" }, with letters, digits and "_" in each name',
  ),
  secrets: z.union(
    [z.array(text), variables((value) => typeof value === 'string', SECRETS)],
    expected(SECRETS),
  ),
  literalBraces: flag,
} satisfies ShapeOf<PythonOptions>;

export const shellShape = {
  ...pythonShape,
  publish: z.custom((value) => typeof value === 'function', expected('a function (ctx) => target')),
  cwd: text,
} satisfies ShapeOf<ShellOptions>;

const checksShape = { every: timeLimit, backoff: factor, maxEvery: timeLimit };

export const sensorShape = { ...shellShape, ...checksShape, softFail: flag } satisfies ShapeOf<SensorOptions>;

export const jobShape = { ...taskShape, ...checksShape } satisfies ShapeOf<JobOptions>;

const { after, rule, shadow, allowFailure, dependsOnPast, deadline, on, timeout } = taskShape;

export const waitShape = {
  ...{ after, rule, shadow, allowFailure, dependsOnPast, deadline, doc, on, timeout },
  latestOnly: flag,
  refresh: flag,
  renamedFrom,
  for: duration,
  until: parsedBy(z.union([z.string(), z.date()], expected('a time, such as "19:30"')), (typed) =>
    typeof typed === 'string' && !/\d{4}(?!\d* ?[smh])/i.test(typed)
      ? parseDueTime(typed)
      : parseMoment(typed),
  ),
  signal: name,
  dag: name,
  task: name,
  ...coverageShape,
  softFail: flag,
} satisfies ShapeOf<WaitOptions>;

const { teardown, retries, retryDelay, retryBackoff, maxRetryDelay, priority } = taskShape;

export const triggerShape = {
  latestOnly: flag,
  refresh: flag,
  renamedFrom,
  ...{ after, rule, teardown, allowFailure, dependsOnPast, deadline, doc, on, timeout },
  ...{ retries, retryDelay, retryBackoff, maxRetryDelay, priority },
  dag: name,
  conf: parsedBy(z.unknown(), (conf) => typeof conf === 'function' || confJson(conf)),
  wait: flag,
} satisfies ShapeOf<TriggerOptions>;

function readDataSchedule({
  on: given,
  ...rest
}: Record<string, unknown>): Pick<OnUpdates, 'datasets' | 'all'> {
  const { all, ...others } = isRecord(given) ? given : { all: undefined };
  const [stray] = Object.keys({ ...rest, ...others });
  const forms = "Write { on: ['a', 'b'] } to run when any is updated, or { on: { all: ['a', 'b'] } }.";
  if (stray !== undefined) throw new InputError(`A schedule on datasets takes no "${stray}". ${forms}`);
  const names = oneOrList(dataset).safeParse((isRecord(given) ? all : given) ?? []);
  if (!names.success) throw new InputError(names.error.issues.map(({ message }) => message).join(' '));
  if (names.data.length === 0) throw new InputError(`It names no dataset. ${forms}`);
  enforceLimit(
    names.data.length,
    limits.datasetsPerSchedule,
    'datasets',
    'Gather some in a DAG of their own.',
  );
  return { datasets: [...new Set(names.data)], all: all === undefined ? undefined : true };
}

export const dagShape = {
  schedule: parsedBy(z.unknown(), (typed) =>
    typed === null
      ? undefined
      : isRecord(typed) && 'on' in typed
        ? readDataSchedule(typed)
        : readAnySchedule(typed),
  ),
  timezone: parsedBy(text, parseZone),
  datedBy: oneOf(['start', 'end']),
  skipDates: oneOrList(wholeDay),
  skipDays: parsedBy(oneOrList(z.string(expected('days by name, such as "sat"'))), readWeekdays),
  start: moment,
  firstRun: moment,
  end: moment,
  catchup: oneOf(['missed', 'all', 'latest']),
  autoRefresh: duration.refine(
    (ms) => ms > 0,
    'It must be longer than 0. Leave it out to refresh only when asked.',
  ),
  startPaused: flag,
  maxActiveRuns: wholeNumber(1, limits.activeRuns),
  maxActiveTasks: wholeNumber(1, limits.activeTasks),
  timeout: timeLimit,
  defaults: z.unknown(),
  deadline: z.unknown(),
  on: callbacksFor(/^(?!worker)/, 'a DAG'),
  tags: oneOrList(text),
  owner: text,
  description: text,
  conf: z.unknown(),
  doc,
} satisfies ShapeOf<DagOptions>;
