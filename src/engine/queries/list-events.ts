import { InputError } from '../../core/base/errors.ts';
import { itemAt } from '../../core/base/item-at.ts';
import { suggest } from '../../core/base/words.ts';
import { eventTypes, type MillraceEvent } from '../../core/graph/events.ts';
import type { Delivery, EventView } from '../../replies/history.ts';
import type { Reader } from '../context/engine.ts';
import { actionRecords } from '../records/actions.ts';
import { deliveryOf, eventRecords } from '../records/events.ts';
import { partitions } from '../store/keys.ts';
import { newestRows, PAGE_SIZES, pageWithin, type Page, type Paging } from '../store/page.ts';
import { logIdOf } from './callback-log.ts';

/** A filter looks through this many pages for one reply, which may then be short and still have a `next`. */
const PAGES_SEARCHED = 4;

export interface EventFilter {
  dag?: string;
  /** A type, or its part before the dot. */
  type?: string;
  /** Only those with a delivery that is failing, or was given up. */
  failing?: boolean;
}

/** Newest first, each with how its callbacks fared. */
export async function listEvents(
  reader: Reader,
  { cursor, limit, ...filter }: Paging & EventFilter,
): Promise<Page<EventView>> {
  const isWanted = testOf(filter);
  const isFiltered = Object.values(filter).some(Boolean);
  const found: Listed[] = [];
  let next = cursor;
  for (let pages = 0; pages < PAGES_SEARCHED && found.length < limit; pages++) {
    const page = await readEvents(
      reader,
      { cursor: next, limit: isFiltered ? PAGE_SIZES.most : limit },
      isWanted,
    );
    found.push(...page.items.filter(({ view }) => !filter.failing || view.deliveries.some(isFailing)));
    if ((next = page.next) === undefined) break;
  }
  const views = found.slice(0, limit).map(({ view }) => view);
  return pageWithin(views, (_, at) => itemAt(found, at).cursor, found[limit]?.cursor ?? next);
}

function testOf({ dag, type }: EventFilter): (event: MillraceEvent) => boolean {
  const typed = type?.trim().toLowerCase();
  const types = eventTypes.filter((one) => typed === undefined || [one, one.split('.')[0]].includes(typed));
  if (types.length === 0)
    throw new InputError(`There is no event "${type}". ${suggest(typed ?? '', eventTypes)}`);
  return (event) => types.includes(event.type) && (dag === undefined || event.dag === dag);
}

function isFailing({ state, failures }: Delivery): boolean {
  return state !== 'done' && failures > 0;
}

interface Listed {
  cursor: string;
  view: EventView;
}

async function readEvents(
  { table }: Reader,
  paging: Paging,
  isWanted: (event: MillraceEvent) => boolean,
): Promise<Page<Listed>> {
  const page = await newestRows(table, partitions.events, paging);
  const records = page.items
    .map((row) => ({ ...eventRecords.fromRow(row).value, cursor: row.sort }))
    .filter(({ event }) => isWanted(event));
  const refs = records.flatMap(({ event, recipients }) =>
    recipients.map((recipient) => deliveryOf(event, recipient)),
  );
  const actions = await actionRecords.readMany(table, refs);
  let read = 0;
  const items = records.map(({ event, recipients, cursor }) => {
    const deliveries = recipients.map((to): Delivery => {
      const { state, failures = 0, reason = null } = actions[read++]?.value.progress ?? {};
      const log = to === 'alert' ? null : logIdOf(deliveryOf(event, to));
      return { to, log, state: state === 'done' || state === 'failed' ? state : 'pending', failures, reason };
    });
    return { cursor, view: { event, deliveries } };
  });
  return { items, next: page.next };
}
