/** `schedule: { on }`: which of the updates that wait make a run. */
import type { OnUpdates } from '../graph/spec.ts';

/** One version of one partition of a dataset. */
export interface Update {
  dataset: string;
  date: string;
  interval?: { start: number; end: number };
  /** Names the partition within its dataset. These sort by time. */
  partition: string;
  version: number;
  /** The task that wrote it. A touch has none. */
  by?: { dag: string; run: string; task: string };
}

export function isFollowed({ datasets, from = '', to }: OnUpdates, { dataset, date }: Update): boolean {
  return datasets.includes(dataset) && date >= from && date <= (to ?? date);
}

/** Takes the updates of each dataset, oldest first. Gives what the run is told, or undefined if there is to be none yet. */
export function updatesForRun(
  { all, catchup }: OnUpdates,
  waiting: readonly Update[][],
): Update[] | undefined {
  const counts = waiting.map(({ length }) => length);
  if (Math.max(...counts) === 0 || (all && counts.includes(0))) return undefined;
  // A partition that was updated twice needs to be processed once.
  const distinct = waiting.map((some) => [...new Map(some.map((one) => [one.partition, one])).values()]);
  return distinct.flatMap((some) => (catchup === 'latest' ? some.slice(-1) : some));
}

export function describeOnUpdates({ datasets, all }: OnUpdates): string {
  return `on ${datasets.join(all ? ' and ' : ' or ')}`;
}
