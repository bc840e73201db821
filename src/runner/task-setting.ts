/** A dispatch as its code sees it. An item is dispatched by its slice, and yet belongs to its mapped task and that task's run. */
import { DamageError } from '../core/base/errors.ts';
import { findTask, taskAt, type Graph } from '../core/graph/graph.ts';
import { itemTaskId, splitHash } from '../core/graph/slice-graph.ts';
import { ownerOf } from '../core/run/mapping.ts';
import type { RunRef, TaskRef } from '../core/run/run.ts';
import type { Interval } from '../core/time/timeline.ts';
import type { BlobReader } from '../engine/ports/blobs.ts';
import { loadList } from '../engine/records/lists.ts';
import { loadGraph } from '../engine/records/specs.ts';
import type { TaskWork } from '../engine/store/task-workload.ts';

export interface TaskSetting {
  /** The run and the graph that users know, and the task's index there. */
  run: RunRef;
  interval?: Interval;
  graph: Graph;
  task: number;
  item?: { index: number; json: string };
  /** Where a task of that graph is kept for this try. For an item, those of its own group are in its slice. */
  locate(task: number): TaskRef;
  /** The index of such a task in the graph that dispatched the try, if it is there. */
  dispatchedAs(task: number): number | undefined;
}

export async function readSetting(blobs: BlobReader, work: TaskWork): Promise<TaskSetting> {
  const { dag, generation, interval, slice } = work;
  const own = await loadGraph(blobs, work.spec);
  const { id, itemOf } = taskAt(own, findTask(own, work.task));
  const graph = itemOf ? await loadGraph(blobs, splitHash(work.spec).own) : own;
  const task = findTask(graph, itemOf?.task ?? id);
  const run = { dag, run: ownerOf(work.run), generation: slice ? slice.generation : generation };
  function locate(other: number): TaskRef {
    const { id: name, map } = taskAt(graph, other);
    return itemOf && map === taskAt(graph, task).map
      ? { dag, run: work.run, task: itemTaskId(name, itemOf.at) }
      : { ...run, task: name };
  }
  const dispatchedAs = (other: number): number | undefined => own.indexOf.get(locate(other).task);
  if (!itemOf) return { run, interval, graph, task, locate, dispatchedAs };
  const list = await loadList(blobs, slice?.list);
  if (!Array.isArray(list))
    throw new DamageError('Its list is damaged. Clear the task that made it, and this one.');
  const item = { index: (slice?.first ?? 0) + itemOf.at, json: JSON.stringify(list[itemOf.at]) };
  return { run, interval, graph, task, locate, dispatchedAs, item };
}
