/** `autoRefresh`: starts one refresh at a time, of the stale results of the DAGs that ask for that. */
import { hasBackfillEnded } from '../../core/backfills/backfill.ts';
import { recheckAt } from '../../core/base/timing.ts';
import { stateOf } from '../../core/run/phase.ts';
import { phaseAt } from '../../core/run/run.ts';
import { currentCode } from '../../core/schedule/dag-state.ts';
import { timedId } from '../../core/time/timeline.ts';
import { spanOfRun } from '../../core/waits/awaited.ts';
import type { Engine } from '../context/engine.ts';
import { takeStep, type Decision, type Found } from '../context/step.ts';
import { startBackfill } from '../effects/start-backfill.ts';
import { lookAndSubscribe } from '../effects/subscribe.ts';
import { readCapacity } from '../queries/backfill-plan.ts';
import { AUTO_REFRESH, autoRefreshRecords, type AutoRefresh } from '../records/auto-refresh.ts';
import { backfillRecords } from '../records/backfills.ts';
import { refOfBackfill } from '../records/subscriptions.ts';
import { findStale, type Stale } from '../staleness/find-stale.ts';
import { historyOf } from '../staleness/history.ts';
import { outlineOfRefresh, planRefresh } from '../staleness/plan-refresh.ts';

export async function stepAutoRefresh(engine: Engine): Promise<void> {
  if (engine.schedules)
    await takeStep(engine, autoRefreshRecords, AUTO_REFRESH, { decide: (found) => decide(engine, found) });
}

async function decide(engine: Engine, { value }: Found<AutoRefresh>): Promise<Decision<AutoRefresh>> {
  const { table, clock, timing } = engine;
  const { latest, changedAt } = value;
  if (changedAt === undefined) return { value, due: undefined };
  const last = await lookAndSubscribe(
    engine,
    async () => latest && (await backfillRecords.read(table, latest.id))?.value,
    (one) => (one && !hasBackfillEnded(one) ? [[refOfBackfill(one), { nudge: AUTO_REFRESH }]] : []),
  );
  const now = clock.now();
  if (last && !hasBackfillEnded(last))
    return { value: { ...value, latest: { id: last.id } }, due: recheckAt(last.createdAt, now, timing) };
  // Whoever cancelled it does not want it back until something else changes.
  if (last?.state === 'cancelled' && changedAt <= (last.endedAt ?? 0))
    return { value: { ...value, changedAt: undefined }, due: undefined };

  const isAsked = ({ known: { run, dag } }: Stale): boolean =>
    !dag.state.paused && spanOfRun(run).end >= now - (dag.graph.spec.autoRefresh ?? -Infinity);
  // A task that has failed would fail again, without end.
  const mayRun = (one: Stale): boolean =>
    isAsked(one) && stateOf(phaseAt(one.known.run, one.task)) !== 'failed';
  const planned = planRefresh((await findStale(historyOf(engine))).stale, isAsked, mayRun);
  const hasHeldBack = planned.heldBack.length > 0 || undefined;
  if (planned.runs.length === 0)
    return { value: { latest: latest && { id: latest.id }, hasHeldBack }, due: undefined };
  // The id is stored first, so that a step which is repeated starts no second refresh.
  if (!latest?.isStarting || last)
    return {
      value: { ...value, latest: { id: timedId(now, engine.newId()), isStarting: true } },
      due: now,
      again: true,
    };

  const states = new Set(planned.runs.map(({ known }) => known.dag.state));
  const dags = [...states].map((state) => ({ dag: state.id, code: currentCode(state) }));
  const own = { id: latest.id, who: 'autoRefresh', refresh: { dags, isAutomatic: true }, trusted: true };
  await startBackfill(
    engine,
    { ...outlineOfRefresh(planned, now), ...readCapacity(engine, {}), ...own },
    planned.plan,
    dags,
  );
  return { value: { latest: { id: latest.id }, hasHeldBack }, due: undefined };
}
