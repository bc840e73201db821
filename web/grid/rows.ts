/** The grid's rows: tasks, under groups made from the dotted prefixes of their ids. */
import { groupsOf } from '../dag/groups.ts';

export interface RowTask {
  id: string;
  shadow?: boolean;
  /** Only runs on this page have it. */
  former?: boolean;
}

export interface Row {
  /** A task's id, or a group's prefix with its last dot. */
  id: string;
  label: string;
  depth: number;
  /** The places of the tasks that it stands for. */
  tasks: number[];
  task?: RowTask;
  children: Row[];
}

/** Each group stands where its first task would. */
export function treeOf(tasks: readonly RowTask[], shown: (task: RowTask, at: number) => boolean): Row[] {
  const top: Row[] = [];
  const groups = new Map<string, Row>();
  for (const [at, task] of tasks.entries()) {
    if (!shown(task, at)) continue;
    let [siblings, outer, depth] = [top, '', 0];
    for (const id of groupsOf(task.id)) {
      let group = groups.get(id);
      if (!group) {
        groups.set(id, (group = { id, label: id.slice(outer.length, -1), depth, tasks: [], children: [] }));
        siblings.push(group);
      }
      group.tasks.push(at);
      [siblings, outer, depth] = [group.children, id, depth + 1];
    }
    siblings.push({
      id: task.id,
      label: task.id.slice(outer.length),
      depth,
      tasks: [at],
      task,
      children: [],
    });
  }
  return top;
}

export function visibleRows(tree: readonly Row[], isOpen: (group: Row) => boolean): Row[] {
  return tree.flatMap((row) =>
    !row.task && isOpen(row) ? [row, ...visibleRows(row.children, isOpen)] : row,
  );
}

/** What selects just the chosen ones of these tasks in a request. A group goes by a pattern only if all of it is chosen. */
export function patternOf(tasks: readonly RowTask[], chosen: ReadonlySet<string>): string {
  function partsOf(row: Row): string[] {
    if (!row.tasks.every((at) => chosen.has(tasks[at]?.id ?? ''))) return row.children.flatMap(partsOf);
    return [row.task ? row.id : `${row.id.replaceAll('.', '\\.')}.*`];
  }
  return treeOf(tasks, () => true)
    .flatMap(partsOf)
    .join(',');
}
