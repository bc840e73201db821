/** Applies trigger rules to a run, allowing for branches, `allowFailure` and shadows. */
import TinyQueue from 'tinyqueue';
import { itemAt } from '../base/item-at.ts';
import { listMakersOf, reach, taskAt } from '../graph/graph.ts';
import { judge, type ParentState, type Verdict } from '../graph/rules.ts';
import { isDecider } from '../graph/spec.ts';
import { isLookedThrough, parentsInBackfill } from './backfill-request.ts';
import { phaseOf, setPhase, type Draft } from './draft.ts';
import { mappingOf } from './mapping.ts';
import { ENDED_BY_ITEMS, isUnfinished, stateOf, type Phase } from './phase.ts';
import { backfillCodes } from './run.ts';
import { hasSetupBegun, seenThrough, unfinishedInScope } from './teardown.ts';

type Ruling = Verdict | 'not_chosen' | 'not_set_up';

export interface Judge {
  /** A task as its dependents see it. */
  seen(task: number): ParentState;
  ruling(task: number): Ruling;
  /** Whether a task may begin. For a mapped one that means its items, which then have rules of their own. */
  start(task: number): Ruling;
  /** A branch that has passed this child over. */
  passedOverBy(task: number): number | undefined;
}

const SHADOW_SEEN_AS: Record<Ruling, ParentState> = {
  run: 'success',
  wait: 'unfinished',
  skipped: 'skipped',
  not_chosen: 'skipped',
  not_set_up: 'skipped',
  upstream_failed: 'upstream_failed',
};

const AFTER_LIST: Record<ParentState, Ruling> = {
  success: 'run',
  unfinished: 'wait',
  skipped: 'skipped',
  failed: 'upstream_failed',
  upstream_failed: 'upstream_failed',
};

/** A mapped task in one of these has begun none of its items, so they all stand as it does. */
const NOT_BEGUN: readonly Phase[] = [
  'pending',
  'ready',
  'badList',
  'upstreamFailed',
  'skippedByRule',
  'skippedByBranch',
];

const PHASE_AFTER: Record<Ruling, Phase> = {
  run: 'ready',
  wait: 'pending',
  skipped: 'skippedByRule',
  not_chosen: 'skippedByBranch',
  not_set_up: 'nothingToUndo',
  upstream_failed: 'upstreamFailed',
};

/** A judge remembers what it saw, so ask it about a task only once that task's ancestors are settled. */
export function judgeOf(draft: Draft): Judge {
  const { graph } = draft;
  const shadowsSeen = new Map<number, ParentState>();
  const followed = new Map<number, Set<number>>();

  function seen(task: number): ParentState {
    const spec = taskAt(graph, task);
    if (spec.shadow) return shadowsSeen.get(task) ?? seeShadow(task);
    const { teardown: setups, after } = spec;
    if (!setups || spec.rule !== 'all_done' || phaseOf(draft, task) === 'none') return seenAlone(task);
    const asked = (some: number[]): ParentState[] =>
      some.filter((one) => phaseOf(draft, one) !== 'none' && !isLookedThrough(draft, one)).map(seen);
    return seenThrough(seenAlone(task), asked(setups), asked(after.filter((one) => !setups.includes(one))));
  }

  function seenAlone(task: number): ParentState {
    const state = stateOf(phaseOf(draft, task));
    if (state === 'failed') return taskAt(graph, task).allowFailure ? 'success' : 'failed';
    if (state === 'cancelled') return 'upstream_failed';
    return state === 'success' || state === 'skipped' || state === 'upstream_failed' ? state : 'unfinished';
  }

  /** A shadow stands for its rule's verdict. The chain above it is judged first, without recursion. */
  function seeShadow(task: number): ParentState {
    const unseen = (other: number): boolean =>
      taskAt(graph, other).shadow === true && !shadowsSeen.has(other);
    const chain = [...reach(graph, [task], 'upstream', unseen)].sort((a, b) => a - b);
    for (const shadow of chain) shadowsSeen.set(shadow, SHADOW_SEEN_AS[ruling(shadow)]);
    return seen(task);
  }

  function seenByItem(task: number): readonly ParentState[] | undefined {
    const { id, map } = taskAt(graph, task);
    const endings = mappingOf(draft.run, map)?.endings;
    return endings && ENDED_BY_ITEMS.includes(phaseOf(draft, task)) && Object.hasOwn(endings, id)
      ? endings[id]
      : undefined;
  }

  function decidersOf(task: number, parents: readonly number[]): number[] {
    return parents
      .filter((parent) => isDecider(taskAt(graph, parent)))
      .concat(graph.skippersAbove.get(task) ?? []);
  }

  function passedOverBy(
    task: number,
    deciders = decidersOf(task, taskAt(graph, task).after),
  ): number | undefined {
    return deciders.find((parent) => {
      const chosen = draft.run.choices[parent];
      if (!chosen || seen(parent) !== 'success') return false;
      if (!followed.has(parent))
        followed.set(
          parent,
          taskAt(graph, parent).skips ? new Set(chosen) : reach(graph, chosen, 'downstream'),
        );
      return !followed.get(parent)?.has(task);
    });
  }

  /** No branch and no failure rules a teardown out. */
  function rulingOfTeardown(task: number): Ruling {
    const isAwaited = (parent: number): boolean =>
      isUnfinished(phaseOf(draft, parent)) && !taskAt(graph, parent).shadow;
    if (taskAt(graph, task).after.some(isAwaited) || unfinishedInScope(draft, task).length > 0) return 'wait';
    const { rule, teardown = [] } = taskAt(graph, task);
    if (rule !== 'all_done') return judge(rule, teardown, seen);
    return hasSetupBegun(draft, task) ? 'run' : 'not_set_up';
  }

  function ruling(task: number): Ruling {
    const spec = taskAt(graph, task);
    if (spec.teardown) return rulingOfTeardown(task);
    const standIns = draft.run.backfill && parentsInBackfill(draft, task);
    const after = standIns ?? spec.after;
    // A custom rule names parents that the backfill may be ignoring.
    const rule = standIns && typeof spec.rule !== 'string' ? 'none_failed' : spec.rule;
    return byBranches(task, after) ?? judge(rule, after, seen, draft.run.maps && seenByItem);
  }

  function byBranches(task: number, parents: readonly number[]): Ruling | undefined {
    const branches = decidersOf(task, parents);
    if (branches.some((branch) => seen(branch) === 'unfinished')) return 'wait';
    return branches.length > 0 && passedOverBy(task, branches) !== undefined ? 'not_chosen' : undefined;
  }

  function start(task: number): Ruling {
    const { map, after: own } = taskAt(graph, task);
    if (map === undefined) return ruling(task);
    const byLists = listMakersOf(graph, map).flatMap((maker) =>
      isIgnored(task, maker) ? [] : AFTER_LIST[seen(maker)],
    );
    const byList = (['upstream_failed', 'wait', 'skipped'] as const).find((one) => byLists.includes(one));
    if (byList) return byList;
    const after = parentsInBackfill(draft, task) ?? own;
    const isInside = (parent: number): boolean => taskAt(graph, parent).map === map;
    const inside = after.filter(isInside).map((parent) => phaseOf(draft, parent));
    if (inside.length > 0 && inside.every((phase) => phase === 'pending' || phase === 'ready')) return 'wait';
    if (inside.every((phase) => NOT_BEGUN.includes(phase))) return ruling(task);
    return (
      byBranches(
        task,
        after.filter((parent) => !isInside(parent)),
      ) ?? 'run'
    );
  }

  function isIgnored(task: number, parent: number): boolean {
    return draft.run.backfill?.tasks[task] === backfillCodes.backfill && isLookedThrough(draft, parent);
  }

  return { seen, ruling, start, passedOverBy };
}

