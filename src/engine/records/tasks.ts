import * as v from 'valibot';
import { idMistake, normalId } from '../../core/base/ids.ts';
import { withFields } from '../../core/base/with-fields.ts';
import { findTask, type Graph } from '../../core/graph/graph.ts';
import { itemTaskId } from '../../core/graph/slice-graph.ts';
import { refOf, type Run, type RunRef, type TaskRef } from '../../core/run/run.ts';
import { storedIdOf } from '../../core/run/stored-ids.ts';
import { untouchedTask, type TaskRecord } from '../../core/task/task-record.ts';
import type { Key, TableReader } from '../ports/table.ts';
import { partitions } from '../store/keys.ts';
import { storeOf } from '../store/store.ts';

/** With the generation, it differs from the name of an expired run that had the same id. */
export function runStorageName({ dag, run, generation }: RunRef): string {
  return generation === undefined ? `${dag}#${run}` : `${dag}#${run}#${generation}`;
}

export function taskPartitionOf(ref: RunRef): string {
  return partitions.tasks + runStorageName(ref);
}

const payload = v.optional(v.union([v.object({ json: v.string() }), v.object({ blob: v.string() })]));
const number = v.optional(v.number());

/** The fields that decisions rest on. Valibot loads in a fraction of zod's time, which every command would pay. */
const shape = v.object({
  fence: v.number(),
  lease: v.optional(v.object({ owner: v.string(), token: v.string(), until: v.number() })),
  tries: v.array(
    v.object({
      number: v.number(),
      fence: v.number(),
      startedAt: v.number(),
      endedAt: number,
      outcome: v.optional(
        v.variant('kind', [
          v.object({ kind: v.literal('succeeded'), chosen: v.optional(v.array(v.number())) }),
          v.object({ kind: v.picklist(['failed', 'skipped', 'revoked']), reason: v.string() }),
          v.object({
            kind: v.literal('lost'),
            reason: v.string(),
            cause: v.picklist(['died', 'stopped', 'missing']),
          }),
          v.object({ kind: v.literal('later'), reason: v.string(), at: number }),
        ]),
      ),
    }),
  ),
  output: payload,
  values: payload,
  details: payload,
  state: payload,
  job: v.optional(v.string()),
});

/** Task code can write these records. One that makes no sense must not stall its run, so its task runs again and its output is missing. */
const DAMAGED: TaskRecord = { ...untouchedTask, output: { blob: "in a task's damaged record" } };

/** A worker of 0.1.0 that drains after the upgrade cannot read its run, and reports that as the task's own failure. */
const UNREADABLE_RUN = /stored state has format \d+, and this Millrace reads 1\./;

function parseRecord(stored: TaskRecord): TaskRecord {
  if (!v.is(shape, stored)) return DAMAGED;
  const latest = stored.tries.at(-1);
  if (latest?.outcome?.kind === 'failed' && UNREADABLE_RUN.test(latest.outcome.reason))
    latest.outcome = { kind: 'lost', cause: 'stopped', reason: latest.outcome.reason };
  return stored;
}

/** Workers outlive a deploy and write these, so a change here may only add fields. */
export const taskRecords = storeOf<TaskRef, TaskRecord>(
  (ref) => ({ partition: taskPartitionOf(ref), sort: storedIdOf(ref) }),
  { unpack: parseRecord },
);

/** The records of some of a run's tasks, in their order. */
export async function readTasks(
  table: TableReader,
  run: Pick<Run, 'dag' | 'id' | 'generation' | 'storedIds'>,
  tasks: readonly { id: string }[],
): Promise<TaskRecord[]> {
  const refs = tasks.map(({ id }) => withFields(refOf(run), { task: id }));
  return (await taskRecords.readMany(table, refs)).map((one) => one?.value ?? untouchedTask);
}

/** The records of one mapped task's first items in a slice. DynamoDB bills one query by its size, and so for far less than as many reads. */
export async function readItemRecords(
  table: TableReader,
  slice: RunRef,
  id: string,
  count: number,
): Promise<TaskRecord[]> {
  const keyAt = (at: number): Key => taskRecords.keyOf({ ...slice, task: itemTaskId(id, at) });
  const { partition, sort: from } = keyAt(0);
  const rows = await table.range({ partition, from, to: `${from.slice(0, -1)}~` });
  const records = new Map(rows.map((row) => [row.sort, taskRecords.fromRow(row).value]));
  return Array.from({ length: count }, (_, at) => records.get(keyAt(at).sort) ?? untouchedTask);
}

/** The task that a person named. One that has run here and has since left the graph is found too, with the index -1. */
export async function readTaskIn(
  table: TableReader,
  run: Run,
  graph: Graph,
  typed: string,
): Promise<{ index: number; ref: TaskRef; record: TaskRecord }> {
  const ref = { ...refOf(run), task: normalId(typed) };
  const record =
    idMistake(ref.task) && !graph.indexOf.has(ref.task)
      ? undefined
      : (await taskRecords.read(table, ref))?.value;
  const index = record ? (graph.indexOf.get(ref.task) ?? -1) : findTask(graph, typed);
  return { index, ref, record: record ?? untouchedTask };
}

export async function readTask(table: TableReader, ref: TaskRef): Promise<TaskRecord> {
  return (await taskRecords.read(table, ref))?.value ?? untouchedTask;
}
