/** How a few tasks fared, run after run. */
import { itemAt } from '../../core/base/item-at.ts';
import { deadlinesOf } from '../../core/graph/deadline.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import { failureCounts, type TaskSpec } from '../../core/graph/spec.ts';
import { deliveredAt } from '../../core/run/deliveries.ts';
import { isMarked, stateOf } from '../../core/run/phase.ts';
import { phaseAt, refOf, type Run } from '../../core/run/run.ts';
import { untouchedTask, type TaskRecord } from '../../core/task/task-record.ts';
import { SECOND } from '../../core/time/duration.ts';
import type { TaskResult, Trends } from '../../replies/tasks.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { isoOrNull } from '../reads/labels.ts';
import { requireTasks } from '../reads/select-tasks.ts';
import { newestRuns } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { taskRecords } from '../records/tasks.ts';
import { staleCauses } from '../staleness/select-stale.ts';
import { PAGE_SIZES, type Paging } from '../store/page.ts';
import { headOf } from './run-summary.ts';
import { deadlineAt } from './run-timeline.ts';

/** Each costs a record for every run, and a chart with more lines cannot be read. */
const TASKS_SHOWN = 8;

/** Newest first. */
export async function viewTrends(
  reader: Reader,
  dag: KnownDag,
  { tasks, cursor, limit }: Paging & { tasks?: string },
): Promise<Trends> {
  const { table, blobs, clock } = reader;
  const { state, graph } = dag;
  const matched = await requireTasks(clock, graph, { tasks });
  const shown = mostTelling(graph, matched);
  const page = await newestRuns(table, state.id, { cursor, limit: Math.min(limit, PAGE_SIZES.usual) });
  const graphs = await Promise.all(page.items.map((run) => loadGraph(blobs, run.spec)));
  const refs = page.items.flatMap((run, at) =>
    shown.map(({ id }) => ({ ...refOf(run), task: idIn(itemAt(graphs, at), id, graph) })),
  );
  const records = await taskRecords.readMany(table, refs);
  const causesIn = await staleCauses(reader, dag, page.items);
  const items = page.items.map((run, at) => {
    const own = itemAt(graphs, at);
    const causes = causesIn(run, own);
    const results = shown.map(({ id }, index) => {
      const task = own.indexOf.get(idIn(own, id, graph)) ?? -1;
      const record = records[at * shown.length + index]?.value ?? untouchedTask;
      return { ...resultOf(run, own, task, record), stale: causes.get(task) };
    });
    return {
      ...headOf(run, own),
      deadline: deadlineAt(own.spec.deadline, run),
      landedAt: isoOrNull(deliveryOf(run, own, undefined)),
      results,
    };
  });
  return { tasks: shown.map(({ id }) => id), matched: matched.length, items, next: page.next };
}

/** Those with a deadline, and then the last: they are what others wait for. */
function mostTelling(graph: Graph, tasks: readonly number[]): TaskSpec[] {
  const isDue = (task: number): number => Number(taskAt(graph, task).deadline !== undefined);
  return tasks
    .toSorted((a, b) => isDue(b) - isDue(a) || b - a)
    .slice(0, TASKS_SHOWN)
    .sort((a, b) => a - b)
    .map((task) => taskAt(graph, task));
}

/** `task` is -1 if the run has no such task. */
function resultOf(run: Run, graph: Graph, task: number, record: TaskRecord): TaskResult {
  const { number = 0, startedAt = 0, endedAt, outcome } = record.tries.at(-1) ?? {};
  const succeededAt = outcome?.kind === 'succeeded' ? endedAt : undefined;
  return {
    tries: number,
    seconds: succeededAt === undefined ? null : (succeededAt - startedAt) / SECOND,
    landedAt: isoOrNull(deliveryOf(run, graph, task) ?? firstLanding(run, graph, task, record)),
    marked: isMarked(phaseAt(run, task)) || undefined,
    deadline: deadlineAt(graph.spec.tasks[task]?.deadline, run),
  };
}

/** What the deadline of a task has noted or, with no task, that of the DAG. */
function deliveryOf(run: Run, graph: Graph, task: number | undefined): number | undefined {
  return deliveredAt(
    run,
    deadlinesOf(graph).findIndex((deadline) => deadline.task === task),
  );
}

/** A mark leaves no try. It came with the run's latest request at the latest, and before the run could be delivered. */
function firstLanding(run: Run, graph: Graph, task: number, { tries }: TaskRecord): number | undefined {
  const phase = phaseAt(run, task);
  const wasNeeded = stateOf(phase) === 'success' && failureCounts(taskAt(graph, task));
  const times = [
    tries.find(({ outcome }) => outcome?.kind === 'succeeded')?.endedAt,
    phase === 'markedSuccess' ? run.request.at : undefined,
    wasNeeded ? deliveryOf(run, graph, undefined) : undefined,
  ].filter((time) => time !== undefined);
  return times.length > 0 ? Math.min(...times) : undefined;
}
