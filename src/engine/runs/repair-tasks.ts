import pMap from 'p-map';
import { withFields } from '../../core/base/with-fields.ts';
import { findTask, type Graph } from '../../core/graph/graph.ts';
import { refOf, stoppedTaskId, type Revocation, type Run, type TaskRef } from '../../core/run/run.ts';
import { hasActionEnded } from '../../core/task/action.ts';
import { revoke, untouchedTask, withLeaseChecked, type TaskRecord } from '../../core/task/task-record.ts';
import type { Engine } from '../context/engine.ts';
import { update } from '../context/write.ts';
import { raiseAbandoned } from '../effects/run-events.ts';
import { startAction } from '../effects/start-action.ts';
import { readTasksById, tasksToLookAt } from '../reads/read-draft.ts';
import { cancelActionOf } from '../records/actions.ts';
import { loadGraph } from '../records/specs.ts';
import { taskRecords } from '../records/tasks.ts';
import { workOf } from '../store/task-workload.ts';

/** Brings task records in line with their run: it stops the tries that were revoked, and ends those whose lease has run out. */

const REPAIRED_AT_ONCE = 32;

/**
 * Resolves to the records, by id, of the tasks that are to be looked into by a time, and of those that have `news`.
 * Those that are `known` have just been read.
 */
export async function repairTasks(
  engine: Engine,
  run: Run,
  graph: Graph,
  by: number,
  news: readonly string[] = [],
  known?: ReadonlyMap<string, TaskRecord>,
): Promise<Map<string, TaskRecord>> {
  const unread = tasksToLookAt(run, graph, by)
    .concat(news)
    .filter((task) => !known?.has(task));
  const records = await readTasksById(engine, run, unread);
  for (const [task, record] of known ?? []) records.set(task, record);
  const revoked = new Map(run.revocations.map((one) => [stoppedTaskId(one, graph), one]));
  async function repair([task, found]: [string, TaskRecord]): Promise<void> {
    const ref = withFields(refOf(run), { task });
    const revocation = revoked.get(task);
    const { fence = 0, former } = revocation ?? {};
    let record = await repairTask(engine, ref, found, revocation);
    if (record.job !== undefined && record.fence === fence && !record.lease) {
      const own = former ? await loadGraph(engine.blobs, former.spec) : graph;
      record = await cancelJob(engine, { ...run, spec: own.hash }, own, ref, record, record.job);
    }
    records.set(task, record);
  }
  const inDoubt = [...records].filter(([task, { lease }]) => lease ?? revoked.has(task));
  if (inDoubt.length > 0) await pMap(inDoubt, repair, { concurrency: REPAIRED_AT_ONCE });
  return records;
}

/** Raises a record's number to that of a revocation, and ends its try if the owner is gone. */
export async function repairTask(
  engine: Engine,
  ref: TaskRef,
  found: TaskRecord,
  { fence, waited }: Pick<Revocation, 'fence' | 'waited'> = { fence: 0 },
): Promise<TaskRecord> {
  const { clock, owners } = engine;
  const repaired = (before = untouchedTask): TaskRecord | undefined => {
    const raised = before.fence < fence ? revoke(before, fence, clock.now(), waited) : undefined;
    return withLeaseChecked(raised ?? before, clock.now(), owners.isGone) ?? raised;
  };
  if (!repaired(found)) return found;
  const record = (await update(engine, taskRecords, ref, repaired))?.value ?? untouchedTask;
  if (record.lease) owners.interrupt(record.lease.token);
  return record;
}

/** The record keeps its job until the action that cancels it is over. */
async function cancelJob(
  engine: Engine,
  run: Run,
  graph: Graph,
  ref: TaskRef,
  record: TaskRecord,
  job: string,
): Promise<TaskRecord> {
  const work = workOf(
    run,
    graph,
    { task: findTask(graph, ref.task), fence: record.fence, at: 0 },
    engine.clock.now(),
  );
  const latest = record.tries.at(-1);
  const about = {
    ...work,
    // The code that started a job knows best how to cancel it.
    release: latest?.release,
    request: { ...work.request, conf: latest?.conf },
    try: latest?.number ?? 1,
    state: record.state,
  };
  const order = {
    type: 'remote-cancel',
    call: { kind: 'cancel', job },
    about,
    onWorkers: work.onWorkers,
  } as const;
  const progress = await startAction(engine, cancelActionOf(run.dag, job), order);
  if (!hasActionEnded(progress)) return record;
  if (progress.state === 'failed') await raiseAbandoned(engine, run, graph, ref.task, job, progress);
  const forget = (known?: TaskRecord): TaskRecord | undefined =>
    known?.job === job ? { ...known, job: undefined, state: undefined } : undefined;
  return (await update(engine, taskRecords, ref, forget))?.value ?? untouchedTask;
}
