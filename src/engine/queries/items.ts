/** The items of a run's mapped tasks, as users see them. */
import { damageOf, InputError } from '../../core/base/errors.ts';
import { itemAt } from '../../core/base/item-at.ts';
import { clip } from '../../core/base/words.ts';
import { allTasks, findTask, taskAt, type Graph } from '../../core/graph/graph.ts';
import type { TaskSpec } from '../../core/graph/spec.ts';
import { countItems } from '../../core/items/result.ts';
import { mappingOf } from '../../core/run/mapping.ts';
import { stateOf, type Phase, type TaskState } from '../../core/run/phase.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import type { ItemView, MappedTask } from '../../replies/tasks.ts';
import type { Reader } from '../context/engine.ts';
import { findItems, itemReader } from '../reads/read-items.ts';
import { loadList } from '../records/lists.ts';
import { loadGraph } from '../records/specs.ts';
import { readTasks } from '../records/tasks.ts';
import { pageOf, pageWithin, readNumberCursor, type Page, type Paging } from '../store/page.ts';
import { taskView } from './run-view.ts';

const VALUE_CHARACTERS = 200;

export const itemOrders = ['index', 'failedFirst'] as const;

export interface ItemsQuery {
  task: string;
  /** As in the counts, `queued` takes in those that are running. */
  state?: TaskState;
  /** Words that an item's value must hold, in any order, or else its index. */
  search?: string;
  order?: (typeof itemOrders)[number];
}

/** The mapped tasks that have their list, each with its counts. */
export async function listMapped(
  reader: Reader,
  run: Run,
  { cursor, limit }: Paging,
): Promise<Page<MappedTask>> {
  const graph = await loadGraph(reader.blobs, run.spec);
  const itemsOf = itemReader(reader, run, graph);
  async function* all(): AsyncGenerator<MappedTask> {
    for (const task of allTasks(graph).slice(cursor === undefined ? 0 : findTask(graph, cursor))) {
      const phases = await itemsOf(task);
      if (phases) yield { task: taskAt(graph, task).id, items: countItems(phases) };
    }
  }
  return pageOf(all(), limit, ({ task }) => task);
}

/** A task that has no list yet has no items. */
export async function listItems(
  reader: Reader,
  run: Run,
  query: ItemsQuery & Paging,
): Promise<Page<ItemView>> {
  const { state, search = '', order, cursor = '0', limit } = query;
  const graph = await loadGraph(reader.blobs, run.spec);
  const task = findTask(graph, query.task);
  const { id, map } = taskAt(graph, task);
  if (map === undefined) throw new InputError(`${id} has no "each", and so no items.`);
  const first = readNumberCursor(cursor, 'a page of items');
  const phases = (await itemReader(reader, run, graph)(task)) ?? [];
  const states = phases.map(stateOf);
  const placeOf = (index: number): number =>
    order === 'failedFirst' && states[index] !== 'failed' ? states.length + index : index;
  const counted = state === 'running' ? 'queued' : state;
  const isFound = searchIn(search.trim() ? await valuesOf(reader, run, map) : [], search);
  const wanted = [...states.keys()]
    .filter((index) => placeOf(index) >= first && (!counted || states[index] === counted) && isFound(index))
    .sort((a, b) => placeOf(a) - placeOf(b));

  async function* all(): AsyncGenerator<ItemView> {
    for (let from = 0; from < wanted.length; from += limit + 1) {
      const views = await viewItems(reader, run, graph, task, phases, wanted.slice(from, from + limit + 1));
      yield* views.filter((view) => state !== 'running' || view.state === state);
    }
  }
  const cursorOf = ({ index }: ItemView): string => String(placeOf(index));
  const page = await pageOf(all(), limit, cursorOf);
  return pageWithin(page.items, cursorOf, page.next);
}

/** A list that is damaged has no values to show. */
async function valuesOf({ blobs }: Reader, run: Run, map: TaskSpec['map']): Promise<unknown[]> {
  const list = await loadList(blobs, mappingOf(run, map)?.list?.payload).catch(damageOf);
  return Array.isArray(list) ? (list as unknown[]) : [];
}

function searchIn(list: readonly unknown[], typed: string): (index: number) => boolean {
  const words = typed.toLowerCase().match(/\S+/g);
  if (!words) return () => true;
  return (index) => {
    const value = list[index];
    const text = (typeof value === 'string' ? value : JSON.stringify(value ?? null)).toLowerCase();
    return String(index) === typed.trim() || words.every((word) => text.includes(word));
  };
}

/** Some items of a mapped task, whose `phases` are known. */
export async function viewItems(
  reader: Reader,
  run: Run,
  graph: Graph,
  task: number,
  phases: readonly Phase[],
  indexes: readonly number[],
): Promise<ItemView[]> {
  const list = await valuesOf(reader, run, taskAt(graph, task).map);
  const found = (await findItems(reader, run, graph, task, indexes)).map((one, at) => ({
    ...one,
    index: itemAt(indexes, at),
  }));
  const views = new Map<number, ItemView>();
  for (const slice of new Set(found.map((one) => one.run))) {
    const here = found.filter((one) => one.run === slice);
    const records = await readTasks(reader.table, slice, here);
    for (const [at, { index, id, graph: own }] of here.entries()) {
      const inSlice = own.indexOf.get(id) ?? -1;
      const view = taskView(slice, inSlice, itemAt(records, at));
      // Until its mapped task begins, an item stands as that does.
      if (phaseAt(slice, inSlice) === 'none') view.state = stateOf(itemAt(phases, index));
      const value = index in list ? clip(JSON.stringify(list[index]), VALUE_CHARACTERS) : '';
      views.set(index, { index, value, ...view });
    }
  }
  return indexes.flatMap((index) => views.get(index) ?? []);
}
