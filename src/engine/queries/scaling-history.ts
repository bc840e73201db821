import type { Engine } from '../engine.ts';
import { eventRecords } from '../events/raise.ts';
import { newestRows, type Page } from '../page.ts';
import { partitions } from '../records/keys.ts';

/** Changes of the pool lie among all other events, and a page looks through this many. */
const EVENTS_READ = 1_000;

export interface ScalingChange {
  at: string;
  type: string;
  reason: string | null;
}

/** Newest first. A page may be empty, and still have a `next`. */
export async function scalingHistory({ table }: Engine, cursor?: string): Promise<Page<ScalingChange>> {
  const page = await newestRows(table, partitions.events, { cursor, limit: EVENTS_READ });
  const items = page.items
    .map((row) => eventRecords.fromRow(row).value.event)
    .filter(({ type }) => type.startsWith('worker.'))
    .map(({ at, type, reason }) => ({ at, type, reason }));
  return { items, next: page.next };
}
