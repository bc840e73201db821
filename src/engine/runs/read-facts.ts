import { itemAt } from '../../core/base/item-at.ts';
import type { Graph } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import { timeLimit, type RunFacts } from '../../core/run/advance.ts';
import { readSliceId } from '../../core/run/mapping.ts';
import type { Run, RunRef } from '../../core/run/run.ts';
import type { TaskRecord } from '../../core/task/task-record.ts';
import type { Engine } from '../context/engine.ts';
import { runRecords } from '../records/runs.ts';
import { taskRecords } from '../records/tasks.ts';
import type { Stored } from '../store/store.ts';
import { followWaits } from './follow-waits.ts';
import { repairTasks } from './repair-tasks.ts';

export interface RunNews {
  /** The tasks and the slices whose records have news. */
  tasks?: readonly string[];
  /** The run's, by which its tasks' records are stored. */
  generation?: number;
  restarted?: boolean;
  /** Those of the tasks' records that came in one read with the run's. */
  records?: ReadonlyMap<string, TaskRecord>;
}

/** Reads a run and the records that have news in one call, as each call in series holds up the next task. */
export async function readWithNews(
  { table }: Engine,
  ref: RunRef,
  { tasks = [], generation }: RunNews,
): Promise<{ known?: Stored<Run>; records?: RunNews['records'] }> {
  const ids = [...new Set(tasks.filter((id) => !readSliceId(id)))];
  if (ids.length === 0) return {};
  const keys = ids.map((task) => taskRecords.keyOf({ dag: ref.dag, run: ref.run, generation, task }));
  const [row, ...rows] = await table.getMany([runRecords.keyOf(ref), ...keys]);
  const known = row && runRecords.fromRow(row);
  if (!known || known.value.generation !== generation || known.value.storedIds) return { known };
  const records = new Map<string, TaskRecord>();
  for (const [at, one] of rows.entries()) {
    const record = one && taskRecords.fromRow(one).value;
    // It may be older than the run's record. That does no harm once its try has ended, as an outcome never changes.
    if (record && !record.lease) records.set(itemAt(ids, at), record);
  }
  return { known, records };
}

/** What a step must know of a run's tasks. With `everything`, it looks into each of them, whatever the news. */
export async function readFacts(
  engine: Engine,
  run: Run,
  graph: Graph,
  { tasks: news = [], restarted = false, records: known }: RunNews,
  everything = false,
): Promise<RunFacts> {
  const now = engine.clock.now();
  // A try that began before the run moved goes by the id that it had then.
  const tasks = (run.maps ? news.filter((id) => !readSliceId(id)) : news).map((id) => idIn(graph, id));
  // A result that is already recorded must not be overtaken by the run's timeout.
  const all = everything || restarted || timeLimit(run, graph) <= now;
  const records = await repairTasks(engine, run, graph, all ? Infinity : now, tasks, all ? undefined : known);
  const watched = await followWaits(
    engine,
    run,
    graph,
    { all: all || run.changedByRequest === true, tasks },
    records,
  );
  return { timing: engine.timing, records, watched, resend: restarted };
}
