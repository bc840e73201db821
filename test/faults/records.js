/** The table as the checkers see it: decoded, current, and free of faults. */
import { stateOf } from '../../src/core/run/phase.ts';
import { phaseAt } from '../../src/core/run/run.ts';
import { decode } from '../../src/engine/records/format.ts';
import { rewiredFor } from './backfills/model.js';
import { verdictOf } from './model.js';

export function createRecords() {
  const partitions = new Map();
  const valuesIn = (partition) => [...(partitions.get(partition)?.values() ?? [])];
  const plans = new Map();

  return {
    /** Returns the write as checkers are told of it. `kind` is `dags`, `run`, `task` or `pointer`. */
    note({ partition, sort, body, due }) {
      if (!partitions.has(partition)) partitions.set(partition, new Map());
      const [before, after] = [partitions.get(partition).get(sort), decode(body)];
      partitions.get(partition).set(sort, after);
      const isPointer = Object.keys(after).length === 0;
      return {
        kind: isPointer ? 'pointer' : partition.split('#')[0],
        key: `${partition} ${sort}`,
        before,
        after,
        due,
      };
    },
    notePlan: (plan, graph) => plans.set(graph.hash, { plan, graph }),
    /** The plan behind a run's record or a DAG's. */
    planOf: ({ spec }) => plans.get(spec).plan,
    specOf: ({ spec }) => plans.get(spec).graph.spec,
    backfills: () => valuesIn('backfills'),
    dags: () => valuesIn('dags'),
    dag: (id) => partitions.get('dags').get(id),
    runs: (dag) =>
      valuesIn(`run#${dag}`)
        .filter((run) => run.id)
        .sort((a, b) => (a.id < b.id ? -1 : 1)),
    task: (dag, run, task) => partitions.get(`task#${dag}#${run}`)?.get(task) ?? { fence: 0, tries: [] },
    /** Each task's plan, with where it stands in the run and what the model says of its rule. */
    tasksOf(run) {
      const { plan, graph } = plans.get(run.spec);
      const phaseOf = (id) => phaseAt(run, graph.indexOf.get(id));
      const choiceOf = (id) => run.choices[graph.indexOf.get(id)]?.map((child) => graph.spec.tasks[child].id);
      const letterOf = (id) => run.backfill?.tasks[graph.indexOf.get(id)];
      const rewire =
        run.backfill && rewiredFor(plan.tasks, run.backfill, letterOf, (id) => stateOf(phaseOf(id)));
      return plan.tasks.map((task) => ({
        ...task,
        letter: letterOf(task.id),
        phase: phaseOf(task.id),
        state: stateOf(phaseOf(task.id)),
        flight: run.flights.find((flight) => flight.task === graph.indexOf.get(task.id)),
        verdict: () => verdictOf(plan.tasks, task, (id) => stateOf(phaseOf(id)), choiceOf, rewire),
      }));
    },
  };
}
