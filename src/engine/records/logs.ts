/** A try's log is a series of blobs, numbered from 0, and then the `logEnd` in the task's record. */
import { hashOf } from './format.ts';
import type { TaskRef } from './tasks.ts';
import { blobPrefixes } from './keys.ts';

/** A name for a task in one run that is safe in any path. Ids can be too long for one. */
export function slugOf({ dag, run, task }: TaskRef): string {
  return hashOf(`${dag}/${run}/${task}`);
}

export function logChunkKey(ref: TaskRef, tryNumber: number, chunk: number): string {
  const slug = slugOf(ref);
  return `${blobPrefixes.logs}${slug.slice(0, 2)}/${slug}-${tryNumber}-${chunk}.log`;
}
