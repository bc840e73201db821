/** The grid's rows: tasks, under groups made from the dotted prefixes of their ids. */
import type { GraphTask } from '../api/types.ts';

export interface Row {
  /** A task's id, or a group's prefix with its last dot. */
  id: string;
  label: string;
  depth: number;
  /** The places of the tasks that it stands for. */
  tasks: number[];
  task?: GraphTask;
  children: Row[];
}

/** Each group stands where its first task would. */
export function treeOf(tasks: readonly GraphTask[], shown: (task: GraphTask, at: number) => boolean): Row[] {
  const top: Row[] = [];
  const groups = new Map<string, Row>();
  for (const [at, task] of tasks.entries()) {
    if (!shown(task, at)) continue;
    const parts = task.id.split('.').includes('') ? [task.id] : task.id.split('.');
    let siblings = top;
    for (const [depth, label] of parts.slice(0, -1).entries()) {
      const id = `${parts.slice(0, depth + 1).join('.')}.`;
      let group = groups.get(id);
      if (!group) {
        groups.set(id, (group = { id, label, depth, tasks: [], children: [] }));
        siblings.push(group);
      }
      group.tasks.push(at);
      siblings = group.children;
    }
    siblings.push({
      id: task.id,
      label: parts.at(-1) ?? '',
      depth: parts.length - 1,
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

/** What selects these rows' tasks in a request. */
export function patternOf(rows: readonly Row[]): string {
  const outermost = rows.filter(
    (row) => !rows.some((other) => other !== row && !other.task && row.id.startsWith(other.id)),
  );
  return outermost.map(({ id, task }) => (task ? id : `${id.replaceAll('.', '\\.')}.*`)).join(',');
}
