/** A backfill's step: follow the runs that it has admitted, and admit more. */
import {
  advanceBackfill,
  endBackfill,
  hasBackfillEnded,
  needsNoDriver,
  type Backfill,
} from '../../../core/backfills/backfill.ts';
import { DamageError, damageOf } from '../../../core/base/errors.ts';
import type { Engine } from '../../context/engine.ts';
import { takeStep, type Decision, type Found } from '../../context/step.ts';
import { raiseEvent } from '../../effects/raise-event.ts';
import { notifySubscribers } from '../../effects/subscribe.ts';
import { readDag } from '../../reads/known-dag.ts';
import { backfillRecords, loadPlan } from '../../records/backfills.ts';
import { followRuns, notifyWaiting } from './follow-runs.ts';
import { rangeCourse } from './range-course.ts';
import { refreshCourse } from './refresh-course.ts';

/** `news` names the runs that have some. With none, it looks at all. Resolves to the backfill as it then stands. */
export function stepBackfill(
  engine: Engine,
  id: string,
  news?: readonly string[],
): Promise<Backfill | undefined> {
  const { blobs, clock, timing } = engine;
  let wanted = news;

  async function decide({ value: before, due, lostRace }: Found<Backfill>): Promise<Decision<Backfill>> {
    if (hasBackfillEnded(before)) return { value: before, due: undefined };
    const plan = await loadPlan(blobs, before).catch(damageOf);
    if (plan instanceof DamageError) {
      const halt = `${plan.message} Start a new backfill.`;
      return { value: endBackfill({ ...before, halt }, 'failed', clock.now()), due: undefined };
    }
    const course = await ('runs' in plan
      ? refreshCourse(engine, before, plan)
      : rangeCourse(engine, before, plan));
    const some = lostRace || (due ?? 0) <= clock.now() ? undefined : wanted;
    const positions = before.active.filter((position) => !some || some.includes(course.refAt(position).run));
    const results = await followRuns(engine, { backfill: before, course }, positions);
    const value = advanceBackfill(before, results, clock.now(), course);

    // The runs that it admits begin in the next round, once that is stored.
    const admitted = value.active
      .filter((position) => !before.active.includes(position))
      .concat(course.freedBy(results));
    const stateChanged = value.state !== before.state;
    wanted = stateChanged ? undefined : admitted.map((position) => course.refAt(position).run);
    const again = admitted.length > 0 || stateChanged;
    // A run whose part has ended before it began takes no step, yet others may be waiting for this backfill to replace its results.
    async function afterwards(): Promise<void> {
      for (const { position, kind } of results)
        if (kind === 'unneeded' || kind === 'failed') await notifySubscribers(engine, course.refAt(position));
    }
    return {
      value,
      due: needsNoDriver(value) ? undefined : clock.now() + timing.recheck.first,
      again,
      afterwards,
    };
  }

  return takeStep(engine, backfillRecords, id, {
    decide,
    deliver: (backfill) => announceEnds(engine, backfill),
  });
}

async function announceEnds(engine: Engine, backfill: Backfill): Promise<void> {
  const { id, dag, outbox = [] } = backfill;
  const { graph } = await readDag(engine, dag);
  await notifyWaiting(engine, backfill);
  for (const { pass, at, summary: reason } of outbox) {
    const occurrence = { key: `${id}/${pass}`, at, dag, graph, reason, page: `/backfills/${id}` };
    await raiseEvent(
      engine,
      { type: 'backfill.ended', origin: 'backfill', ...occurrence },
      // Nobody is waiting to hear that a refresh which nobody asked for went well.
      { dag: graph.spec.on, noAlert: backfill.refresh?.isAutomatic && backfill.state === 'success' },
    );
  }
}
