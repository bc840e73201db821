import { addTo } from '../base/add-to.ts';
import { NotFoundError } from '../base/errors.ts';
import { normalId } from '../base/ids.ts';
import { itemAt } from '../base/item-at.ts';
import { suggest } from '../base/words.ts';
import { scopesOf, type Scopes } from './scopes.ts';
import { hasInputs, type Count, type DagSpec, type TaskSpec } from './spec.ts';

/** A spec with the look-ups that decisions need, built once. */
export interface Graph {
  hash: string;
  spec: DagSpec;
  children: number[][];
  indexOf: ReadonlyMap<string, number>;
  /** By the ids in `renamedFrom`. */
  formerIndexOf: ReadonlyMap<string, number>;
  shadows: number[];
  dependOnPast: number[];
  readers: number[];
  writers: number[];
  /** The tasks that are made from something outside their run. */
  withInputs: number[];
  scopes: Scopes;
  skippersAbove: ReadonlyMap<number, number[]>;
  latestOnly: number[];
  /** Its tasks in groups that go out in turn: production before shadows, and then by priority. */
  ranks: number[][];
  waits: number[];
  triggers: number[];
  /** The tasks of each entry of the spec's `maps`. */
  mapped: ReadonlyMap<string, number[]>;
  /** Its tasks, grouped by the pools that they take from. */
  poolGroups: number[][];
  /** The pools that its tasks take from, in name order. */
  pools: string[];
}

export function graphOf(spec: DagSpec, hash: string): Graph {
  const children = spec.tasks.map((): number[] => []);
  spec.tasks.forEach((task, index) => {
    for (const parent of task.after) itemAt(children, parent).push(index);
  });
  const where = (test: (task: TaskSpec) => unknown): number[] =>
    spec.tasks.flatMap((task, index) => (test(task) ? [index] : []));
  return {
    hash,
    spec,
    children,
    indexOf: new Map(spec.tasks.map((task, index) => [task.id, index])),
    formerIndexOf: new Map(
      spec.tasks.flatMap(({ renamedFrom = [] }, index) => renamedFrom.map((id) => [id, index] as const)),
    ),
    shadows: where((task) => task.shadow),
    dependOnPast: where((task) => task.dependsOnPast),
    readers: where((task) => task.reads),
    writers: where((task) => task.writes),
    withInputs: where(hasInputs),
    latestOnly: where((task) => task.latestOnly),
    waits: where((task) => task.awaits),
    triggers: where((task) => task.triggers),
    mapped: mappedOf(spec.tasks),
    skippersAbove: skippersOf(spec.tasks),
    scopes: scopesOf(spec.tasks, children),
    poolGroups: poolGroupsOf(spec.tasks),
    pools: [...new Set(spec.tasks.flatMap((task) => poolsOf(task)))].sort(),
    ranks: ranksOf(spec.tasks),
  };
}

function mappedOf(tasks: readonly TaskSpec[]): Map<string, number[]> {
  const mapped = new Map<string, number[]>();
  for (const [task, { map }] of tasks.entries()) if (map !== undefined) addTo(mapped, map, task);
  return mapped;
}

function poolGroupsOf(tasks: readonly TaskSpec[]): number[][] {
  const groups = new Map<string, number[]>();
  for (const [task, { pools = {} }] of tasks.entries()) {
    const names = Object.keys(pools).join();
    addTo(groups, names, task);
  }
  return [...groups.values()];
}

function ranksOf(tasks: readonly TaskSpec[]): number[][] {
  const compare = (one: number, other: number): number => {
    const [a, b] = [itemAt(tasks, one), itemAt(tasks, other)];
    return Number(a.shadow ?? false) - Number(b.shadow ?? false) || b.priority - a.priority;
  };
  const ranks: number[][] = [];
  for (const task of [...tasks.keys()].sort(compare)) {
    const rank = ranks.at(-1);
    if (rank && compare(itemAt(rank, 0), task) === 0) rank.push(task);
    else ranks.push([task]);
  }
  return ranks;
}

export function taskAt(graph: Graph, index: number): TaskSpec {
  return itemAt(graph.spec.tasks, index);
}

export function allTasks(graph: Graph): number[] {
  return [...graph.spec.tasks.keys()];
}

/** The task that has this id, or had it. */
export function indexNamed({ indexOf, formerIndexOf }: Graph, id: string): number | undefined {
  return indexOf.get(id) ?? formerIndexOf.get(id);
}

/** The index of a task that a person named. */
export function findTask(graph: Graph, id: string): number {
  const index = indexNamed(graph, normalId(id));
  if (index !== undefined) return index;
  throw new NotFoundError(`${graph.spec.id} has no task "${id}". ${suggest(id, [...graph.indexOf.keys()])}`);
}

/** The given tasks and all that can be reached from them, nearest first, by way of tasks that `enter` lets in. */
export function reach(
  graph: Graph,
  from: Iterable<number>,
  direction: 'upstream' | 'downstream',
  enter: (task: number) => boolean = () => true,
): Set<number> {
  const found = new Set(from);
  for (const task of found) {
    const next = direction === 'upstream' ? taskAt(graph, task).after : itemAt(graph.children, task);
    for (const other of next) if (enter(other)) found.add(other);
  }
  return found;
}

/** The children that a branch means by an id: the one of that id, or else those in the group of that id. */
export function childrenNamed(graph: Graph, branch: number, id: string): number[] {
  const named = indexNamed(graph, id);
  if (named !== undefined) return taskAt(graph, named).after.includes(branch) ? [named] : [];
  return itemAt(graph.children, branch).filter((child) => taskAt(graph, child).id.startsWith(`${id}.`));
}

/** The tasks whose outputs make a mapped task's list. A fixed list has none. */
export function listMakersOf(graph: Graph, map: string | undefined): number[] {
  const makersOf = (count: Count): number[] =>
    typeof count === 'number' ? [] : 'task' in count ? [count.task] : count.of.flatMap(makersOf);
  const list = map === undefined ? undefined : graph.spec.maps?.[map]?.list;
  return !list || 'json' in list ? [] : makersOf('count' in list ? list.count : list);
}

/** The tasks that one which `skips` has a say over. */
export function skippableBy(graph: Graph, task: number): number[] {
  const children = itemAt(graph.children, task);
  return taskAt(graph, task).skips === 'descendants' ? [...reach(graph, children, 'downstream')] : children;
}

/** For each task, those that may skip it from further up than its parents. */
function skippersOf(tasks: readonly TaskSpec[]): Map<number, number[]> {
  const above = new Map<number, number[]>();
  for (const [task, { after }] of tasks.some(({ skips }) => skips) ? tasks.entries() : []) {
    const own = after.filter((parent) => itemAt(tasks, parent).skips === 'descendants');
    const all = new Set([...own, ...after.flatMap((parent) => above.get(parent) ?? [])]);
    if (all.size > 0) above.set(task, [...all]);
  }
  return above;
}

export function poolsOf({ pools = {}, drawsOn }: TaskSpec): string[] {
  return Object.keys(pools).concat(drawsOn ?? []);
}

export function isProduction(graph: Graph, task: number): boolean {
  return !taskAt(graph, task).shadow;
}

/** A task's parents, where each that `isPassed` is replaced by its own parents, and so on upwards. */
export function parentsThrough(graph: Graph, task: number, isPassed: (task: number) => boolean): number[] {
  const parents = [...reach(graph, [task], 'upstream', isPassed)].flatMap((one) => taskAt(graph, one).after);
  return [...new Set(parents)].filter((parent) => !isPassed(parent));
}
