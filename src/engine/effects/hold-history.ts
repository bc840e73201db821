/** What a backfill notes in its DAG's record before it begins, or begins again. */
import { hasBackfillEnded } from '../../core/backfills/backfill.ts';
import { withTurn } from '../../core/schedule/dag-state.ts';
import { MINUTE } from '../../core/time/duration.ts';
import type { Engine } from '../context/engine.ts';
import { update } from '../context/write.ts';
import { backfillRecords } from '../records/backfills.ts';
import { dagRecords } from '../records/dags.ts';
import { runRecords } from '../records/runs.ts';

const HOLD = 15 * MINUTE;

/** Keeps a DAG's runs as they are until a backfill's record, which then protects those that it needs, is written. */
export async function holdHistory(engine: Engine, dag: string): Promise<void> {
  const { clock, settings } = engine;
  if (settings.retention === undefined) return;
  const stored = await update(
    engine,
    dagRecords,
    dag,
    (state) => state && { ...state, heldUntil: clock.now() + HOLD },
  );
  // A write gives the run a new version, which calls off its pending deletion.
  for (const { run } of stored?.value.deleting ?? [])
    await update(engine, runRecords, { dag, run }, (known) => known);
}

/** A backfill is listed before it is written or retried. After this long, one that is not under way will not be. */
const LISTED_AT_LEAST = 15 * MINUTE;

/** Adds a backfill to its DAG's list, and removes those that have ended. Resolves to the backfill's turn. */
export async function listBackfill(engine: Engine, dag: string, id: string): Promise<number | undefined> {
  const { table, clock } = engine;
  const listed = (await dagRecords.read(table, dag))?.value.backfills ?? [];
  const ids = listed.map((one) => one.id);
  const stored = await backfillRecords.readMany(table, ids);
  const now = clock.now();
  const over = listed.filter(
    ({ at }, index) =>
      at + LISTED_AT_LEAST < now && hasBackfillEnded(stored[index]?.value ?? { state: 'failed' }),
  );
  const stays = (one: (typeof listed)[number]): boolean =>
    one.id !== id && !over.some((old) => old.id === one.id && old.at === one.at);
  const written = await update(
    engine,
    dagRecords,
    dag,
    (state) =>
      state && { ...withTurn(state), backfills: [...(state.backfills ?? []).filter(stays), { id, at: now }] },
  );
  return written?.value.turn;
}
