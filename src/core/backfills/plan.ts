/** What a backfill runs in each interval. The preview shows this, and the driver does no more (G5). */
import { itemAt } from '../base/item-at.ts';
import { allTasks, reach, taskAt, type Graph } from '../graph/graph.ts';
import { idIn, matchOf } from '../graph/renames.ts';
import { withScopes } from '../graph/scopes.ts';
import { withSkipsReopened } from '../run/backfill-request.ts';
import { isDone, stateOf, type Phase } from '../run/phase.ts';

export interface BackfillSelection {
  /** The tasks that were named, with their dependents if those were asked for. */
  selected: readonly number[];
  ignoreDependencies: boolean;
  rerun: boolean;
}

export interface IntervalPlan {
  /** Parents first. */
  runs: number[];
  /** Those among them that were not selected, but are needed upstream. */
  upstream: number[];
  /** How many selected tasks are done, and are left alone. */
  leftAlone: number;
  /** Dependents that have succeeded on results which the backfill replaces. */
  stale: number[];
}

export const EMPTY_PLAN: IntervalPlan = { runs: [], upstream: [], leftAlone: 0, stale: [] };

export function planInterval(
  graph: Graph,
  { selected, ignoreDependencies, rerun }: BackfillSelection,
  phaseOf: (task: number) => Phase,
): IntervalPlan {
  const named = new Set(selected);
  const wanted = new Set(selected.filter((task) => rerun || !isDone(phaseOf(task))));
  let runs = wanted;
  // A setup that comes along has needs of its own. A teardown that does has none.
  for (let known = 0; known < runs.size;) {
    known = runs.size;
    const needy = [...runs].filter((task) => wanted.has(task) || !taskAt(graph, task).teardown);
    const above = ignoreDependencies ? [] : [...reach(graph, needy, 'upstream')];
    const owed = [...runs, ...above.filter((task) => !isDone(phaseOf(task)))];
    runs = withScopes(graph, withSkipsReopened(graph, owed, new Set([...selected, ...above]), phaseOf));
  }
  const stale = [...reach(graph, runs, 'downstream', (task) => !taskAt(graph, task).neverStale)].filter(
    (task) => !runs.has(task) && stateOf(phaseOf(task)) === 'success',
  );
  return {
    runs: allTasks(graph).filter((task) => runs.has(task)),
    upstream: [...runs].filter((task) => !named.has(task)),
    leftAlone: selected.filter((task) => !runs.has(task)).length,
    stale,
  };
}

/** A plan as it is stored. Intervals with the same tasks share one set. */
export interface StoredPlan {
  /** The hash of the graph whose indexes the sets hold. */
  spec: string;
  sets: number[][];
  /** The tasks that run even if they are done by the time that their interval's turn comes. */
  forced: number[];
  /** The start of each interval that has something to do, with the index of its set. */
  intervals: [start: number, set: number][];
}

/** The position of the interval with this start, or -1. */
export function positionIn({ intervals }: StoredPlan, start: number | undefined): number {
  let [low, high] = [0, intervals.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (itemAt(intervals, middle)[0] < (start ?? 0)) low = middle + 1;
    else high = middle;
  }
  return intervals[low]?.[0] === start ? low : -1;
}

/** An interval's tasks in a graph that may be newer than the preview's, each with whether it runs though it is done. */
export function listedTasks(
  plan: StoredPlan,
  position: number,
  previewed: Graph,
  graph: Graph,
): Map<number, boolean> {
  const forced = new Set(plan.forced);
  return new Map(
    setAt(plan, position).flatMap((task) => {
      const index = matchOf(previewed, graph)[task];
      return index === undefined ? [] : [[index, forced.has(task)] as const];
    }),
  );
}

function setAt({ sets, intervals }: StoredPlan, position: number): number[] {
  return itemAt(sets, itemAt(intervals, position)[1]);
}

/** Why a newer graph cannot do what was previewed for an interval: a task is gone, or needs one that was not listed. */
export function whyOutdated(
  plan: StoredPlan,
  position: number,
  previewed: Graph,
  graph: Graph,
  lacks: (task: number) => boolean,
): string | undefined {
  if (graph.hash === previewed.hash) return undefined;
  const idNow = (task: number): string => idIn(graph, taskAt(previewed, task).id, previewed);
  const listed = new Set(setAt(plan, position).map(idNow));
  for (const { id, after } of setAt(plan, position).map((task) => taskAt(previewed, task))) {
    const index = graph.indexOf.get(idIn(graph, id, previewed));
    if (index === undefined) return `The task ${id} was renamed or removed after the preview.`;
    const around = [...withScopes(graph, [index])]
      .map((task) => taskAt(graph, task).id)
      .find((one) => !listed.has(one) && one !== taskAt(graph, index).id);
    if (around !== undefined) return `The task ${id} now needs ${around}, which the preview did not list.`;
    const known = new Set(after.map(idNow));
    const gained = taskAt(graph, index)
      .after.filter((parent) => !taskAt(graph, index).teardown && lacks(parent))
      .map((parent) => taskAt(graph, parent).id)
      .find((parent) => !known.has(parent) && !listed.has(parent));
    if (gained !== undefined)
      return `The task ${id} now comes after ${gained}, which the preview did not list.`;
  }
  return undefined;
}
