import type { RunRef } from '../../core/run/run.ts';
import type { TaskRecord } from '../../core/task-record.ts';
import type { Table } from '../ports/table.ts';
import { storeOf } from './store.ts';

export interface TaskRef extends RunRef {
  task: string;
}

function partitionOf({ dag, run }: RunRef): string {
  return `task#${dag}#${run}`;
}

export const taskRecords = storeOf<TaskRef, TaskRecord>((ref) => ({
  partition: partitionOf(ref),
  sort: ref.task,
}));

/** By task id. A task that was never claimed has no record. */
export async function tasksOfRun(table: Table, ref: RunRef): Promise<Map<string, TaskRecord>> {
  const rows = await table.range({ partition: partitionOf(ref) });
  return new Map(rows.map((row) => [row.sort, taskRecords.fromRow(row).value]));
}
