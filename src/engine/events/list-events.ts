import type { MillraceEvent } from '../../core/events.ts';
import { itemAt } from '../../core/item-at.ts';
import type { Engine } from '../engine.ts';
import { errandRecords } from '../errands/errand-records.ts';
import { type Page, pageOf, pageWithin, type Paging } from '../page.ts';
import { partitions } from '../records/keys.ts';
import { logIdOf } from './callback-log.ts';
import { deliveryOf, eventRecords, type Hearer } from './raise.ts';

export interface Delivery {
  to: Hearer;
  state: 'pending' | 'done' | 'failed';
  failures: number;
  /** Why its latest try failed. */
  reason: string | null;
  /** What to ask for its log by. An alert runs no code, and has none. */
  log: string | null;
}

export interface EventView {
  event: MillraceEvent;
  deliveries: Delivery[];
}

/** Newest first, each with how its callbacks fared. */
export async function listEvents({ table }: Engine, { cursor, limit }: Paging): Promise<Page<EventView>> {
  const rows = await table.range({
    partition: partitions.events,
    to: cursor,
    descending: true,
    limit: limit + 1,
  });
  const page = await pageOf(rows, limit, (row) => row.sort);
  const records = page.items.map((row) => eventRecords.fromRow(row).value);
  const refs = records.flatMap(({ event, hearers }) => hearers.map((hearer) => deliveryOf(event, hearer)));
  const errands = await errandRecords.readMany(table, refs);
  let read = 0;
  const items = records.map(({ event, hearers }) => ({
    event,
    deliveries: hearers.map((to): Delivery => {
      const { state, failures = 0, reason = null } = errands[read++]?.value.progress ?? {};
      const log = to === 'alert' ? null : logIdOf(deliveryOf(event, to));
      return { to, log, state: state === 'done' || state === 'failed' ? state : 'pending', failures, reason };
    }),
  }));
  return pageWithin(items, (_, at) => itemAt(rows, at).sort, page.next);
}
