import pMap from 'p-map';
import { withDags, type Backfill, type BackfilledDag, type Outline } from '../../core/backfills/backfill.ts';
import type { StoredPlan } from '../../core/backfills/plan.ts';
import type { RefreshPlan } from '../../core/backfills/refresh-plan.ts';
import { itemAt } from '../../core/base/item-at.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { create } from '../context/write.ts';
import { backfillRecords, planFolder } from '../records/backfills.ts';
import { savePayload } from '../records/payloads.ts';
import { encode } from '../store/format.ts';
import { backfillNudge } from '../store/nudges.ts';
import { listBackfill } from './hold-history.ts';

const LISTED_AT_ONCE = 16;

type NewBackfill = Outline &
  Pick<Backfill, 'id' | 'who' | 'notes' | 'conf' | 'maxRuns' | 'workers' | 'refresh' | 'trusted'>;

/** Each DAG lists the backfill before that is written, so that whoever needs one of its results waits for the new one. */
export function listInDags(
  engine: Engine,
  id: string,
  dags: readonly BackfilledDag[],
): Promise<BackfilledDag[]> {
  const list = async (one: BackfilledDag): Promise<BackfilledDag> => ({
    ...one,
    turn: await listBackfill(engine, one.dag, id),
  });
  return pMap(dags, list, { concurrency: LISTED_AT_ONCE });
}

/** Starting it again changes nothing. */
export async function startBackfill(
  engine: Engine,
  given: NewBackfill,
  plan: StoredPlan | RefreshPlan,
  dags: readonly BackfilledDag[],
): Promise<void> {
  const { id, runs, refresh } = given;
  const now = engine.clock.now();
  const backfill: Backfill = {
    ...given,
    dag: refresh?.of ?? itemAt(dags, 0).dag,
    plan: await savePayload(engine.blobs, planFolder(id), encode(plan)),
    state: 'running',
    createdAt: now,
    pass: 0,
    todo: [[0, runs]],
    active: [],
    failed: [],
    succeeded: 0,
    pace: { since: now, ended: 0 },
    launch: { number: 1, ended: 0 },
  };
  await create(engine, backfillRecords, id, withDags(backfill, await listInDags(engine, id, dags)), now);
  await nudge(engine, backfillNudge(id));
}
