import type { RunRef } from '../../core/run/run.ts';
import type { TaskRecord } from '../../core/task-record.ts';

import { storeOf } from './store.ts';
import { partitions } from './keys.ts';

export interface TaskRef extends RunRef {
  task: string;
}

function partitionOf({ dag, run }: RunRef): string {
  return `${partitions.tasks}${dag}#${run}`;
}

export const taskRecords = storeOf<TaskRef, TaskRecord>((ref) => ({
  partition: partitionOf(ref),
  sort: ref.task,
}));
