/** Begins, follows and cancels the runs of the intervals that it has admitted. */
import pMap from 'p-map';
import type { Backfill, IntervalResult } from '../../../core/backfills/backfill.ts';
import { listedTasks, whyOutdated, type StoredPlan } from '../../../core/backfills/plan.ts';
import { itemAt } from '../../../core/base/item-at.ts';
import { withNotes } from '../../../core/base/notes.ts';
import { clip } from '../../../core/base/words.ts';
import { isProduction } from '../../../core/graph/graph.ts';
import {
  backfillStatus,
  beginBackfill,
  cancelBackfill,
  isTearingDown,
  type BackfillStatus,
} from '../../../core/run/backfill-request.ts';
import { onGraph } from '../../../core/run/move.ts';
import { isDone } from '../../../core/run/phase.ts';
import type { DagCode } from '../../../core/run/pins.ts';
import { blankRun, isBlocked, isIdle, phaseAt, refOf, type Run, type RunRef } from '../../../core/run/run.ts';
import { intervalAt, keyAt } from '../../../core/time/timeline.ts';
import type { Engine } from '../../context/engine.ts';
import { lookAndSubscribe } from '../../effects/subscribe.ts';
import { explainRun } from '../../reads/explain-run.ts';
import type { KnownDag } from '../../reads/known-dag.ts';
import { graphToMoveTo } from '../../reads/read-draft.ts';
import { readPastOf } from '../../reads/read-past.ts';
import { backfillRecords, requestIdOf } from '../../records/backfills.ts';
import { runRecords } from '../../records/runs.ts';
import { loadGraph } from '../../records/specs.ts';
import { changeRun } from '../../runs/change-run.ts';
import { backfillNudge } from '../../store/nudges.ts';

const RUNS_AT_ONCE = 32;
const REASON_CHARACTERS = 500;

export interface Followed {
  backfill: Backfill;
  plan: StoredPlan;
  dag: KnownDag;
  code: DagCode | undefined;
}

interface Look {
  hasBegun: boolean;
  /** It has just begun, or is over. */
  moved: boolean;
}

export function runIdAt(plan: StoredPlan, position: number): string {
  return keyAt(itemAt(plan.intervals, position)[0]);
}

/** Looks at some admitted intervals, begins those that have not begun, and resolves to those that are over. */
export async function followRuns(
  engine: Engine,
  followed: Followed,
  positions: readonly number[],
): Promise<IntervalResult[]> {
  const { backfill, plan, dag } = followed;
  const refAt = (position: number): RunRef => ({ dag: backfill.dag, run: runIdAt(plan, position) });
  const stored = await runRecords.readMany(engine.table, positions.map(refAt));
  const wanted = new Map(positions.map((position, at) => [position, stored[at]?.value]));
  const runAt = async (position: number): Promise<Run | undefined> =>
    wanted.has(position)
      ? wanted.get(position)
      : (await runRecords.read(engine.table, refAt(position)))?.value;
  const isOn = backfill.state === 'running' && !dag.state.absent;
  const unfinished = new Set(backfill.active);
  const begun: Run[] = [];
  const results: IntervalResult[] = [];

  async function look(position: number, mayBegin: () => boolean | Promise<boolean>): Promise<Look> {
    let run = await runAt(position);
    const before = await statusIn(engine, backfill, run);
    let status = before;
    const misfit =
      status === 'absent' && isOn ? await whyNotBegin(engine, followed, position, run) : undefined;
    if (status === 'absent' && isOn && !misfit && (await mayBegin())) {
      run = await beginOrSubscribe(engine, followed, position);
      status = await statusIn(engine, backfill, run);
      if (run && status === 'active') begun.push(run);
    }
    const result = misfit
      ? { position, kind: 'failed' as const, reason: misfit }
      : await resultOf(engine, followed, { position, run, status }, unfinished.has(position - 1));
    if (result) {
      results.push(result);
      unfinished.delete(position);
    }
    return { hasBegun: status !== 'absent', moved: result !== undefined || status !== before };
  }

  /** Under `dependsOnPast`, a run must not see the old result of the interval before it. So runs begin oldest first. */
  async function lookInOrder(): Promise<void> {
    const oldestFirst = backfill.active.toSorted((a, b) => a - b);
    let last: Look | undefined = { hasBegun: true, moved: false };
    for (const [at, position] of oldestFirst.entries()) {
      const known: Look | undefined = last;
      const mayBegin = async (): Promise<boolean> =>
        known?.hasBegun ??
        (await statusIn(engine, backfill, await runAt(itemAt(oldestFirst, at - 1)))) !== 'absent';
      last = wanted.has(position) || known?.moved ? await look(position, mayBegin) : undefined;
    }
  }

  if ([dag, followed.code ?? dag].some(({ graph }) => graph.dependOnPast.length > 0)) await lookInOrder();
  else await pMap(positions, (position) => look(position, () => true), { concurrency: RUNS_AT_ONCE });
  if (begun.length > 0) await takeBackIfCancelled(engine, backfill, begun);
  return results.sort((a, b) => a.position - b.position);
}

