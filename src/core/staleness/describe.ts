import { countOf, listOf } from '../base/words.ts';

/** `3 runs of daily (2024-03-05 to 2024-03-07), 1 run of monthly (2024-03-01)`, in the order in which the DAGs first come. */
export function describeRunsByDag(runs: readonly { dag: string; date: string }[]): string {
  const dates = new Map<string, string[]>();
  for (const { dag, date } of runs) if (!dates.get(dag)?.push(date)) dates.set(dag, [date]);
  const parts = [...dates].map(
    ([dag, all]) =>
      `${countOf(all.length, 'run')} of ${dag} (${[...new Set([all.sort()[0], all.at(-1)])].join(' to ')})`,
  );
  return listOf(parts, 10);
}
