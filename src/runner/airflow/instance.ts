/** What Airflow's task runner is told of the task instance that it runs. */
import { hashOf } from '../../engine/store/format.ts';
import type { SeenRun } from '../peek/queries.ts';
import type { DagFacts, TaskFacts } from './facts.ts';
import type { Instance } from './jobs.ts';
import { airflowIdOf, dagRunOf } from './run-facts.ts';

export interface TryFacts {
  number: number;
  /** The tries that have failed since it was last cleared, and how often this one has been called before. */
  failures: number;
  checks: number;
  item?: number;
  conf: string;
}

export function instanceOf({ dag_id }: DagFacts, task: TaskFacts, run: SeenRun, own: TryFacts): Instance {
  const { task_id, retries } = task;
  const { number, failures, checks, item: map_index = -1, conf } = own;
  const instance = { dag_id, task_id, run_id: airflowIdOf(run), try_number: number, map_index };
  const left = (retries ?? 0) - failures;
  return {
    id: hashOf(JSON.stringify(instance)).padEnd(32, '0'),
    instance,
    conf,
    context: {
      dag_run: dagRunOf(dag_id, run),
      max_tries: number - 1 + left,
      should_retry: left > 0,
      task_reschedule_count: checks,
    },
  };
}

/** Which items of its parents in mapped groups an XCom argument means: its own, or else all. */
export function upstreamIndexes(
  parents: readonly TaskFacts[],
  task: TaskFacts,
  item: number | undefined,
  countOf: (parent: string) => number,
): Record<string, number | number[] | undefined> {
  const inGroups = parents.filter(({ mappedGroup }) => mappedGroup !== null);
  return Object.fromEntries(
    inGroups.map(({ task_id, mappedGroup }) => [
      task_id,
      mappedGroup === task.mappedGroup ? item : [...Array(countOf(task_id)).keys()],
    ]),
  );
}
