/** What a backfill runs in each interval. The preview shows this, and the driver does no more (G5). */
import { allTasks, type Graph, reach } from '../graph.ts';
import { isDone, type Phase, stateOf } from '../run/phase.ts';
import { withSkipsReopened } from '../run/visit.ts';

export interface Selection {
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

export const NOTHING: IntervalPlan = { runs: [], upstream: [], leftAlone: 0, stale: [] };

export function planInterval(
  graph: Graph,
  { selected, ignoreDependencies, rerun }: Selection,
  phaseOf: (task: number) => Phase,
): IntervalPlan {
  const named = new Set(selected);
  const wanted = new Set(selected.filter((task) => rerun || !isDone(phaseOf(task))));
  const above = ignoreDependencies ? [] : [...reach(graph, wanted, 'upstream')];
  const upstream = above.filter((task) => !wanted.has(task) && !isDone(phaseOf(task)));
  const runs = withSkipsReopened(graph, [...wanted, ...upstream], new Set([...selected, ...above]), phaseOf);
  const stale = [...reach(graph, runs, 'downstream')].filter(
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
