import { recordsOfTask } from '../../core/items/names.ts';
import type { TaskRef } from '../../core/run/run.ts';
import { HOUR } from '../../core/time/duration.ts';
import type { Savings } from '../../replies/resources.ts';
import type { Reader } from '../context/engine.ts';
import { newestRuns, positionOf } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { taskRecords } from '../records/tasks.ts';
import type { Paging } from '../store/page.ts';

/** A page ends early once it has this many records to read. */
const JOBS_READ = 5_000;

export function noSavings(dag: string): Savings {
  return { dag, runs: 0, tries: 0, fallbacks: 0, hours: 0, cost: 0, costAtMean: 0, saved: 0 };
}

export async function readSavings(
  { table, blobs, clock }: Reader,
  dag: string,
  paging: Paging,
): Promise<Savings> {
  const { items, next } = await newestRuns(table, dag, paging);
  const refs: TaskRef[] = [];
  let runs = 0;
  for (const run of items) {
    if (refs.length >= JOBS_READ) break;
    runs++;
    const graph = await loadGraph(blobs, run.spec);
    for (const task of graph.spec.tasks)
      if (task.kind === 'job') for (const ref of recordsOfTask(run, task)) refs.push(ref);
  }
  const savings = { ...noSavings(dag), runs, next: items.slice(runs).map(positionOf)[0] ?? next };
  for (const { remote, endedAt, outcome } of (await taskRecords.readMany(table, refs)).flatMap(
    (stored) => stored?.value.tries ?? [],
  )) {
    savings.fallbacks += remote?.fallbacks?.length ?? 0;
    if (remote?.price === undefined || remote.meanPrice === undefined || remote.since === undefined) continue;
    const hours =
      ((outcome?.kind === 'later' ? clock.now() : (endedAt ?? clock.now())) - remote.since) / HOUR;
    savings.tries++;
    savings.hours += hours;
    savings.cost += hours * remote.price;
    savings.costAtMean += hours * remote.meanPrice;
  }
  return { ...savings, saved: savings.costAtMean - savings.cost };
}
