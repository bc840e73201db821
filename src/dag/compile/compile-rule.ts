import * as z from 'zod';
import { limits } from '../../core/base/limits.ts';
import { type CustomRule, endings, type Rule, ruleNames } from '../../core/graph/rules.ts';
import { countOf, suggest } from '../../core/base/words.ts';
import type { TaskName } from '../options.ts';
import { expected, isRecord, oneOf, readOptions, type Report, shown, wholeNumber } from './read-options.ts';
import { oneOrList, taskNames } from './value-shapes.ts';

const parts = z.array(z.unknown(), expected('a list of rules')).min(1, 'The list needs at least one rule.');
const ruleShape = {
  of: taskNames,
  in: oneOrList(oneOf(endings)),
  atLeast: wholeNumber(1, limits.tasksPerDag),
  all: parts,
  any: parts,
};
const ruleName = oneOf(ruleNames);

export interface RuleSetting {
  /** The task's parents: their indexes by id. */
  parents: ReadonlyMap<string, number>;
  idsOf(name: TaskName): string[];
  report: Report;
}

export function compileRule(rule: unknown, setting: RuleSetting): Rule {
  if (rule === undefined) return 'all_success';
  if (typeof rule !== 'string') return compileCustom(rule, setting, 1);
  const name = ruleName.safeParse(rule);
  for (const { message } of name.error?.issues ?? []) setting.report(`rule: ${message}`);
  return name.data ?? 'all_success';
}

function compileCustom(rule: unknown, setting: RuleSetting, depth: number): CustomRule {
  const { parents, report } = setting;
  if (!isRecord(rule) || depth > limits.ruleDepth) {
    report(
      isRecord(rule)
        ? `rule: It is nested deeper than the limit of ${limits.ruleDepth}.`
        : `rule: A custom rule is data, such as { atLeast: 2 }, and not ${shown(rule)}.`,
    );
    return { all: [] };
  }
  const options = readOptions(ruleShape, rule, report, 'rule.');
  const joined = options.all ?? options.any;
  if (joined) {
    if (Object.keys(options).length > 1)
      report('rule: "all" and "any" each stand alone. Nest the rest inside.');
    const compiled = joined.map((part) => compileCustom(part, setting, depth + 1));
    return options.all ? { all: compiled } : { any: compiled };
  }

  const ids = new Set(options.of?.flatMap((name) => setting.idsOf(name)) ?? parents.keys());
  const of = [...ids].flatMap((id) => {
    const index = parents.get(id);
    if (index === undefined)
      report(`rule.of: "${id}" is not in this task's "after". ${suggest(id, [...parents.keys()])}`);
    return index ?? [];
  });
  const { atLeast = ids.size, in: states = ['success'] } = options;
  if (options.of?.length === 0 || states.length === 0) report('rule: "of" and "in" cannot be empty.');
  else if (parents.size > 0 && atLeast > ids.size) {
    report(`rule.atLeast: It can never hold, as it asks for ${atLeast} of ${countOf(ids.size, 'parent')}.`);
  }
  return { of, in: states, atLeast };
}
