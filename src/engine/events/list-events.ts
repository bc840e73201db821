import type { MillraceEvent } from '../../core/events.ts';
import { itemAt } from '../../core/item-at.ts';
import type { Engine } from '../engine.ts';
import { errandRecords } from '../errands/errand-records.ts';
import { newestRows, type Page, pageWithin, type Paging } from '../page.ts';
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
export async function listEvents({ table }: Engine, paging: Paging): Promise<Page<EventView>> {
  const page = await newestRows(table, partitions.events, paging);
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
  return pageWithin(items, (_, at) => itemAt(page.items, at).sort, page.next);
}
