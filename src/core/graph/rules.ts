/** Whether a task may run, from its parents alone. Every verdict but `wait` is final, which gives G8. */

export const endings = ['success', 'failed', 'skipped', 'upstream_failed'] as const;
export type Ending = (typeof endings)[number];

/** A parent as its dependents see it. */
export type ParentState = Ending | 'unfinished';
export type Verdict = 'run' | 'wait' | 'skipped' | 'upstream_failed';

export type CustomRule =
  { of: number[]; in: Ending[]; atLeast: number } | { all: CustomRule[] } | { any: CustomRule[] };
export type RuleName = keyof typeof namedRules;
export type Rule = RuleName | CustomRule;

/** Parents in each state. `broken` counts both kinds of failure. */
type Tally = Record<ParentState | 'broken', number>;

function atEnd(parents: Tally, verdict: Verdict): Verdict {
  return parents.unfinished ? 'wait' : verdict;
}

const namedRules = {
  all_success: (p) => (p.broken ? 'upstream_failed' : atEnd(p, p.skipped ? 'skipped' : 'run')),
  all_failed: (p) => (p.success || p.skipped ? 'skipped' : atEnd(p, 'run')),
  all_done: (p) => atEnd(p, 'run'),
  all_done_min_one_success: (p) => (p.skipped ? 'skipped' : atEnd(p, p.success ? 'run' : 'upstream_failed')),
  all_skipped: (p) => (p.success || p.broken ? 'skipped' : atEnd(p, 'run')),
  one_success: (p) => (p.success ? 'run' : atEnd(p, p.broken ? 'upstream_failed' : 'skipped')),
  one_failed: (p) => (p.broken ? 'run' : atEnd(p, 'skipped')),
  one_done: (p) => (p.success || p.failed ? 'run' : atEnd(p, 'skipped')),
  none_failed: (p) => (p.broken ? 'upstream_failed' : atEnd(p, 'run')),
  none_failed_min_one_success: (p) =>
    p.broken ? 'upstream_failed' : atEnd(p, p.success ? 'run' : 'skipped'),
  none_skipped: (p) => (p.skipped ? 'skipped' : atEnd(p, 'run')),
  always: () => 'run',
} satisfies Record<string, (parents: Tally) => Verdict>;

export const ruleNames = Object.keys(namedRules) as RuleName[];

export function judge(
  rule: Rule,
  parents: readonly number[],
  stateOf: (task: number) => ParentState,
  /** For a parent that counts as several, their states. */
  statesOf?: (task: number) => readonly ParentState[] | undefined,
): Verdict {
  if (parents.length === 0) return 'run';
  const tally: Tally = { success: 0, failed: 0, skipped: 0, upstream_failed: 0, unfinished: 0, broken: 0 };
  for (const parent of parents) {
    const several = statesOf?.(parent);
    if (several) for (const state of several) tally[state]++;
    else tally[stateOf(parent)]++;
  }
  tally.broken = tally.failed + tally.upstream_failed;
  if (typeof rule === 'string') return namedRules[rule](tally);
  return holds(rule, stateOf) ? 'run' : atEnd(tally, tally.broken ? 'upstream_failed' : 'skipped');
}

function holds(rule: CustomRule, stateOf: (task: number) => ParentState): boolean {
  if ('all' in rule) return rule.all.every((part) => holds(part, stateOf));
  if ('any' in rule) return rule.any.some((part) => holds(part, stateOf));
  const wanted: readonly ParentState[] = rule.in;
  return rule.of.filter((parent) => wanted.includes(stateOf(parent))).length >= rule.atLeast;
}

/** The same rule, for parents that have other indexes. */
export function renumbered(rule: Rule, placed: (task: number) => number): Rule {
  const custom = (part: CustomRule): CustomRule => {
    if ('all' in part) return { all: part.all.map(custom) };
    return 'any' in part ? { any: part.any.map(custom) } : { ...part, of: part.of.map(placed) };
  };
  return typeof rule === 'string' ? rule : custom(rule);
}
