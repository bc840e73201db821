/** Retention passes over all history in stages, a bounded step at a time. One record holds how far the pass has come. */
import { itemAt } from '../../../core/base/item-at.ts';
import { DAY, SECOND } from '../../../core/time/duration.ts';
import type { Engine } from '../../context/engine.ts';
import { takeStep, type Decision, type Found } from '../../context/step.ts';
import { write } from '../../context/write.ts';
import { keyOfTarget, NO_DAG } from '../../store/keys.ts';
import { storeOf } from '../../store/store.ts';
import {
  expireActions,
  expireBackfills,
  expireChanges,
  expireDeadlines,
  expireEvents,
  expireTakenUpdates,
} from './expire-records.ts';
import { expireReleases } from './expire-releases.ts';
import { expireRuns } from './expire-runs.ts';
import { noteAwaited } from './needs.ts';
import type { Sweep } from './sweep.ts';

const REQUESTS_IN_STEP = 1_000;
/** Between two steps, so that years of history go without crowding out live work. */
const PAUSE = SECOND;

const stages = [
  noteAwaited,
  expireRuns,
  expireDeadlines,
  expireBackfills,
  expireEvents,
  expireActions,
  expireReleases,
  expireChanges,
  expireTakenUpdates,
];

interface Pass extends Pick<Sweep, 'awaited'> {
  stage: number;
  cursor: string;
}

const target = { kind: 'sweep', dag: NO_DAG, id: '' } as const;
const passRecords = storeOf<typeof target, Pass>(keyOfTarget);
const NEW_PASS: Pass = { stage: 0, cursor: '', awaited: {} };

/** Begins the first pass, once the config has a `retention`. */
export async function beginSweep(engine: Engine): Promise<void> {
  if (engine.settings.retention === undefined || !engine.schedules) return;
  await write(engine, passRecords, target, (stored) =>
    stored?.due === undefined ? { value: NEW_PASS, due: engine.clock.now() } : undefined,
  );
}

export async function stepSweep(engine: Engine): Promise<void> {
  if (engine.schedules)
    await takeStep(engine, passRecords, target, { decide: (found) => decide(engine, found) });
}

async function decide(
  engine: Engine,
  { value: pass, due: dueAt = Infinity }: Found<Pass>,
): Promise<Decision<Pass> | undefined> {
  const { clock } = engine;
  const { retention } = engine.settings;
  const now = clock.now();
  if (dueAt > now) return undefined;
  if (retention === undefined) return { value: NEW_PASS, due: undefined };

  let { stage, cursor } = pass;
  const { awaited } = pass;
  const sweep = { engine, now, cutoff: now - retention, budget: REQUESTS_IN_STEP, awaited };
  while (stage < stages.length && sweep.budget-- > 0) {
    const next = await itemAt(stages, stage)(sweep, cursor);
    if (next === undefined) stage++;
    cursor = next ?? '';
  }
  const isOver = stage === stages.length;
  const due = clock.now() + (isOver ? Math.ceil(Math.min(retention / 4, DAY)) : PAUSE);
  return { value: isOver ? NEW_PASS : { stage, cursor, awaited }, due };
}
