import { MINUTE } from '../../core/time/duration.ts';
import type { Engine } from '../engine.ts';
import { dagRecords } from '../records/dags.ts';
import { runRecords } from '../records/runs.ts';

const HOLD = 15 * MINUTE;

/** Keeps a DAG's runs as they are until a backfill's record, which then protects those that it needs, is written. */
export async function holdHistory({ table, clock, settings }: Engine, dag: string): Promise<void> {
  if (settings.retention === undefined) return;
  const stored = await dagRecords.update(
    table,
    dag,
    (state) => state && { ...state, heldUntil: clock.now() + HOLD },
  );
  // A run is deleted only at the version at which it was doomed.
  for (const { run } of stored?.value.doomed ?? [])
    await runRecords.update(table, { dag, run }, (known) => known);
}