async function whyNotBegin(
  { blobs }: Engine,
  { backfill, plan, dag, code }: Followed,
  position: number,
  run?: Run,
): Promise<string | undefined> {
  const own = run ? await loadGraph(blobs, run.spec) : (code ?? dag).graph;
  const graph = graphToMoveTo(own, dag.graph, code);
  if (plan.spec === graph.hash) return undefined;
  const moved = run && onGraph(run, own, graph);
  const lacks = (task: number): boolean =>
    !backfill.asked.ignoreDependencies &&
    isProduction(graph, task) &&
    (!moved || !isDone(phaseAt(moved, task)));
  const misfit = whyOutdated(plan, position, await loadGraph(blobs, plan.spec), graph, lacks);
  return misfit && `${misfit} Start a new backfill for the intervals that are left.`;
}

/** Begins the backfill's request, or else subscribes to the run until it is idle. Resolves to the run as it then stands. */
async function beginOrSubscribe(
  engine: Engine,
  followed: Followed,
  position: number,
): Promise<Run | undefined> {
  const { backfill } = followed;
  const isInTheWay = (run: Run | undefined): run is Run =>
    run !== undefined && run.backfill?.request.id !== requestIdOf(backfill) && !isIdle(run);
  return lookAndSubscribe(
    engine,
    () => begin(engine, followed, position),
    (run) => (isInTheWay(run) ? [[refOf(run), { nudge: backfillNudge(backfill.id, [run.id]) }]] : []),
  );
}

/** `follows` is set while the backfill's previous interval is unfinished, and so may yet unblock this one. */
async function resultOf(
  engine: Engine,
  { backfill, dag }: Followed,
  { position, run, status }: { position: number; run: Run | undefined; status: BackfillStatus },
  follows: boolean,
): Promise<IntervalResult | undefined> {
  if (status === 'succeeded')
    return { position, kind: run?.status.state === 'skipped' ? 'holiday' : 'succeeded' };
  if (status === 'absent' && backfill.state !== 'running') return { position, kind: 'withdrawn' };
  if (!run) return undefined;
  if (status === 'active' && backfill.state === 'cancelling') {
    const isOver = await cancelIn(engine, backfill, run);
    return isOver ? { position, kind: 'failed', reason: 'It was cancelled.' } : undefined;
  }
  if (status !== 'failed' && (follows || !(await isBlockedForGood(engine, run)))) return undefined;
  const reason = backfill.reason ?? (await whyFailed(engine, dag, run));
  if (status === 'active' && !(await cancelIn(engine, backfill, run))) return undefined;
  return { position, kind: 'failed', reason };
}

/** Resolves to false while the backfill must stay for a teardown. */
async function cancelIn(engine: Engine, backfill: Backfill, run: Run): Promise<boolean> {
  const left = await changeRun(engine, refOf(run), {
    apply: (draft) => cancelBackfill(draft, requestIdOf(backfill)),
  });
  return !left || !isTearingDown(left, await loadGraph(engine.blobs, left.spec));
}

/** Another process may have carried out a cancel, and found these runs not yet begun. */
async function takeBackIfCancelled(engine: Engine, backfill: Backfill, begun: readonly Run[]): Promise<void> {
  const state = (await backfillRecords.read(engine.table, backfill.id))?.value.state;
  if (state === 'cancelling' || state === 'cancelled')
    await pMap(begun, (run) => cancelIn(engine, backfill, run), { concurrency: RUNS_AT_ONCE });
}

async function statusIn(
  { blobs }: Engine,
  backfill: Backfill,
  run: Run | undefined,
): Promise<BackfillStatus> {
  return run?.backfill
    ? backfillStatus(run, await loadGraph(blobs, run.spec), requestIdOf(backfill))
    : 'absent';
}

async function begin(
  engine: Engine,
  { backfill, plan, dag, code }: Followed,
  position: number,
): Promise<Run | undefined> {
  const [start] = itemAt(plan.intervals, position);
  const previewed = await loadGraph(engine.blobs, plan.spec);
  const request = { id: requestIdOf(backfill), origin: 'backfill', at: engine.clock.now() } as const;
  const blank = blankRun((code ?? dag).graph, keyAt(start), intervalAt(dag.state.timeline, start), request);
  return changeRun(engine, refOf(blank), {
    newest: dag.graph,
    code,
    blank,
    apply(draft) {
      draft.run.notes = withNotes(draft.run, ...(backfill.notes ?? []));
      return beginBackfill(draft, {
        request: { ...request, conf: backfill.conf },
        listed: listedTasks(plan, position, previewed, draft.graph),
        turn: backfill.turn ?? 0,
        alone: backfill.asked.ignoreDependencies,
        again: (id) => id.startsWith(`${backfill.id}/`),
      });
    },
  });
}

/** It waits only for an earlier interval, and nothing is working on that. */
async function isBlockedForGood(engine: Engine, run: Run): Promise<boolean> {
  if (run.status.state === 'queued' || !isBlocked(run)) return false;
  const graph = await loadGraph(engine.blobs, run.spec);
  const blockers = [...(await readPastOf(engine, run, graph)).values()];
  return (
    blockers.length > 0 &&
    blockers.every(({ earlier, replacedBy }) => !replacedBy && (!earlier || isIdle(earlier.run)))
  );
}

async function whyFailed(engine: Engine, dag: KnownDag, run: Run): Promise<string> {
  const { reason, causes } = await explainRun(engine, dag, run, undefined);
  const [cause] = causes;
  return clip(
    `On ${run.date}${cause ? `, ${cause.task}: ${cause.reason}` : `: ${reason}`}`,
    REASON_CHARACTERS,
  );
}
