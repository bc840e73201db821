import {
  backfillReason,
  dagsOf,
  failedPositions,
  timeLeft,
  totalLength,
  type Backfill,
  type Outline,
  type Refresh,
} from '../../core/backfills/backfill.ts';
import type { RefreshPlan } from '../../core/backfills/refresh-plan.ts';
import { DamageError, damageOf } from '../../core/base/errors.ts';
import { itemAt } from '../../core/base/item-at.ts';
import { taskAt } from '../../core/graph/graph.ts';
import { runKey } from '../../core/run/run.ts';
import { runsByDag } from '../../core/staleness/describe.ts';
import { keyAt } from '../../core/time/timeline.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { BackfillOutline, BackfillSummary, BackfillView, RefreshView } from '../../replies/backfills.ts';
import type { Reader } from '../context/engine.ts';
import { isoOrNull, namerOf } from '../reads/labels.ts';
import { backfillRecords, loadPlan } from '../records/backfills.ts';
import { viewJson } from '../records/payloads.ts';
import { loadGraph } from '../records/specs.ts';
import { partitions } from '../store/keys.ts';
import {
  idsWithin,
  newestRows,
  PAGE_SIZES,
  pageOf,
  readNumberCursor,
  type Page,
  type Paging,
} from '../store/page.ts';
import { readNotes } from './notes.ts';

export function outlineView(
  outline: Outline & Pick<Backfill, 'dag' | 'maxRuns' | 'workers'>,
  tasks: string[],
  conf: unknown = null,
): BackfillOutline {
  const { dag, intervals, first, last, taskInstances, asked, maxRuns, workers } = outline;
  const parameters = { ...asked, conf, maxRuns, workers };
  return {
    dag,
    intervals,
    first: isoOf(first),
    last: isoOf(last),
    tasks: idsWithin(tasks),
    taskInstances,
    parameters,
  };
}

function backfillSummary(backfill: Backfill, now: number): BackfillSummary {
  const { id, dag, state, who, runs: total, succeeded, failed, cancelled = [], active, todo } = backfill;
  const left = timeLeft(backfill, now);
  return {
    id,
    dag,
    state,
    kind: backfill.refresh ? 'refresh' : 'backfill',
    who,
    release: dagsOf(backfill)[0]?.code?.release ?? null,
    first: isoOf(backfill.first),
    last: isoOf(backfill.last),
    createdAt: isoOf(backfill.createdAt),
    endedAt: isoOrNull(backfill.endedAt),
    reason: backfillReason(backfill) ?? null,
    runs: {
      total,
      succeeded,
      failed: totalLength(failed) - totalLength(cancelled),
      cancelled: totalLength(cancelled),
      active: active.length,
      waiting: totalLength(todo),
    },
    secondsLeft: left === undefined ? null : Math.ceil(left / 1000),
  };
}

/** `cursor` is that of its `failures`. */
export async function viewBackfill(reader: Reader, backfill: Backfill, cursor = '0'): Promise<BackfillView> {
  const from = readNumberCursor(cursor, 'a page of failures');
  const listed = await listedIn(reader, backfill, from).catch(damageOf);
  const { tasks, ...rest } =
    listed instanceof DamageError ? { tasks: [], failedRuns: [], failures: { items: [] } } : listed;
  return {
    ...backfillSummary(backfill, reader.clock.now()),
    ...outlineView(backfill, tasks, (await viewJson(reader.blobs, backfill.conf)).value),
    ...rest,
    notes: await readNotes(reader, backfill.notes),
  };
}

async function listedIn(
  reader: Reader,
  backfill: Backfill,
  from: number,
): Promise<Pick<BackfillView, 'tasks' | 'failedRuns' | 'failures' | 'refresh'>> {
  const plan = await loadPlan(reader.blobs, backfill);
  const { items, next } = await pageOf(failedPositions(backfill, from), PAGE_SIZES.usual, String);
  const nameOf = namerOf(reader);
  const named = items.map(async (at) => {
    const { dag, run } =
      'runs' in plan
        ? itemAt(plan.runs, at)
        : { dag: backfill.dag, run: keyAt(itemAt(plan.intervals, at)[0]) };
    return { dag, run, name: await nameOf({ dag, run }) };
  });
  const failures = { items: await Promise.all(named), next };
  if ('runs' in plan) {
    const refresh = refreshView(plan, backfill.refresh ?? {});
    return { tasks: tasksOfRefresh(plan), failedRuns: failures.items.map(runKey), failures, refresh };
  }
  const graph = await loadGraph(reader.blobs, plan.spec);
  const tasks = [...new Set(plan.sets.flat())].sort((a, b) => a - b).map((task) => taskAt(graph, task).id);
  return { tasks, failedRuns: failures.items.map(({ run }) => run), failures };
}

export function tasksOfRefresh({ runs, sets }: RefreshPlan): string[] {
  const kinds = new Map(runs.map((one) => [`${one.dag}/${one.set}`, one]));
  return [
    ...new Set(
      [...kinds.values()].flatMap(({ dag, set }) => itemAt(sets, set).ids.map((task) => `${dag}/${task}`)),
    ),
  ];
}

export function refreshView(
  { runs }: RefreshPlan,
  { of, isAutomatic = false, unneeded = 0 }: Omit<Refresh, 'dags'>,
): RefreshView {
  return { of, automatic: isAutomatic, dags: runsByDag(runs), unneeded };
}

/** Newest first. */
export async function listBackfills(
  { table, clock }: Reader,
  paging: Paging,
): Promise<Page<BackfillSummary>> {
  const { items, next } = await newestRows(table, partitions.backfills, paging);
  return {
    items: items.map((row) => backfillSummary(backfillRecords.fromRow(row).value, clock.now())),
    next,
  };
}
