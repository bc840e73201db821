/** One record takes a pass over the history through its stages, a bounded step at a time, and is then due for the next. */
import { itemAt } from '../../core/item-at.ts';
import { DAY, SECOND } from '../../core/time/duration.ts';
import { NO_DAG } from '../call.ts';
import type { Engine } from '../engine.ts';
import { subjectKey } from '../nudges.ts';
import { nextVersion, storeOf } from '../records/store.ts';
import { wakeAt } from '../send-nudge.ts';
import { expireBackfills, expireDeadlines, expireErrands, expireEvents } from './expire-records.ts';
import { expireRuns } from './expire-runs.ts';
import { noteAwaited } from './needs.ts';
import type { Sweep } from './sweep.ts';

const REQUESTS_IN_STEP = 1_000;
/** Between two steps, so that years of history go without crowding out live work. */
const REST = SECOND;

const stages = [noteAwaited, expireRuns, expireDeadlines, expireBackfills, expireEvents, expireErrands];

interface Pass extends Pick<Sweep, 'awaited'> {
  stage: number;
  cursor: string;
}

const target = { dag: NO_DAG, subject: { kind: 'sweep', id: '' } } as const;
const passRecords = storeOf<typeof target, Pass>(subjectKey);
const NEW_PASS: Pass = { stage: 0, cursor: '', awaited: {} };

/** Begins the first pass, once the config has a `retention`. */
export async function rouseSweep({ table, clock, settings, schedules }: Engine): Promise<void> {
  if (settings.retention === undefined || !schedules) return;
  const stored = await passRecords.read(table, target);
  if (stored?.due === undefined)
    await passRecords.write(table, target, {
      value: NEW_PASS,
      version: nextVersion(stored),
      due: clock.now(),
    });
}

export async function stepSweep(engine: Engine): Promise<void> {
  const { table, clock, settings, schedules } = engine;
  const stored = await passRecords.read(table, target);
  const now = clock.now();
  if (!schedules || !stored || (stored.due ?? Infinity) > now) return;
  const version = nextVersion(stored);
  const { retention } = settings;
  if (retention === undefined) {
    await passRecords.write(table, target, { value: NEW_PASS, version });
    return;
  }

  let { stage, cursor } = stored.value;
  const { awaited } = stored.value;
  const sweep = { engine, now, cutoff: now - retention, budget: REQUESTS_IN_STEP, awaited };
  while (stage < stages.length && sweep.budget-- > 0) {
    const next = await itemAt(stages, stage)(sweep, cursor);
    if (next === undefined) stage++;
    cursor = next ?? '';
  }
  const isOver = stage === stages.length;
  const due = clock.now() + (isOver ? Math.ceil(Math.min(retention / 4, DAY)) : REST);
  const value = isOver ? NEW_PASS : { stage, cursor, awaited };
  if (await passRecords.write(table, target, { value, version, due })) await wakeAt(engine, target, due);
}
