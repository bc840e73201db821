/** What is wrong with the datasets that a project's tasks read and write. */
import { nearest } from '../../core/base/words.ts';
import { writersByDataset } from '../../core/graph/datasets.ts';
import { isExternal, type Settings } from '../../core/graph/settings.ts';
import type { DagSpec, Read } from '../../core/graph/spec.ts';
import { coverageMistake } from './coverage-mistakes.ts';

export interface DatasetMistake {
  dag: string;
  task?: string;
  message: string;
}

export function datasetMistakes(dags: ReadonlyMap<string, DagSpec>, settings: Settings): DatasetMistake[] {
  const writers = writersByDataset(dags.values());

  function absenceOf(dataset: string): string | undefined {
    if (writers.has(dataset) || isExternal(settings, dataset)) return undefined;
    const near = nearest(dataset, [...writers.keys(), ...Object.keys(settings.datasets ?? {})]);
    return `No task writes the dataset "${dataset}". ${near === undefined ? '' : `Did you mean "${near}"? `}If it comes from outside, give the config datasets: { '${dataset}': { external: true } }.`;
  }

  function faultsOf(own: DagSpec, read: Read): (string | undefined)[] {
    const others = new Set(writers.get(read.ofUpdates ? '' : read.dataset)?.map(({ dag }) => dag));
    return [
      absenceOf(read.dataset),
      ...[...others].map((other) =>
        (other.schedule ?? other.once)
          ? coverageMistake(own, read, other)
          : `${other.id} writes "${read.dataset}" and has no intervals, so there is none to wait for. To run when it does, write schedule: { on: ['${read.dataset}'] }.`,
      ),
    ];
  }

  const unknown = [...dags.values()].flatMap(({ id, onUpdates }) =>
    (onUpdates?.datasets ?? [])
      .flatMap((name) => absenceOf(name) ?? [])
      .map((fault) => ({ dag: id, message: `schedule: ${fault}` })),
  );
  const ofTasks = [...dags.values()].flatMap((dag) =>
    dag.tasks.flatMap(({ id, reads = [], writes = [] }) =>
      [
        ...reads.flatMap((read) => faultsOf(dag, read).flatMap((fault) => (fault ? `reads: ${fault}` : []))),
        ...writes
          .filter((name) => isExternal(settings, name))
          .map(
            (name) => `writes: The config says that "${name}" is external. Take it out of one of the two.`,
          ),
      ].map((message) => ({ dag: dag.id, task: id, message })),
    ),
  );
  return [...unknown, ...ofTasks];
}
