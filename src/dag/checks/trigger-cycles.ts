/** Finds DAGs that start each other without end. */
import { itemAt } from '../../core/base/item-at.ts';
import { writersByDataset } from '../../core/graph/datasets.ts';
import type { DagSpec } from '../../core/graph/spec.ts';
import { orderTasks } from '../compile/order-tasks.ts';
import type { TaskInDag } from './wait-cycles.ts';

/** Each cycle lists its triggers, and the writers of the datasets that start a DAG, in order. */
export function triggerCycles(dags: ReadonlyMap<string, DagSpec>): TaskInDag[][] {
  const all = [...dags.values()];
  const positions = new Map(all.map(({ id }, at) => [id, at]));
  const starters = all.map(() => new Set<number>());
  const writers = writersByDataset(all);
  for (const [at, { tasks, onUpdates }] of all.entries()) {
    for (const { triggers } of tasks) starters[positions.get(triggers?.dag ?? '') ?? -1]?.add(at);
    for (const { dag } of onUpdates?.datasets.flatMap((name) => writers.get(name) ?? []) ?? [])
      starters[at]?.add(positions.get(dag.id) ?? -1);
  }
  return orderTasks(starters.map((some) => [...some])).cycles.map((cycle) =>
    cycle.slice(0, -1).flatMap((at, step) => {
      const [dag, next] = [itemAt(all, at), itemAt(all, itemAt(cycle, step + 1))];
      const task = dag.tasks.find(
        ({ triggers, writes }) =>
          triggers?.dag === next.id || writes?.some((name) => next.onUpdates?.datasets.includes(name)),
      );
      return task ? { dag, task } : [];
    }),
  );
}
