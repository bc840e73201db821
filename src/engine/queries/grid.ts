/** Tasks by runs. An idle run costs one record, however many tasks it has. */
import { addTo } from '../../core/base/add-to.ts';
import { itemAt } from '../../core/base/item-at.ts';
import { allTasks, taskAt, type Graph } from '../../core/graph/graph.ts';
import { matchOf } from '../../core/graph/renames.ts';
import { countItems } from '../../core/items/result.ts';
import { mappingOf, sliceCount } from '../../core/run/mapping.ts';
import { isMarked, stateOf, taskStates, type TaskState } from '../../core/run/phase.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import type { Grid, GridRun } from '../../replies/runs.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { itemReader } from '../reads/read-items.ts';
import { readRun } from '../reads/select-runs.ts';
import { taskStateOf } from '../reads/task-state.ts';
import { newestRuns, positionOf, runsOf } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { readTasks } from '../records/tasks.ts';
import { staleCauses } from '../staleness/select-stale.ts';
import { PAGE_CHARACTERS, pageOf, type Paging } from '../store/page.ts';
import { headOf } from './run-summary.ts';

/** The records that a page reads beside its runs'. The newest runs are served first. */
interface Allowance {
  /** Only a task's record tells running from queued. The rest show as queued. */
  dispatches: number;
  /** Only slices tell how items stand. The rest show their total. */
  slices: number;
}

/** A cursor that begins so leads to the runs just after a position. */
const AFTER = '>';

const digits = new Map(taskStates.map((state, at) => [state, at.toString(36)]));

export interface GridQuery extends Paging {
  id?: string;
}

/** Newest first. With an `id` it is that run alone, on its own graph. */
export async function viewGrid(reader: Reader, dag: KnownDag, query: GridQuery): Promise<Grid> {
  const { id, cursor, limit } = query;
  if (id !== undefined) {
    const run = await readRun(reader, dag, { id });
    return (await fill(reader, dag, await loadGraph(reader.blobs, run.spec), [run])).grid;
  }
  const size = Math.min(limit, Math.floor(PAGE_CHARACTERS / dag.graph.spec.tasks.length));
  const after = cursor?.startsWith(AFTER) ? cursor.slice(AFTER.length) : undefined;
  const newer = after === undefined ? [] : await runsAfter(reader, dag, after, size);
  if (newer.length > 0) {
    const { grid } = await fill(reader, dag, dag.graph, newer);
    const items = grid.items.toReversed();
    return { ...grid, items, next: after, previous: AFTER + itemAt(items, 0).position };
  }
  const from = after === undefined ? cursor : undefined;
  const page = await newestRuns(reader.table, dag.state.id, { cursor: from, limit: size });
  const { grid, leftOut } = await fill(reader, dag, dag.graph, page.items);
  return { ...grid, next: leftOut ? positionOf(leftOut) : page.next, previous: from && AFTER + from };
}

/** Oldest first. It is empty if the page of the newest runs holds them all. */
async function runsAfter({ table }: Reader, dag: KnownDag, position: string, size: number): Promise<Run[]> {
  const runs = runsOf(table, dag.state.id, { from: `${position} `, page: size });
  const { items, next } = await pageOf(runs, size, positionOf);
  return next === undefined ? [] : items;
}

/** As many of the runs as fit a reply. The rows are the tasks of `shown`, and then those that only these runs have. */
async function fill(
  reader: Reader,
  dag: KnownDag,
  shown: Graph,
  runs: readonly Run[],
): Promise<{ grid: Grid; leftOut?: Run }> {
  const grid: Grid = { spec: shown.hash, legend: [...taskStates], former: [], items: [] };
  const causesIn = await staleCauses(reader, dag, runs);
  const allowance: Allowance = { dispatches: 500, slices: 200 };
  const former = new Map<string, number>();
  let characters = 0;
  function rowOfFormer(id: string): number {
    if (!former.has(id)) {
      former.set(id, shown.spec.tasks.length + grid.former.push(id) - 1);
      characters += id.length;
    }
    return former.get(id) ?? -1;
  }

  for (const run of runs) {
    if (characters > PAGE_CHARACTERS) return { grid, leftOut: run };
    const graph = await loadGraph(reader.blobs, run.spec);
    const rows = matchOf(graph, shown).map((row, task) => row ?? rowOfFormer(taskAt(graph, task).id));
    const running = await runningIn(reader, run, graph, allowance);
    const states = new Array<string | undefined>(shown.spec.tasks.length + former.size).fill(
      digits.get('none'),
    );
    const marked: number[] = [];
    rows.forEach((row, task) => {
      const phase = phaseAt(run, task);
      states[row] = digits.get(running.get(task) ?? stateOf(phase));
      if (isMarked(phase)) marked.push(row);
    });
    const item: GridRun = {
      ...headOf(run, graph),
      spec: graph.hash,
      position: positionOf(run),
      states: states.join(''),
      marked,
      stale: byReason(causesIn(run, shown)),
      mapped: (await itemsIn(reader, run, graph, allowance)).map((one) => ({
        ...one,
        task: itemAt(rows, one.task),
      })),
    };
    grid.items.push(item);
    characters += JSON.stringify(item).length;
  }
  return { grid };
}

function byReason(causes: ReadonlyMap<number, string>): GridRun['stale'] {
  const tasks = new Map<string, number[]>();
  for (const [task, reason] of causes) addTo(tasks, reason, task);
  return [...tasks].map(([reason, some]) => ({ reason, tasks: some }));
}

async function runningIn(
  { table }: Reader,
  run: Run,
  graph: Graph,
  allowance: Allowance,
): Promise<Map<number, TaskState>> {
  const tasks = run.active
    .map(({ task }) => task)
    .filter((task) => phaseAt(run, task) === 'dispatched')
    .slice(0, allowance.dispatches);
  allowance.dispatches -= tasks.length;
  const specs = tasks.map((task) => taskAt(graph, task));
  const records = await readTasks(table, run, specs);
  return new Map(tasks.map((task, at) => [task, taskStateOf(run, task, itemAt(records, at))]));
}

/** A task that has succeeded with no failed item needs no counting. */
async function itemsIn(
  reader: Reader,
  run: Run,
  graph: Graph,
  allowance: Allowance,
): Promise<GridRun['mapped']> {
  const itemsOf = itemReader(reader, run, graph);
  const found: GridRun['mapped'] = [];
  for (const task of run.maps ? allTasks(graph) : []) {
    const { id, map } = taskAt(graph, task);
    const mapping = mappingOf(run, map);
    if (!mapping?.list) continue;
    const isClean = phaseAt(run, task) === 'succeeded' && !mapping.failing.includes(id);
    const phases = isClean || sliceCount(mapping) > allowance.slices ? undefined : await itemsOf(task);
    if (phases) allowance.slices -= sliceCount(mapping);
    found.push({ task, items: phases ? countItems(phases) : { total: mapping.list.total } });
  }
  return found;
}
