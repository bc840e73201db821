/** A result is not final while a backfill, a clear or a mark that will replace it is on its way there. */

import { isAmong, type Backfill } from '../../core/backfills/backfill.ts';
import { listedTasks, positionIn } from '../../core/backfills/plan.ts';
import { positionOfRun, type RefreshPlan } from '../../core/backfills/refresh-plan.ts';
import { itemAt } from '../../core/base/item-at.ts';
import { isProduction, taskAt, type Graph } from '../../core/graph/graph.ts';
import { backfillStatus, tasksToRun } from '../../core/run/backfill-request.ts';
import type { Replacer } from '../../core/run/past.ts';
import { isIdle, phaseAt, refOf, type Run, type RunRef } from '../../core/run/run.ts';
import type { DagState } from '../../core/schedule/dag-state.ts';
import { isAheadOf, type RangeRequest } from '../../core/schedule/range-request.ts';
import type { Reader } from '../context/engine.ts';
import type { BlobReader } from '../ports/blobs.ts';
import { backfillIdOf, backfillRecords, loadPlan, requestIdOf } from '../records/backfills.ts';
import { loadJson } from '../records/payloads.ts';
import { runRecords } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { refOfBackfill } from '../records/subscriptions.ts';
import { refreshedTasks } from './refreshed-tasks.ts';
import { selectTasks, type TaskSelection } from './select-tasks.ts';

/** Who will replace a task's result in a run or, with no task, that of any production task. */
export type ReplacerOf = (run: Run, graph: Graph, task?: string) => Promise<Replacer | undefined>;

/** Call it before the runs are read. Otherwise a request that is applied between the two reads shows in neither. */
export async function readReplacers(reader: Reader, state: DagState): Promise<ReplacerOf> {
  const { table, blobs, clock } = reader;
  const listed = await backfillRecords.readMany(table, state.backfills?.map(({ id }) => id) ?? []);
  const backfills = listed.flatMap((one) =>
    one && ['running', 'paused'].includes(one.value.state) ? one.value : [],
  );

  return async (run, graph, id) => {
    const counts = (task: number): boolean =>
      id === undefined ? isProduction(graph, task) : taskAt(graph, task).id === id;
    for (const request of state.requests ?? []) {
      if (request.action === 'cancel' || !isAheadOf(request, run.id, run)) continue;
      const selection = await selectionOf(blobs, request);
      const newest = await loadGraph(blobs, state.spec);
      if (!selection.failed && (await selectTasks(clock, graph, selection, newest)).tasks.some(counts))
        return { kind: 'request', action: request.action };
    }
    for (const backfill of backfills) {
      if ([...(await tasksAhead(reader, backfill, run, graph))].some(counts))
        return { kind: 'backfill', id: backfill.id, paused: backfill.state === 'paused' };
    }
    return undefined;
  };
}

async function tasksAhead(
  reader: Reader,
  backfill: Backfill,
  run: Run,
  graph: Graph,
): Promise<Iterable<number>> {
  const plan = await loadPlan(reader.blobs, backfill);
  const position = 'runs' in plan ? positionOfRun(plan, refOf(run)) : positionIn(plan, run.interval?.start);
  const isAhead = backfill.active.includes(position) || isAmong(backfill.todo, position);
  if (!isAhead || backfillStatus(run, graph, requestIdOf(backfill)) !== 'absent') return [];
  if ('runs' in plan) {
    const givesWay = !backfill.active.includes(position) && (await waitsForOthers(reader, backfill, plan));
    return givesWay ? [] : refreshedTasks(reader.blobs, plan, position, graph);
  }
  const listed = listedTasks(plan, position, await loadGraph(reader.blobs, plan.spec), graph);
  return tasksToRun(run, graph, (task) => phaseAt(run, task), {
    listed,
    again: (id) => backfillIdOf(id) === backfill.id,
  });
}

/**
 * Whether a refresh waits for a run that is busy with other work. That work may need a run which the refresh has yet to
 * admit, and the two would wait for each other. So it goes ahead, and its result is listed as stale afterwards.
 */
async function waitsForOthers({ table }: Reader, backfill: Backfill, plan: RefreshPlan): Promise<boolean> {
  const refs = backfill.active.map((position) => itemAt(plan.runs, position));
  return (await runRecords.readMany(table, refs)).some(
    (one) => one && !isIdle(one.value) && one.value.backfill?.request.id !== requestIdOf(backfill),
  );
}

export interface AmendSelection extends TaskSelection {
  /** Only tasks that failed, were blocked by a failure, or were cancelled. */
  failed?: boolean;
  /** Only this item of the mapped tasks, by its position in their list. */
  item?: number;
  /** For a clear: each task runs the release that it ran before, and not the current one. */
  sameCode?: boolean;
}

export interface StoredSelection extends AmendSelection {
  /** The tasks that its preview showed. One that fails later is not among the `failed`. */
  among?: string[];
}

export async function selectionOf(
  blobs: BlobReader,
  { selection }: Pick<RangeRequest, 'selection'>,
): Promise<StoredSelection> {
  return JSON.parse((await loadJson(blobs, selection)) ?? '{}') as StoredSelection;
}

/** What to subscribe to: the run, and any backfill that is yet to reach it, as that may be cancelled instead. */
export function refsToWatch(ref: RunRef, by: Replacer | undefined): RunRef[] {
  return by?.kind === 'backfill' ? [ref, refOfBackfill({ dag: ref.dag, id: by.id })] : [ref];
}
