/** What a refresh may run: some tasks of some runs, in any DAGs. */
import { itemAt } from '../base/item-at.ts';
import { runKey, type RunRef } from '../run/run.ts';

export interface RefreshedRun {
  dag: string;
  run: string;
  date: string;
  /** The index of its tasks among the plan's `sets`. */
  set: number;
  /** The positions of the runs that must have ended before it begins. */
  after: number[];
  /** It and the run before it need parts of each other, so they are under way together. */
  withPrevious?: boolean;
}

export interface RefreshPlan {
  /** In the order of their dependencies. */
  runs: RefreshedRun[];
  /** Runs with the same tasks share one set. */
  sets: TaskSet[];
}

interface TaskSet {
  ids: string[];
  /** The graph that has these ids. After a rollback, the deployed one may know only their former ones. */
  spec: string;
}

const positions = new WeakMap<RefreshPlan, Map<string, number>>();

/** The position of a run, or -1. */
export function positionOfRun(plan: RefreshPlan, ref: RunRef): number {
  const known = positions.get(plan) ?? new Map(plan.runs.map((one, at) => [runKey(one), at]));
  positions.set(plan, known);
  return known.get(runKey(ref)) ?? -1;
}

export function taskSetAt({ runs, sets }: RefreshPlan, position: number): TaskSet {
  return itemAt(sets, itemAt(runs, position).set);
}
