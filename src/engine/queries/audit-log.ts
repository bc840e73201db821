import { itemAt } from '../../core/base/item-at.ts';
import type { AuditEntry } from '../../replies/history.ts';
import type { Reader } from '../context/engine.ts';
import { namerOf } from '../reads/labels.ts';
import { auditRecords } from '../records/audit.ts';
import { partitions } from '../store/keys.ts';
import { newestRows, pageWithin, type Page, type Paging } from '../store/page.ts';

/** The details that may hold a run's id. */
const OF_RUNS = ['run', 'from', 'to'];

/** Newest first. */
export async function readAudit(reader: Reader, paging: Paging): Promise<Page<AuditEntry>> {
  const { items, next } = await newestRows(reader.table, partitions.audit, paging);
  const nameOf = namerOf(reader);
  async function inWords(dag: string, [key, value]: [string, unknown]): Promise<string> {
    if (typeof value !== 'string') return `${key}: ${JSON.stringify(value)}`;
    return `${key}: ${OF_RUNS.includes(key) ? await nameOf({ dag, run: value }) : value}`;
  }
  const entries = items.map(async (row) => {
    const entry = auditRecords.fromRow(row).value;
    const details = Object.entries(entry.details).filter(([, value]) => value !== false);
    const words = await Promise.all(details.map((detail) => inWords(entry.dag, detail)));
    return { ...entry, summary: words.join('; ') };
  });
  return pageWithin(await Promise.all(entries), (_, at) => itemAt(items, at).sort, next);
}
