/** Python is large, so only the releases and the tries that need it get it. */
import { indexNamed, taskAt, type Graph } from './graph.ts';
import type { DagSpec } from './spec.ts';

export function needsPython({ python, tasks }: DagSpec): boolean {
  return python === true || tasks.some((task) => task.python);
}

/** `task` is the one whose work is called. A callback has none. */
export function callNeedsPython(graph: Graph, task: string | undefined): boolean {
  const index = task === undefined ? undefined : indexNamed(graph, task);
  return graph.spec.python === true || (index !== undefined && taskAt(graph, index).python === true);
}
