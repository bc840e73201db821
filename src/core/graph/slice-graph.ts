/**
 * The graph of a slice. It begins with a stand-in for each task outside the group that the items must see. Then come
 * the group's tasks for the first item, those for the second, and so on.
 */
import { graphOf, taskAt, type Graph } from './graph.ts';
import { renumbered } from './rules.ts';
import type { TaskSpec } from './spec.ts';

/** Neither an id nor a hash can hold these. */
const MAP_MARK = ':';
const ITEM_MARK = '#';

/** The mapped task or group that a slice is for, and how many items it can hold. */
export interface SliceShape {
  map: string;
  size: number;
}

export function sliceHash(graph: Graph, { map, size }: SliceShape): string {
  return [graph.hash, map, size].join(MAP_MARK);
}

/** The hash of the DAG's own graph and, for a slice's, its shape. */
export function splitHash(hash: string): { own: string; shape?: SliceShape } {
  const [own = hash, map, size] = hash.split(MAP_MARK);
  return { own, shape: map === undefined ? map : { map, size: Number(size) } };
}

export function itemTaskId(task: string, at: number): string {
  return `${task}${ITEM_MARK}${at}`;
}

/** The id of an item's mapped task, or else the same id. */
export function mappedTaskId(id: string): string {
  return id.split(ITEM_MARK, 1)[0] ?? id;
}

/** Whether a mapped task has a parent in its own group. The rule of any other is judged once, for all its items. */
function hasParentInside(graph: Graph, { after, map }: TaskSpec): boolean {
  return after.some((parent) => taskAt(graph, parent).map === map);
}

/** A shadow stands for its rule's verdict. If that rule counts no task of the group, it is the same for every item. */
function isSameForAll(graph: Graph, task: TaskSpec, map: string): boolean {
  return task.map !== map || (task.shadow === true && !hasParentInside(graph, task));
}

/** The parents that the rules of single items count, and that every item sees as its run does. */
export function outsideParentsOf(graph: Graph, map: string): number[] {
  const parents = (graph.mapped.get(map) ?? [])
    .map((task) => taskAt(graph, task))
    .flatMap((task) => (hasParentInside(graph, task) ? task.after : []));
  return [...new Set(parents)].filter((parent) => isSameForAll(graph, taskAt(graph, parent), map));
}

export function sliceGraphOf(graph: Graph, shape: SliceShape): Graph {
  const { map, size } = shape;
  const mapped = graph.mapped.get(map) ?? [];
  const outside = outsideParentsOf(graph, map);
  const tasks = outside.map((task): TaskSpec => {
    const { id, retries, retryDelay, retryBackoff, maxRetryDelay, timeout } = taskAt(graph, task);
    const times = { retries, retryDelay, retryBackoff, maxRetryDelay, timeout };
    return { id, kind: 'task', after: [], rule: 'always', priority: 0, ...times };
  });
  const standIns = new Map(outside.map((task, at) => [task, at]));
  for (let at = 0; at < size; at++) {
    const first = tasks.length;
    const placed = (task: number): number => standIns.get(task) ?? first + mapped.indexOf(task);
    for (const task of mapped) {
      const spec = taskAt(graph, task);
      const after = hasParentInside(graph, spec) ? spec.after.map(placed) : [];
      tasks.push({
        ...spec,
        id: itemTaskId(spec.id, at),
        renamedFrom: spec.renamedFrom?.map((id) => itemTaskId(id, at)),
        itemOf: { task: spec.id, at },
        after,
        rule: after.length > 0 ? renumbered(spec.rule, placed) : 'always',
        map: undefined,
        dependsOnPast: undefined,
        reads: undefined,
        writes: undefined,
        latestOnly: undefined,
        deadline: undefined,
      });
    }
  }
  const spec = { ...graph.spec, tasks, maps: undefined, timeout: undefined, deadline: undefined };
  return graphOf(spec, sliceHash(graph, shape));
}

/** The id of each mapped task in a slice's graph, with the index of its first item. */
export function firstItemsOf({ spec }: Graph): Map<string, number> {
  const firsts = new Map<string, number>();
  for (const [task, { itemOf }] of spec.tasks.entries()) {
    if (itemOf && itemOf.at > 0) break;
    if (itemOf) firsts.set(itemOf.task, task);
  }
  return firsts;
}
