/** Runs of several DAGs, in few words. */
import { countOf, listOf } from '../base/words.ts';

interface RunsOfDag {
  dag: string;
  runs: number;
  from: string;
  to: string;
}

/** In the order in which the DAGs first come. */
export function runsByDag(runs: readonly { dag: string; date: string }[]): RunsOfDag[] {
  const dags = new Map<string, RunsOfDag>();
  for (const { dag, date } of runs) {
    const { runs: count = 0, from = date, to = date } = dags.get(dag) ?? {};
    dags.set(dag, { dag, runs: count + 1, from: date < from ? date : from, to: date > to ? date : to });
  }
  return [...dags.values()];
}

/** `3 runs of daily (2024-03-05 to 2024-03-07)` */
export function describeRunsOfDag({ dag, runs, from, to }: RunsOfDag): string {
  return `${countOf(runs, 'run')} of ${dag} (${from === to ? from : `${from} to ${to}`})`;
}

export function describeRunsByDag(runs: readonly { dag: string; date: string }[]): string {
  return listOf(runsByDag(runs).map(describeRunsOfDag), 10);
}
