/** Opens a draft of a run for a request, or for its preview. */
import { DamageError, damageOf } from '../../core/base/errors.ts';
import { itemAt } from '../../core/base/item-at.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { matchOf } from '../../core/graph/renames.ts';
import { noteDeliveries } from '../../core/run/deliveries.ts';
import { openDraft, type Draft } from '../../core/run/draft.ts';
import { lacksTasksOf, moveDraft } from '../../core/run/move.ts';
import type { DagCode } from '../../core/run/pins.ts';
import { takeResults } from '../../core/run/results.ts';
import { blankRun, phaseAt, stoppedTaskId, type Run } from '../../core/run/run.ts';
import { settle } from '../../core/run/settle.ts';
import { hasEnded } from '../../core/run/status.ts';
import type { TaskRecord } from '../../core/task/task-record.ts';
import type { Reader } from '../context/engine.ts';
import { loadGraph } from '../records/specs.ts';
import { readTasks } from '../records/tasks.ts';
import type { Stored } from '../store/store.ts';

export interface DraftOptions {
  /** The graph that an idle run moves to. */
  newest?: Graph;
  /** What the tasks that the request opens are pinned to. If it is older than `newest`, the run moves to its graph. */
  code?: DagCode;
  /** The request runs tasks again, so an active run moves too if its own graph could not be run to its end. */
  restarts?: boolean;
  /** The run to start from, if there is none. */
  blank?: Run;
}

/** The ids of the dispatched tasks that are to be looked into by a time, and of all that are being stopped. */
export function tasksToLookAt(run: Run, graph: Graph, by: number): string[] {
  return run.active
    .filter(({ task, at }) => at <= by && phaseAt(run, task) === 'dispatched')
    .map(({ task }) => taskAt(graph, task).id)
    .concat(run.revocations.map((one) => stoppedTaskId(one, graph)));
}

export async function readTasksById(
  { table }: Reader,
  run: Run,
  some: Iterable<string>,
): Promise<Map<string, TaskRecord>> {
  const tasks = [...new Set(some)].map((id) => ({ id }));
  return new Map((await readTasks(table, run, tasks)).map((record, at) => [itemAt(tasks, at).id, record]));
}

/** The draft has taken in the results that tasks have recorded since the run's last step. */
export async function readDraft(
  reader: Reader,
  stored: Stored<Run> | undefined,
  { newest, code, restarts, blank }: DraftOptions,
  readActive = (run: Run, graph: Graph): Promise<Map<string, TaskRecord>> =>
    readTasksById(reader, run, tasksToLookAt(run, graph, Infinity)),
): Promise<Draft | undefined> {
  const run = stored?.value ?? blank;
  if (!run) return undefined;
  const { blobs, clock, timing } = reader;
  const version = (stored?.version ?? run.generation ?? 0) + 1;
  const own = run.spec === newest?.hash ? newest : await loadGraph(blobs, run.spec).catch(damageOf);
  if (own instanceof DamageError) {
    if (!newest || !restarts) throw own;
    // Without its graph, nothing that the run says of its tasks can be read.
    const { generation, grant, createdAt, notes } = run;
    const kept = { generation, grant, createdAt, notes, asked: { turn: run.asked.turn } };
    const fresh = blankRun(newest, run.id, run.interval, run.request);
    return openDraft({ ...fresh, ...kept }, newest, clock.now(), version, code);
  }
  const draft = openDraft(run, own, clock.now(), version, code);
  if (run.active.length > 0 || run.revocations.length > 0) {
    const records = await readActive(run, own);
    takeResults(draft, records, timing);
    settle(draft);
    noteDeliveries(draft, records);
  }
  const to = newest && graphToMoveTo(own, newest, code);
  if (!to || to.hash === own.hash) return draft;
  const moves = !draft.wasActive || (restarts && (hasEnded(run.status) || lacksTasksOf(own, to)));
  return moves ? moveDraft(draft, to) : draft;
}

/** A request's own graph, unless a move to it would lose the history of a task that the DAG has gained since. */
export function graphToMoveTo(own: Graph, newest: Graph, code: DagCode | undefined): Graph {
  if (!code || code.graph.hash === newest.hash) return newest;
  const [kept, current] = [matchOf(own, code.graph), matchOf(own, newest)];
  return kept.some((index, task) => index === undefined && current[task] !== undefined) ? newest : code.graph;
}
