/** Reads an object of options one by one, so that a bad one hides no other mistake. */
import * as z from 'zod';
import { InputError } from '../../core/base/errors.ts';
import { clip, suggest, withCommas } from '../../core/base/words.ts';
import type { TaskDefinition } from '../definition.ts';

export type Report = (message: string) => void;
export type ReportOn = (task?: Pick<TaskDefinition, 'id' | 'site'>) => Report;
export type Shape = Record<string, z.ZodType>;
export type OptionsOf<S extends Shape> = { [Name in keyof S]?: z.output<S[Name]> };

/** Airflow's names whose nearest match would not be the right one. */
const AIRFLOW_NAMES = new Map([
  ['schedule_interval', 'schedule'],
  ['start_date', 'start'],
  ['end_date', 'end'],
  ['default_args', 'defaults'],
  ['dagrun_timeout', 'timeout'],
  ['execution_timeout', 'timeout'],
  ['is_paused_upon_creation', 'startPaused'],
  ['trigger_rule', 'rule'],
  ['triggerRule', 'rule'],
  ['priority_weight', 'priority'],
  ['retry_exponential_backoff', 'retryBackoff'],
  ['retry', 'retries'],
  ['tz', 'timezone'],
  ['poke_interval', 'every'],
  ['sla', 'deadline'],
  ['on_failure_callback', 'on'],
  ['doc_md', 'doc'],
  ['params', 'conf'],
  ['cron', 'schedule'],
  ['dependsOn', 'after'],
]);

/** A Map or a promise is none: it has no entries to read, and would pass for an empty object. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return ['Object', 'Module'].includes(kindOf(value));
}

function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

export function readOptions<S extends Shape>(
  shape: S,
  given: unknown,
  report: Report,
  prefix = '',
): OptionsOf<S> {
  const options: Record<string, unknown> = {};
  if (!isRecord(given))
    report(`${prefix.slice(0, -1) || 'The options'} must be an object, not ${shown(given)}.`);
  for (const [name, value] of Object.entries(isRecord(given) ? given : {})) {
    const schema = Object.hasOwn(shape, name) ? shape[name] : undefined;
    if (!schema) {
      const renamed = AIRFLOW_NAMES.get(name);
      const fix = suggest(renamed && renamed in shape ? renamed : name, Object.keys(shape));
      report(`There is no option "${prefix}${name}". ${fix}`);
    } else if (value !== undefined) {
      const read = schema.safeParse(value);
      if (read.success) options[name] = read.data;
      else for (const issue of read.error.issues) report(`${prefix}${name}: ${issue.message}`);
    }
  }
  return options as OptionsOf<S>;
}

export function shown(value: unknown): string {
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'string') return JSON.stringify(clip(value, 60));
  if (isRecord(value)) return 'an object';
  return typeof value === 'object' && value !== null ? `a ${kindOf(value)}` : String(value);
}

/** The message for a value of the wrong kind. */
export function expected(what: string): { error: (issue: { input?: unknown }) => string } {
  return { error: ({ input }) => `Expected ${what}, not ${shown(input)}.` };
}

/** A schema that goes on to one of our own readers, whose refusal becomes the issue. */
export function parsedBy<In, Out>(schema: z.ZodType<In>, parse: (value: In) => Out): z.ZodType<Out> {
  return schema.transform((value, context) => {
    try {
      return parse(value);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      context.addIssue(error.message);
      return undefined as Out;
    }
  });
}

export function oneOf<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  return parsedBy(z.string(expected(`one of ${words.join(', ')}`)), (typed) => {
    const word = words.find((known) => known === typed.trim().toLowerCase());
    if (word === undefined) throw new InputError(`"${typed}" is not known. ${suggest(typed, words)}`);
    return word;
  });
}

export function wholeNumber(least: number, most: number): z.ZodType<number> {
  const wanted = expected(`a whole number from ${least} to ${withCommas(most)}`);
  return z
    .number(wanted)
    .refine((value) => Number.isInteger(value) && value >= least && value <= most, wanted);
}
