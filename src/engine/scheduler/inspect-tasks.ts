import { type Graph, taskAt } from '../../core/graph.ts';
import type { Run } from '../../core/run/run.ts';
import { endTry, type TaskRecord, untouchedTask } from '../../core/task-record.ts';
import type { Engine } from '../engine.ts';
import { taskRecords } from '../records/tasks.ts';

/**
 * Reads the records of some of a run's tasks, and of all that are being revoked. On the way it
 * raises the numbers that the run has revoked, and ends each try whose lease has run out.
 */
export async function inspectTasks(
  engine: Engine,
  run: Run,
  graph: Graph,
  ids: Iterable<string>,
): Promise<Map<string, TaskRecord>> {
  const revoked = new Map(run.revocations.map(({ task, fence }) => [taskAt(graph, task).id, fence]));
  const refs = [...new Set([...ids, ...revoked.keys()])].map((task) => ({ dag: run.dag, run: run.id, task }));
  const stored = await taskRecords.readMany(engine.table, refs);
  const records = new Map<string, TaskRecord>();
  for (const [at, ref] of refs.entries()) {
    const mend = (record = untouchedTask): TaskRecord | undefined =>
      mended(engine, record, revoked.get(ref.task));
    let record = stored[at]?.value;
    if (mend(record)) {
      record = (await taskRecords.update(engine.table, ref, mend))?.value;
      if (record?.lease) engine.owners.interrupt(record.lease.token);
    }
    records.set(ref.task, record ?? untouchedTask);
  }
  return records;
}

function mended({ clock, owners }: Engine, before: TaskRecord, fence = 0): TaskRecord | undefined {
  let record = before.fence < fence ? { ...before, fence } : before;
  const { lease } = record;
  const now = clock.now();
  if (lease && (lease.until <= now || owners.isGone(lease.owner))) {
    const reason = 'The process that ran this try has ended or fallen silent.';
    record = endTry(record, { outcome: { kind: 'lost', cause: 'died', reason }, endedAt: now });
  }
  return record === before ? undefined : record;
}
