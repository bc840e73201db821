/**
 * A wait for another DAG registers with the run that blocks it, and then looks again. That run
 * reads its watchers after each request and, once it has any, whenever one of its tasks moves.
 */
import { shortfall } from '../../core/awaited.ts';
import type { Graph } from '../../core/graph.ts';
import { refOf, type Run, type RunRef } from '../../core/run/run.ts';
import type { Engine } from '../engine.ts';
import type { Key } from '../ports/table.ts';
import { hashOf } from '../records/format.ts';
import { partitions } from '../records/keys.ts';
import { runRecords } from '../records/runs.ts';
import { type Stored, storeOf } from '../records/store.ts';
import { nudge } from '../send-nudge.ts';

interface Watcher extends RunRef {
  /** The waiting task, and the task that it waits for. */
  task: string;
  awaits?: string;
}

export function watcherPartitionOf({ dag, run }: RunRef): string {
  return `${partitions.watchers}${dag}#${run}`;
}

const watchers = storeOf<Key, Watcher>((key) => key);

export async function watch({ table }: Engine, blocker: RunRef, watcher: Watcher): Promise<void> {
  const key = { partition: watcherPartitionOf(blocker), sort: hashOf(JSON.stringify(watcher)) };
  await watchers.update(table, key, (known) => (known ? undefined : watcher));
  await runRecords.update(table, blocker, (run) =>
    run && !run.watched ? { ...run, watched: true } : undefined,
  );
}

export async function watchersOf({ table }: Engine, run: Run): Promise<(Key & Stored<Watcher>)[]> {
  return (await table.range({ partition: watcherPartitionOf(refOf(run)) })).map((row) => ({
    ...row,
    ...watchers.fromRow(row),
  }));
}

/** Nudges, and then forgets, the watchers that this run no longer blocks. */
export async function releaseWatchers(engine: Engine, run: Run, graph: Graph): Promise<void> {
  const released = (await watchersOf(engine, run)).filter(
    ({ value }) => shortfall(run, graph, value.awaits) === undefined,
  );
  await nudge(
    engine,
    ...released.map(({ value: { dag, run: id, task } }) => ({ dag, run: id, tasks: [task] })),
  );
  for (const row of released) await engine.table.delete(row, row.version);
}
