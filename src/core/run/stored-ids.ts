/** A task's record and logs stay where they are when its run moves to a graph that has renamed it. */
import { taskAt, type Graph } from '../graph/graph.ts';
import { matchOf } from '../graph/renames.ts';
import { splitHash, mappedTaskId } from '../graph/slice-graph.ts';
import type { TaskSpec } from '../graph/spec.ts';
import type { Run, StoredIds, TaskRef } from './run.ts';

/** No id can hold it. */
const REUSED_MARK = '~';

export function storedIdOf({ task, storedIds }: Pick<TaskRef, 'task' | 'storedIds'>): string {
  if (!storedIds) return task;
  const id = mappedTaskId(task);
  return (Object.hasOwn(storedIds, id) ? (storedIds[id] ?? id) : id) + task.slice(id.length);
}

/** What a message about one task needs of them. */
export function storedIdsFor({ storedIds }: Pick<Run, 'storedIds'>, task: string): StoredIds | undefined {
  const id = storedIds && mappedTaskId(task);
  return id === undefined ? undefined : { [id]: storedIdOf({ task: id, storedIds }) };
}

/** Entries for former ids stay, as a try that is being stopped still goes by one. */
export function storedIdsOn({ storedIds }: Run, from: Graph, to: Graph): StoredIds | undefined {
  const storedAs = ({ id }: TaskSpec): string => storedIdOf({ task: mappedTaskId(id), storedIds });
  const carried = matchOf(to, from).map((task) => (task === undefined ? task : storedAs(taskAt(from, task))));
  const taken = new Set(carried);
  const next = new Map(Object.entries(storedIds ?? {}));
  for (const [task, spec] of to.spec.tasks.entries()) {
    if (spec.itemOf && spec.itemOf.at > 0) continue;
    const id = mappedTaskId(spec.id);
    // A new task may take an id that a renamed one is still stored under.
    const isReused = taken.has(storedAs(spec));
    const stored = carried[task] ?? (isReused ? id + REUSED_MARK + splitHash(to.hash).own : storedAs(spec));
    if (stored === id) next.delete(id);
    else next.set(id, stored);
  }
  return next.size > 0 ? Object.fromEntries(next) : undefined;
}
