/** The table as the checkers see it: decoded, current, and free of faults. */
import { stateOf } from '../../../dist/src/core/run/phase.js';
import { phaseAt } from '../../../dist/src/core/run/run.js';
import { decode } from '../../../dist/src/engine/records/format.js';
import { rewiredFor, verdictOf } from '../model.js';

export const nameOf = ({ dag, run, task }) => `${dag}/${run}/${task}`;

export function createRecords() {
  const partitions = new Map();
  const valuesIn = (partition) => [...(partitions.get(partition)?.values() ?? [])];
  const plans = new Map();
  const views = new WeakMap();
  const runsInOrder = new Map();

  function viewOf(run) {
    const { plan, graph } = plans.get(run.spec);
    const phaseOf = (id) => phaseAt(run, graph.indexOf.get(id));
    const ownState = (id) => stateOf(phaseOf(id));
    const choiceOf = (id) => run.choices[graph.indexOf.get(id)]?.map((child) => graph.spec.tasks[child].id);
    const letterOf = (id) => run.backfill?.tasks[graph.indexOf.get(id)];
    const rewire = run.backfill && rewiredFor(plan.tasks, run.backfill, letterOf, ownState);
    return plan.tasks.map((task) => ({
      id: task.id,
      plan: task,
      letter: letterOf(task.id),
      phase: phaseOf(task.id),
      state: ownState(task.id),
      flight: run.flights.find((flight) => flight.task === graph.indexOf.get(task.id)),
      verdict: () => verdictOf(plan.tasks, task, ownState, choiceOf, rewire),
    }));
  }

  const records = {
    /** Returns the write as checkers are told of it. `kind` is the start of its partition's name, or `pointer`. */
    note({ partition, sort, body, due }, process) {
      if (!partitions.has(partition)) partitions.set(partition, new Map());
      const [before, after] = [partitions.get(partition).get(sort), decode(body)];
      const [prefix, dag, run] = partition.split('#');
      const kind = prefix === 'run' && !after.id ? 'pointer' : prefix;
      if (kind !== 'pointer') partitions.get(partition).set(sort, after);
      if (kind === 'run') runsInOrder.delete(dag);
      return {
        kind,
        key: `${partition} ${sort}`,
        before,
        after,
        due,
        process,
        role: process.role,
        /** For a task's record. */
        ref: kind === 'task' ? { dag, run, task: sort } : undefined,
        /** For a run's: each task as it now stands, and as it `was`, if the run had it. */
        tasks:
          kind === 'run'
            ? records.tasksOf(after).map((task) => [task, before && records.taskIn(before, task.id)])
            : undefined,
      };
    },
    forget: ({ partition, sort }) => void partitions.get(partition).delete(sort),
    notePlan: (plan, graph) => plans.set(graph.hash, { plan, graph }),
    /** The plan behind a run's record or a DAG's. */
    planOf: ({ spec }) => plans.get(spec).plan,
    graphOf: ({ spec }) => plans.get(spec).graph,
    backfills: () => valuesIn('backfills'),
    members: () => valuesIn('roster')[0]?.members ?? [],
    heartbeats: () => [...(partitions.get('heartbeats')?.keys() ?? [])],
    dags: () => valuesIn('dags'),
    dag: (id) => partitions.get('dags').get(id),
    runs(dag) {
      if (!runsInOrder.has(dag))
        runsInOrder.set(
          dag,
          valuesIn(`run#${dag}`).sort((a, b) => (a.id < b.id ? -1 : 1)),
        );
      return runsInOrder.get(dag);
    },
    allRuns: () => records.dags().flatMap(({ id }) => records.runs(id)),
    task: ({ dag, run, task }) => partitions.get(`task#${dag}#${run}`)?.get(task) ?? { fence: 0, tries: [] },
    /** Each task's plan, with where it stands in the run and what the model says of its rule. */
    tasksOf(run) {
      if (!views.has(run)) views.set(run, viewOf(run));
      return views.get(run);
    },
    taskIn: (run, id) => records.tasksOf(run).find((task) => task.id === id),
  };
  return records;
}
