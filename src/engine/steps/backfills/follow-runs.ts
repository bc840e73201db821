/** Begins, follows and cancels the runs of the intervals that it has admitted. */
import pMap from 'p-map';
import {
  dagsOf,
  hasBackfillEnded,
  type Backfill,
  type IntervalResult,
} from '../../../core/backfills/backfill.ts';
import { itemAt } from '../../../core/base/item-at.ts';
import { clip } from '../../../core/base/words.ts';
import {
  backfillStatus,
  cancelBackfill,
  isTearingDown,
  type BackfillStatus,
} from '../../../core/run/backfill-request.ts';
import { isIdle, refOf, type Run, type RunRef } from '../../../core/run/run.ts';
import type { Engine } from '../../context/engine.ts';
import { lookAndSubscribe, notifySubscribers } from '../../effects/subscribe.ts';
import { explainRun } from '../../reads/explain-run.ts';
import { readDag } from '../../reads/known-dag.ts';
import { isBlockedForGood } from '../../reads/read-past.ts';
import { backfillRecords, requestIdOf } from '../../records/backfills.ts';
import { runRecords } from '../../records/runs.ts';
import { loadGraph } from '../../records/specs.ts';
import { refOfBackfill } from '../../records/subscriptions.ts';
import { changeRun } from '../../runs/change-run.ts';
import { backfillNudge } from '../../store/nudges.ts';
import type { Course } from './course.ts';

const RUNS_AT_ONCE = 32;
const REASON_CHARACTERS = 500;

export interface Followed {
  backfill: Backfill;
  course: Course;
}

interface Look {
  hasBegun: boolean;
  /** It has just begun, or is over. */
  moved: boolean;
}

/** Looks at some admitted intervals, begins those that have not begun, and resolves to those that are over. */
export async function followRuns(
  engine: Engine,
  followed: Followed,
  positions: readonly number[],
): Promise<IntervalResult[]> {
  const { backfill, course } = followed;
  const refAt = (position: number): RunRef => course.refAt(position);
  const stored = await runRecords.readMany(engine.table, positions.map(refAt));
  const wanted = new Map(positions.map((position, at) => [position, stored[at]?.value]));
  const runAt = async (position: number): Promise<Run | undefined> =>
    wanted.has(position)
      ? wanted.get(position)
      : (await runRecords.read(engine.table, refAt(position)))?.value;
  const isOn = backfill.state === 'running' && course.obstacle === undefined;
  const unfinished = new Set(backfill.active);
  const begun: Run[] = [];
  const results: IntervalResult[] = [];

  async function look(position: number, mayBegin: () => boolean | Promise<boolean>): Promise<Look> {
    let run = await runAt(position);
    const before = await statusIn(engine, backfill, run);
    let status = before;
    const review = status === 'absent' && isOn ? await course.review(position, run) : undefined;
    if (status === 'absent' && isOn && !review && (await mayBegin())) {
      run = await beginOrSubscribe(engine, followed, position);
      status = await statusIn(engine, backfill, run);
      if (run && status === 'active') begun.push(run);
    }
    const follows = course.beginsInOrder && unfinished.has(position - 1);
    const result =
      review === 'later'
        ? undefined
        : (review ?? (await resultOf(engine, followed, { position, run, status }, follows)));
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

  if (course.beginsInOrder) await lookInOrder();
  else await pMap(positions, (position) => look(position, () => true), { concurrency: RUNS_AT_ONCE });
  if (begun.length > 0) await takeBackIfStopped(engine, backfill, begun);
  return results.sort((a, b) => a.position - b.position);
}

/** Begins the backfill's request, or else subscribes to the run until it is idle. Resolves to the run as it then stands. */
async function beginOrSubscribe(
  engine: Engine,
  followed: Followed,
  position: number,
): Promise<Run | undefined> {
  const { backfill, course } = followed;
  const isInTheWay = (run: Run | undefined): run is Run =>
    run !== undefined && run.backfill?.request.id !== requestIdOf(backfill) && !isIdle(run);
  const seen = await lookAndSubscribe(
    engine,
    () => course.begin(position),
    (run) => (isInTheWay(run) ? [[refOf(run), { nudge: backfillNudge(backfill.id, [run.id]) }]] : []),
  );
  // A refresh that has to wait no longer holds up those who wait for its later runs.
  if (backfill.refresh && isInTheWay(seen)) await notifyWaiting(engine, backfill);
  return seen;
}

/** Tells the runs that wait for the backfill to replace a result. */
export async function notifyWaiting(engine: Engine, backfill: Backfill): Promise<void> {
  for (const { dag } of dagsOf(backfill))
    await notifySubscribers(engine, refOfBackfill({ dag, id: backfill.id }));
}

/** `follows` is set while the backfill's previous interval is unfinished, and so may yet unblock this one. */
async function resultOf(
  engine: Engine,
  { backfill, course }: Followed,
  { position, run, status }: { position: number; run: Run | undefined; status: BackfillStatus },
  follows: boolean,
): Promise<IntervalResult | undefined> {
  if (status === 'succeeded')
    return { position, kind: run?.status.state === 'skipped' ? 'holiday' : 'succeeded' };
  if (status === 'absent' && backfill.state !== 'running') return { position, kind: 'withdrawn' };
  if (!run) return undefined;
  if (status === 'active' && backfill.state === 'cancelling') {
    const isOver = await cancelIn(engine, backfill, run);
    return isOver ? { position, kind: 'cancelled' } : undefined;
  }
  if (status === 'failed' && backfill.state === 'cancelling' && run.status.state === 'cancelled')
    return { position, kind: 'cancelled' };
  const isStuck = async (): Promise<boolean> =>
    (await isBlockedForGood(engine, run)) || (status === 'active' && course.isStuck(run));
  if (status !== 'failed' && (follows || !(await isStuck()))) return undefined;
  const reason = backfill.reason ?? (await whyFailed(engine, backfill, run));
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

/** Another process may have cancelled or ended the backfill, and found these runs not yet begun. */
async function takeBackIfStopped(engine: Engine, backfill: Backfill, begun: readonly Run[]): Promise<void> {
  const now = (await backfillRecords.read(engine.table, backfill.id))?.value;
  if (now && (now.state === 'cancelling' || hasBackfillEnded(now)))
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

async function whyFailed(engine: Engine, { refresh }: Backfill, run: Run): Promise<string> {
  const { name, reason, causes } = await explainRun(engine, await readDag(engine, run.dag), run, undefined);
  const [cause] = causes;
  return clip(
    `${refresh ? `In ${run.dag} on` : 'On'} ${name}${cause ? `, ${cause.task}: ${cause.reason}` : `: ${reason}`}`,
    REASON_CHARACTERS,
  );
}
