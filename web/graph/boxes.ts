/** What the graph draws: a box for each task, or one for all the tasks of a folded group. */
import type { GraphTask } from '../api/types.ts';
import { groupsOf } from '../dag/groups.ts';

export interface Box {
  /** A task's id, or a group's prefix with its last dot. */
  id: string;
  /** The places of its tasks among all the DAG's. */
  tasks: number[];
  /** A group has none. */
  task?: GraphTask;
  parents: string[];
}

/** `tasks` has parents first, and so have the boxes, but for those that folding has joined in a ring. */
export function boxesOf(
  tasks: readonly GraphTask[],
  shown: (index: number) => boolean,
  folded: ReadonlySet<string>,
): Box[] {
  const boxes = new Map<string, Box>();
  const holders: (string | undefined)[] = [];
  for (const [index, task] of tasks.entries()) {
    if (!shown(index)) continue;
    const group = folded.size > 0 ? groupsOf(task.id).find((one) => folded.has(one)) : undefined;
    const id = (holders[index] = group ?? task.id);
    const box = boxes.get(id) ?? { id, tasks: [], task: group ? undefined : task, parents: [] };
    boxes.set(id, box);
    box.tasks.push(index);
    for (const parent of task.after) box.parents.push(holders[parent] ?? id);
  }
  for (const box of boxes.values()) box.parents = [...new Set(box.parents)].filter((id) => id !== box.id);
  return folded.size > 0 ? parentsFirst([...boxes.values()]) : [...boxes.values()];
}

/** A group stands at its first task, and may have to wait for the parents of its later ones. A ring is cut before its earliest box. */
function parentsFirst(boxes: readonly Box[]): Box[] {
  const placed = new Map<string, Box>();
  for (let left = boxes; left[0]; left = left.filter(({ id }) => !placed.has(id))) {
    const before = placed.size;
    for (const box of left) if (box.parents.every((id) => placed.has(id))) placed.set(box.id, box);
    if (placed.size === before) placed.set(left[0].id, left[0]);
  }
  return [...placed.values()];
}
