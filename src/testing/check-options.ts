/** Tests are often plain JavaScript, where a misspelt `dryRun` or `tasks` would be passed over in silence. */
import * as z from 'zod';
import { InputError } from '../core/base/errors.ts';
import { writeJson } from '../core/base/json.ts';
import { limits } from '../core/base/limits.ts';
import { expected, isRecord, readOptions, wholeNumber, type Shape } from '../dag/compile/read-options.ts';
import { flag, text } from '../dag/compile/value-shapes.ts';
import type { AmendOptions, CancelOptions } from '../engine/commands/amend.ts';
import type { SteerOptions } from '../engine/commands/backfills.ts';
import type { SignalOptions } from '../engine/commands/signal.ts';
import type { TouchOptions } from '../engine/commands/touch.ts';
import type { TriggerOptions } from '../engine/commands/trigger.ts';
import type { BackfillOptions } from '../engine/queries/backfill-plan.ts';
import type { RefreshOptions } from '../engine/queries/refresh-preview.ts';
import type { WhyQuery } from '../engine/queries/why.ts';
import type { NoteOption } from '../engine/records/audit.ts';
import type { StaleSelection } from '../engine/staleness/select-stale.ts';

type ShapeOf<Options> = Record<Exclude<keyof Options, 'cursor'>, z.ZodType>;

const time = z.union([z.string(), z.date()], expected('a date, such as "2023-09-19"'));
const count = z.number(expected('a number'));
const tasks = z.union([z.string(), z.array(z.string())], expected('an id or a pattern, or a list of them'));
const isFunction = (value: unknown): boolean => typeof value === 'function';

/** JavaScript has rounded such a number before we see it, where JSON text would have been refused. */
const json = z.unknown().superRefine((value, context) => {
  JSON.parse(writeJson(value, 'The value') ?? 'null', (key, item: unknown) => {
    if (
      typeof item === 'number' &&
      Math.abs(item) > Number.MAX_SAFE_INTEGER &&
      Number(item.toPrecision(15)) !== item
    )
      context.addIssue(
        `It holds ${item}${key && ` at "${key}"`}, too large to keep exactly. Write it as a string.`,
      );
    return item;
  });
});

const item = wholeNumber(0, limits.items - 1);
const oneRun = { date: time, id: text };
const note = { note: text } satisfies ShapeOf<NoteOption>;
const cancel = { ...oneRun, ...note, from: time, to: time, dryRun: flag } satisfies ShapeOf<CancelOptions>;
const amend = {
  ...cancel,
  tasks,
  upstream: flag,
  downstream: flag,
  failed: flag,
  item,
  token: text,
} satisfies ShapeOf<Omit<AmendOptions, 'sameCode'>>;

const stale = { dag: text, from: time, to: time } satisfies ShapeOf<StaleSelection>;

const shapes = {
  simulate: {
    now: time,
    config: z.unknown(),
    stubs: z.custom(
      (value) => isRecord(value) && Object.values(value).every(isFunction),
      'Expected a function for each task, as in { load: () => 42 }.',
    ),
    spotMarket: z.custom(
      (value) => isRecord(value) && [value.prices, value.shapes].every(isFunction),
      'Expected the two functions "prices" and "shapes".',
    ),
    secrets: z.record(
      z.string(),
      z.string('Expected a string for each secret.').optional(),
      expected('secrets by name'),
    ),
    slots: z.custom(
      (value) => value === Infinity || (Number.isInteger(value) && Number(value) > 0),
      expected('a whole number above 0'),
    ),
    data: text,
  },
  pause: note,
  resume: note,
  rollback: note,
  trigger: { ...oneRun, ...note, conf: json, dryRun: flag, token: text } satisfies ShapeOf<TriggerOptions>,
  signal: { ...oneRun, ...note, payload: json } satisfies ShapeOf<SignalOptions>,
  why: { ...oneRun, task: text, item } satisfies ShapeOf<WhyQuery>,
  cancel,
  clear: { ...amend, sameCode: flag } satisfies ShapeOf<AmendOptions>,
  mark: amend,
  backfill: {
    ...note,
    ...{ from: time, to: time, tasks, conf: json, maxRuns: count, workers: count },
    ...{ ignoreDependencies: flag, downstream: flag, rerun: flag, existing: flag, dryRun: flag },
  } satisfies ShapeOf<BackfillOptions & { dryRun: boolean }>,
  touch: { ...note, date: time, from: time, to: time } satisfies ShapeOf<TouchOptions>,
  stale,
  refresh: { ...stale, ...note, maxRuns: count, workers: count, dryRun: flag } satisfies ShapeOf<
    RefreshOptions & { dryRun: boolean }
  >,
  steer: { ...note, maxRuns: count, sameCode: flag } satisfies ShapeOf<SteerOptions>,
} satisfies Record<string, Shape>;

/** Gives the options back, if each is one that the method has. */
export function checked<Options>(method: keyof typeof shapes, options: Options): Options {
  const mistakes: string[] = [];
  readOptions(shapes[method], options, (message) => mistakes.push(`${method}(): ${message}`));
  if (mistakes.length > 0) throw new InputError(mistakes.join('\n'));
  return options;
}
