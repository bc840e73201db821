/** What a spec says of datasets. */
import { addTo } from '../base/add-to.ts';
import { dagsBehind, type DagSpec, type TaskSpec } from './spec.ts';

export function writersIn({ tasks }: DagSpec, dataset: string): TaskSpec[] {
  return tasks.filter(({ writes }) => writes?.includes(dataset));
}

/** For each dataset, the tasks that write it. */
export function writersByDataset(dags: Iterable<DagSpec>): Map<string, { dag: DagSpec; task: TaskSpec }[]> {
  const writers = new Map<string, { dag: DagSpec; task: TaskSpec }[]>();
  for (const dag of dags)
    for (const task of dag.tasks) for (const name of task.writes ?? []) addTo(writers, name, { dag, task });
  return writers;
}

/** Whether a DAG's runs are made from its other runs. */
export function readsItself(spec: DagSpec): boolean {
  const written = writersByDataset([spec]);
  return spec.tasks.some(
    (task) =>
      task.dependsOnPast ??
      (dagsBehind(task).some(({ dag }) => dag === spec.id) ||
        task.reads?.some(({ dataset }) => written.has(dataset))),
  );
}
