import type { RunRef } from '../../core/run/run.ts';
import type { TaskRecord } from '../../core/task-record.ts';

import { storeOf } from './store.ts';
import { partitions } from './keys.ts';

export interface TaskRef extends RunRef {
  task: string;
}

/** Names one run, and no other that has had its id. */
export function nameOf({ dag, run, life }: RunRef): string {
  return life === undefined ? `${dag}#${run}` : `${dag}#${run}#${life}`;
}

export function taskPartitionOf(ref: RunRef): string {
  return partitions.tasks + nameOf(ref);
}

export const taskRecords = storeOf<TaskRef, TaskRecord>((ref) => ({
  partition: taskPartitionOf(ref),
  sort: ref.task,
}));
