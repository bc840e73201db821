/** The options of a job. Each may be a function of `ctx`, and so may the whole. One set of rules checks both. */
import { InputError } from '../../../core/base/errors.ts';
import { clip } from '../../../core/base/words.ts';
import type { Conf, Context, Interval } from '../../../dag/context.ts';
import { type PerRun, valueFor } from '../../per-run.ts';
import { setupMistakes } from '../../setup-mistakes.ts';

export type JobOptions<Options, I extends Interval | null, C extends Conf, Item> =
  | { [Name in keyof Options]: PerRun<Options[Name], I, C, Item> }
  | ((ctx: Context<I, C, Item>) => Options | Promise<Options>);

export interface Rule {
  /** Completes "It must be". */
  what: string;
  fits(value: unknown): boolean;
  required?: boolean;
}

export interface OptionRules<Options> {
  /** The function that users call. */
  name: string;
  rules: Record<keyof Options, Rule>;
  /** What is wrong with which options are given together. */
  clash?: (has: (option: string) => boolean) => string | undefined;
}

const isText = (value: unknown): value is string => typeof value === 'string';
const isObject = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === '[object Object]';

export const required = (rule: Rule): Rule => ({ ...rule, required: true });
export const matching = (pattern: RegExp, what: string): Rule => ({
  what,
  fits: (value) => isText(value) && pattern.test(value),
});
export const wholeNumber = (least: number, most: number): Rule => ({
  what: `a whole number from ${least} to ${most}`,
  fits: (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
});

export const TEXT: Rule = { what: 'text', fits: (value) => isText(value) && value.trim() !== '' };
export const OBJECT: Rule = { what: 'an object', fits: isObject };
export const ANY_OBJECT: Rule = { what: 'an object or a list', fits: (value) => typeof value === 'object' };
export const TEXT_LIST: Rule = {
  what: 'a list of strings',
  fits: (value) => Array.isArray(value) && Array.from(value).every(isText),
};
export const TEXT_BY_NAME: Rule = {
  what: 'an object whose values are strings',
  fits: (value) => isObject(value) && Object.values(value).every(isText),
};
export const REGION: Rule = {
  what: 'a region, such as "eu-west-1"',
  fits: (value) => isText(value) && /^[a-z]+(-[a-z]+)+-\d+$/.test(value),
};

function textsIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : isObject(value) ? Object.values(value) : [value];
}

/** Functions pass, and what they give is checked when a try starts. */
export function optionMistakes<Options>(
  { name, rules, clash }: OptionRules<Options>,
  given: unknown,
): string[] {
  if (typeof given === 'function') return [];
  if (!isObject(given)) return [`${name}: It takes an object of options, or a function that gives one.`];
  const misfits = Object.entries<Rule>(rules).flatMap(([option, rule]) => {
    const value = given[option];
    if (value === undefined) return rule.required ? [`${name}: It needs "${option}", ${rule.what}.`] : [];
    if (typeof value === 'function' || rule.fits(value)) return [];
    const fault = isText(value) ? `is "${clip(value, 100)}", which is not` : 'must be';
    return [`${name}: "${option}" ${fault} ${rule.what}.`];
  });
  const clashing = clash?.((option) => given[option] !== undefined);
  return [
    ...setupMistakes(name, given, Object.keys(rules)),
    ...misfits,
    ...(clashing ? [`${name}: ${clashing}`] : []),
  ];
}

/** Only for options as the DAG's file gives them: what a function gives may be data that looks like a template. */
export function templateMistakes(name: string, given: unknown): string[] {
  return isObject(given) ? setupMistakes(name, {}, [], Object.values(given).flatMap(textsIn)) : [];
}

export async function optionsFor<Options>(
  rules: OptionRules<Options>,
  given: unknown,
  ctx: Context<Interval | null>,
): Promise<Options> {
  const whole = await valueFor(given, ctx);
  const options: Record<string, unknown> = {};
  if (isObject(whole))
    for (const [option, value] of Object.entries(whole)) options[option] = await valueFor(value, ctx);
  const mistakes = optionMistakes(rules, isObject(whole) ? options : null);
  if (mistakes.length > 0) throw new InputError(mistakes.join(' '));
  return options as Options;
}

/** The options that are known before any run. */
export function plainOptions<Options>(given: unknown): Partial<Options> {
  const entries = isObject(given) ? Object.entries(given) : [];
  return Object.fromEntries(entries.filter(([, value]) => typeof value !== 'function')) as Partial<Options>;
}
