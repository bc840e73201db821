/**
 * The step of a listed change. It lists the runs that were made from the old versions, and then keeps the change only
 * while its own run has a stale result. So the list follows what is stale, and not what has ever changed.
 */
import pMap from 'p-map';
import { recheckAt } from '../../core/base/timing.ts';
import { isUnfinished } from '../../core/run/phase.ts';
import { isIdle, phaseAt, refOf, type RunRef } from '../../core/run/run.ts';
import { HOUR } from '../../core/time/duration.ts';
import { intervalBefore, keyAt } from '../../core/time/timeline.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { takeStep, type Decision, type Found } from '../context/step.ts';
import { write, type Proposal } from '../context/write.ts';
import { listChange } from '../effects/list-change.ts';
import { sendUpdates } from '../effects/send-updates.ts';
import { lookAndSubscribe } from '../effects/subscribe.ts';
import { wakeAutoRefresh } from '../effects/wake-auto-refresh.ts';
import type { Key } from '../ports/table.ts';
import { AUTO_REFRESH, autoRefreshRecords } from '../records/auto-refresh.ts';
import {
  changeRecords,
  changesAbout,
  subjectOfRun,
  type Change,
  type ChangeRef,
  type Subject,
} from '../records/changes.ts';
import { runRecords } from '../records/runs.ts';
import { touchRecords } from '../records/touches.ts';
import { dependentsIn } from '../staleness/dependents.ts';
import { findKnownRun, historyOf, type History, type KnownRun } from '../staleness/history.ts';
import { outdatedIn } from '../staleness/judge-run.ts';
import { changeNudge } from '../store/nudges.ts';
import type { Stored } from '../store/store.ts';

const WRITTEN_AT_ONCE = 16;
/** A request that was about to make a record has died by then. */
const PATIENCE = HOUR;

export async function stepChange(engine: Engine, ref: ChangeRef): Promise<void> {
  await takeStep(engine, changeRecords, ref, { decide: (found) => decide(engine, ref, found) });
}

async function decide(
  engine: Engine,
  ref: ChangeRef,
  { value: change, version }: Found<Change>,
): Promise<Decision<Change> | undefined> {
  const { table, clock, timing } = engine;
  const { subject } = change;
  const own = { ...changeRecords.keyOf(ref), version: version - 1 };
  // The changes are read before the records that they tell of, so this step answers for all of them that have been made.
  const rows = await changesAbout(table, subject);
  const stored = await settledVersion(engine, change);
  if (stored < change.version && clock.now() < change.at + PATIENCE)
    return { value: change, due: recheckAt(change.at, clock.now(), timing) };
  const others = rows.filter(
    (row) => row.sort !== own.sort && changeRecords.fromRow(row).value.version <= stored,
  );
  const made = [change, ...others.map((row) => changeRecords.fromRow(row).value)];
  if (made.some(({ isNews }) => isNews)) {
    await sendUpdates(
      engine,
      subject,
      made.flatMap(({ writers = [] }) => writers),
    );
    await listDependents(engine, subject);
  }
  const at = made.reduce((latest, one) => Math.max(latest, one.at), 0);

  const remove = (some: readonly (Key & { version: number })[]): Promise<unknown> =>
    pMap(some, (row) => table.delete(row, row.version), { concurrency: WRITTEN_AT_ONCE });
  const { busy, isStale, wakes } = await lookAndSubscribe(
    engine,
    () => lookAt(historyOf(engine), subject),
    (seen) => (seen.busy ? [[seen.busy, { nudge: changeNudge(ref) }]] : []),
  );
  if (wakes) await wakeAutoRefresh(engine, at);
  if (!busy && !isStale) {
    await remove([...others, own]);
    return undefined;
  }
  return {
    // It is written before it stands in for the others, so that no step which judged it earlier can still remove it.
    value: {
      ...change,
      at,
      isNews: undefined,
      writers: undefined,
      standsFor: (change.standsFor ?? 0) + others.length,
    },
    due: busy && recheckAt(change.at, clock.now(), timing),
    async afterwards() {
      await remove(others);
    },
  };
}

/** The version of the subject's record. If the change is yet to be written, a write comes first, so that it never will be. */
async function settledVersion(engine: Engine, { subject, version }: Change): Promise<number> {
  const bump = <Value>(stored?: Stored<Value>): Proposal<Value> | undefined =>
    stored && stored.version < version
      ? { value: stored.value, due: stored.due, version: stored.version + 1 }
      : undefined;
  const stored = await ('dataset' in subject
    ? write(engine, touchRecords, subject.dataset, bump)
    : write(engine, runRecords, subject, bump));
  return stored?.version ?? 0;
}

/** A task that has not ended may be starting from the old versions at this very moment. */
async function listDependents(engine: Engine, subject: Subject): Promise<void> {
  const history = historyOf(engine);
  const dependents = await dependentsIn(history).ofSubject(subject);
  const starting = new Set(
    dependents.flatMap(({ known, task }) => (isUnfinished(phaseAt(known.run, task)) ? known : [])),
  );
  async function list(known: KnownRun): Promise<void> {
    if (starting.has(known) || (await outdatedIn(history, known)).size > 0)
      await nudge(engine, await listChange(engine, { subject: subjectOfRun(known.run), version: 0 }));
  }
  await pMap(new Set(dependents.map(({ known }) => known)), list, { concurrency: WRITTEN_AT_ONCE });
}

interface Standing {
  /** A run that has to end before the subject can be judged. */
  busy?: RunRef;
  isStale?: boolean;
  /** `autoRefresh` may have something to do. */
  wakes?: boolean;
}

async function lookAt(history: History, subject: Subject): Promise<Standing> {
  const known = 'dag' in subject && (await findKnownRun(history, subject));
  if (!known) return {};
  const { dag, graph, run } = known;
  if (!isIdle(run) && (graph.withInputs.length > 0 || run.revisions)) return { busy: refOf(run) };
  if ((await outdatedIn(history, known)).size > 0)
    return { isStale: true, wakes: graph.spec.autoRefresh !== undefined };
  // A mark may have gone ahead of the previous interval's first result, which is not listed itself.
  const wentAhead = run.interval && graph.dependOnPast.some((task) => phaseAt(run, task) === 'markedSuccess');
  const before = wentAhead && run.interval && keyAt(intervalBefore(dag.state.timeline, run.interval).start);
  const [previous] = before ? await history.runs(dag, [before]) : [];
  if (previous && !isIdle(previous.run)) return { busy: refOf(previous.run) };
  // A repair that changes no version tells no dependent, though one may have been held back for it.
  return {
    wakes:
      run.revisions && (await autoRefreshRecords.read(history.reader.table, AUTO_REFRESH))?.value.hasHeldBack,
  };
}
