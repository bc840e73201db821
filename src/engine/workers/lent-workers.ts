import { isResting } from '../../core/backfill/backfill.ts';
import { backfillRecords } from '../backfills/backfill-records.ts';
import type { Engine } from '../engine.ts';
import { subjectNudgeOf } from '../nudges.ts';

/** The sum of the workers that backfills under way ask for. Each of those is due soon, so no history is read. */
async function lentWorkers({ table, clock, timing, settings }: Engine): Promise<number> {
  if (settings.workers.lendable === 0) return 0;
  const subjects = (await table.due(clock.now() + 2 * timing.recheck.first)).map(
    (key) => subjectNudgeOf(key)?.subject,
  );
  const ids = new Set(subjects.flatMap((subject) => (subject?.kind === 'backfill' ? subject.id : [])));
  const stored = await backfillRecords.readMany(table, [...ids]);
  return stored.reduce((sum, one) => sum + (one && !isResting(one.value) ? one.value.workers : 0), 0);
}

/** The most workers that the pool may now have. */
export async function ceilingOf(engine: Engine): Promise<number> {
  const { max, lendable } = engine.settings.workers;
  return max + Math.min(lendable, await lentWorkers(engine));
}
