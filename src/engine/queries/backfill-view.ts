import {
  backfillReason,
  dagsOf,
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
import { isoOrNull } from '../reads/labels.ts';
import { backfillRecords, loadPlan } from '../records/backfills.ts';
import { viewJson } from '../records/payloads.ts';
import { loadGraph } from '../records/specs.ts';
import { partitions } from '../store/keys.ts';
import { idsWithin, newestRows, type Page, type Paging } from '../store/page.ts';
import { readNotes } from './notes.ts';

const FAILURES_LISTED = 100;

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
  const { id, dag, state, who, runs: total, succeeded, failed, active, todo } = backfill;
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
      failed: totalLength(failed),
      active: active.length,
      waiting: totalLength(todo),
    },
    secondsLeft: left === undefined ? null : Math.ceil(left / 1000),
  };
}

export async function viewBackfill(reader: Reader, backfill: Backfill): Promise<BackfillView> {
  const listed = await listedIn(reader, backfill).catch(damageOf);
  const { tasks, ...rest } = listed instanceof DamageError ? { tasks: [], failedRuns: [] } : listed;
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
): Promise<Pick<BackfillView, 'tasks' | 'failedRuns' | 'refresh'>> {
  const plan = await loadPlan(reader.blobs, backfill);
  const failed: number[] = [];
  for (const [from, to] of backfill.failed)
    for (let at = from; at < to && failed.length < FAILURES_LISTED; at++) failed.push(at);
  if ('runs' in plan) {
    const failedRuns = failed.map((at) => runKey(itemAt(plan.runs, at)));
    return { tasks: tasksOfRefresh(plan), failedRuns, refresh: refreshView(plan, backfill.refresh ?? {}) };
  }
  const graph = await loadGraph(reader.blobs, plan.spec);
  const tasks = [...new Set(plan.sets.flat())].sort((a, b) => a - b).map((task) => taskAt(graph, task).id);
  return { tasks, failedRuns: failed.map((at) => keyAt(itemAt(plan.intervals, at)[0])) };
}

export function tasksOfRefresh({ runs, sets }: RefreshPlan): string[] {
  const kinds = new Map(runs.map((one) => [`${one.dag}/${one.set}`, one]));
  return [
    ...new Set(
      [...kinds.values()].flatMap(({ dag, set }) => itemAt(sets, set).map((task) => `${dag}/${task}`)),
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
