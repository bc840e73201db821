/** Who changed what. An entry is written before its change, so no change goes unrecorded. */
import { itemAt } from '../../core/item-at.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { Engine } from '../engine.ts';
import { newestRows, type Page, pageWithin, type Paging } from '../page.ts';
import { partitions } from './keys.ts';
import { storeOf } from './store.ts';

export interface Change {
  action: string;
  details: Record<string, unknown>;
}

export interface AuditEntry extends Change {
  at: string;
  who: string;
  dag: string;
}

const entries = storeOf<string, AuditEntry>((sort) => ({ partition: partitions.audit, sort }));

export async function audit(engine: Engine, dag: string, { action, details }: Change): Promise<void> {
  const value = { at: isoOf(engine.clock.now()), who: engine.actor, action, dag, details };
  await entries.write(engine.table, `${value.at}#${engine.newId()}`, { value, version: 1 });
}

/** Newest first. */
export async function readAudit({ table }: Engine, paging: Paging): Promise<Page<AuditEntry>> {
  const { items, next } = await newestRows(table, partitions.audit, paging);
  return pageWithin(
    items.map((row) => entries.fromRow(row).value),
    (_, at) => itemAt(items, at).sort,
    next,
  );
}
