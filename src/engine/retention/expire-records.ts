/** The records that belong to no run. Each goes after what it leads to, so a step that dies leaves no orphan. */
import pMap from 'p-map';
import { hasEnded } from '../../core/backfill/backfill.ts';
import { isOver } from '../../core/errand.ts';
import { isoOf } from '../../core/time/zone.ts';
import { backfillRecords, planFolder } from '../backfills/backfill-records.ts';
import { armedRecords } from '../deadlines/deadline-records.ts';
import { errandRecords, taskRefOf } from '../errands/errand-records.ts';
import { subjectNudgeOf } from '../nudges.ts';
import type { Key, Row } from '../ports/table.ts';
import { partitions, subjectPartitions } from '../records/keys.ts';
import { runRecords } from '../records/runs.ts';
import { eraseFolder, eraseRows, eraseTries } from './erase.ts';
import { AT_ONCE, PAGE, type Stage, type Sweep } from './sweep.ts';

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
      limit: PAGE + 1,
    });
    const page = rows.slice(0, PAGE);
    const done = await pMap(
      page,
      async (row) => row.due !== undefined || (sweep.budget-- > 0 && expire(sweep, row)),
      {
        concurrency: AT_ONCE,
      },
    );
    return (page.find((_, at) => !done[at]) ?? rows[PAGE])?.sort;
  };
}

function subjectOf(key: Key): { dag: string; id: string } {
  const { dag = '', subject } = subjectNudgeOf(key) ?? {};
  return { dag, id: subject?.id ?? '' };
}

async function erase(sweep: Sweep, row: Row): Promise<boolean> {
  await eraseRows(sweep, [row]);
  return true;
}

/** A delivery that is still owed carries its own copy of the event. */
export const expireEvents = stageOver(partitions.events, erase, isoOf);

export const expireErrands = stageOver(subjectPartitions.errand, async (sweep, row) => {
  const { progress } = errandRecords.fromRow(row).value;
  if (!isOver(progress) || progress.at > sweep.cutoff) return true;
  return (await eraseTries(sweep, taskRefOf(subjectOf(row)))) && erase(sweep, row);
});

/** An interval's results stay as long as its run does. */
export const expireDeadlines = stageOver(subjectPartitions.deadlines, async (sweep, row) => {
  if (armedRecords.fromRow(row).value.interval.end > sweep.cutoff) return true;
  const { dag, id: run } = subjectOf(row);
  return (await runRecords.read(sweep.engine.table, { dag, run })) !== undefined || erase(sweep, row);
});

export const expireBackfills = stageOver(subjectPartitions.backfill, async (sweep, row) => {
  const { value: backfill } = backfillRecords.fromRow(row);
  if (!hasEnded(backfill) || (backfill.endedAt ?? Infinity) > sweep.cutoff) return true;
  const version = row.version + 1;
  // A retry that comes first saves it, and one that comes later is refused.
  if (
    !(await backfillRecords.write(sweep.engine.table, backfill.id, {
      value: { ...backfill, expired: true },
      version,
    }))
  )
    return false;
  return (await eraseFolder(sweep, planFolder(backfill.id))) && erase(sweep, { ...row, version });
});