/** Applies the rules to all that the draft's changes can affect, parents first, and to nothing else. */
export function applyRules(draft: Draft): void {
  if (draft.changed.length === 0) return;
  const { graph } = draft;
  const rules = judgeOf(draft);
  const affected = new Set<number>();
  const queue = new TinyQueue<number>();
  const affect = (task: number): void => {
    if (!affected.has(task)) queue.push(task);
    affected.add(task);
  };
  const affectChildren = (task: number): void => {
    for (const child of itemAt(graph.children, task)) {
      if (!affected.has(child) && !waitsOn(draft, child, task)) affect(child);
      // All the tasks of a mapped group wait for its list, though only the first are children of its maker.
      const { map } = taskAt(graph, child);
      if (map !== undefined && listMakersOf(graph, map).includes(task))
        graph.mapped.get(map)?.forEach(affect);
    }
    for (const teardown of graph.scopes.teardownsOver.get(task) ?? []) affect(teardown);
  };
  for (const task of draft.changed) {
    affect(task);
    affectChildren(task);
  }
  for (let task = queue.pop(); task !== undefined; task = queue.pop()) {
    if (passesOn(draft, task)) affectChildren(task);
    const phase = phaseOf(draft, task);
    if (phase !== 'pending' && phase !== 'ready') continue;
    const next = PHASE_AFTER[rules.start(task)];
    if (next === phase) continue;
    setPhase(draft, task, next);
    if (next !== 'ready' && next !== 'pending') affectChildren(task);
  }
  draft.changed.length = 0;
}

/** What its dependents see of it follows from its parents too. */
function passesOn(draft: Draft, task: number): boolean {
  const { shadow, teardown } = taskAt(draft.graph, task);
  return shadow === true || teardown !== undefined || isLookedThrough(draft, task);
}

/** Under the usual rule, one success among unfinished parents changes nothing. So a join of thousands is not judged for each. */
function waitsOn(draft: Draft, child: number, parent: number): boolean {
  const { graph } = draft;
  const { rule, after, map } = taskAt(graph, child);
  const isPlain = (task: number): boolean => !passesOn(draft, task);
  return (
    rule === 'all_success' &&
    map === undefined &&
    phaseOf(draft, child) === 'pending' &&
    phaseOf(draft, parent) === 'succeeded' &&
    !isDecider(taskAt(graph, parent)) &&
    isPlain(parent) &&
    isPlain(child) &&
    after.findLast((other) => isUnfinished(phaseOf(draft, other)) && isPlain(other)) !== undefined
  );
}
