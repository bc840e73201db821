/** The records that belong to no run. Each is deleted after what it refers to, so a step that dies leaves no orphan. */
import pMap from 'p-map';
import { hasBackfillEnded } from '../../../core/backfills/backfill.ts';
import { hasActionEnded } from '../../../core/task/action.ts';
import { isoOf } from '../../../core/time/zone.ts';
import { write } from '../../context/write.ts';
import type { Row } from '../../ports/table.ts';
import { actionRecords, taskRefOf } from '../../records/actions.ts';
import { backfillRecords, planFolder } from '../../records/backfills.ts';
import { changeRecords } from '../../records/changes.ts';
import { armedRecords } from '../../records/deadlines.ts';
import { runRecords } from '../../records/runs.ts';
import { takenRecords } from '../../records/updates.ts';
import { NO_DAG, partitions, targetOfKey } from '../../store/keys.ts';
import { eraseFolder, eraseRows, eraseTries } from './erase.ts';
import { DELETED_AT_ONCE, SWEEP_PAGE, type Stage, type Sweep } from './sweep.ts';

/** `expire` sees each record that is not due, and resolves to false if it must see it again. */
function stageOver(
  partition: string,
  expire: (sweep: Sweep, row: Row) => Promise<boolean>,
  lastKey?: (cutoff: number) => string,
): Stage {
  return async (sweep, from) => {
    const rows = await sweep.engine.table.range({
      partition,
      from,
      to: lastKey?.(sweep.cutoff),
      limit: SWEEP_PAGE + 1,
    });
    const page = rows.slice(0, SWEEP_PAGE);
    const done = await pMap(
      page,
      async (row) => row.due !== undefined || (sweep.budget-- > 0 && expire(sweep, row)),
      { concurrency: DELETED_AT_ONCE },
    );
    return (page.find((_, at) => !done[at]) ?? rows[SWEEP_PAGE])?.sort;
  };
}

function targetIn(row: Row): { dag: string; id: string } {
  return targetOfKey(row) ?? { dag: NO_DAG, id: '' };
}

async function erase(sweep: Sweep, row: Row): Promise<boolean> {
  await eraseRows(sweep, [row]);
  return true;
}

/** A delivery that is still owed carries its own copy of the event. */
export const expireEvents = stageOver(partitions.events, erase, isoOf);

export const expireActions = stageOver(partitions.actions, async (sweep, row) => {
  const { progress } = actionRecords.fromRow(row).value;
  if (!hasActionEnded(progress) || progress.at > sweep.cutoff) return true;
  return (await eraseTries(sweep, taskRefOf(targetIn(row)))) && erase(sweep, row);
});

/** An interval's results stay as long as its run does. */
export const expireDeadlines = stageOver(partitions.deadlines, async (sweep, row) => {
  if (armedRecords.fromRow(row).value.interval.end > sweep.cutoff) return true;
  const { dag, id: run } = targetIn(row);
  return (await runRecords.read(sweep.engine.table, { dag, run })) !== undefined || erase(sweep, row);
});

export const expireBackfills = stageOver(partitions.backfills, async (sweep, row) => {
  const { value: backfill } = backfillRecords.fromRow(row);
  if (!hasBackfillEnded(backfill) || (backfill.endedAt ?? Infinity) > sweep.cutoff) return true;
  // A retry that comes first saves it, and one that comes later is refused.
  const expired = { value: { ...backfill, expired: true } };
  const stored = await write(sweep.engine, backfillRecords, backfill.id, (found) =>
    found?.version === row.version ? expired : undefined,
  );
  if (!stored?.value.expired) return false;
  return (
    (await eraseFolder(sweep, planFolder(backfill.id))) && erase(sweep, { ...row, version: stored.version })
  );
});

/** A change that has no due time is about a run with a stale result, and stays as long as that run does. */
export const expireChanges = stageOver(partitions.changes, async (sweep, row) => {
  const { subject } = changeRecords.fromRow(row).value;
  return (
    !('dag' in subject) ||
    (await runRecords.read(sweep.engine.table, subject)) !== undefined ||
    erase(sweep, row)
  );
});

/** No update is delivered again that late. */
export const expireTakenUpdates = stageOver(
  partitions.takenUpdates,
  async (sweep, row) => takenRecords.fromRow(row).value.at > sweep.cutoff || erase(sweep, row),
);
