/** What has happened: events, how their callbacks fared, and who changed what. */
import type { Engine } from '../../engine/engine.ts';
import {
  type CallbackLog,
  type CallbackLogQuery,
  readCallbackLog,
} from '../../engine/events/callback-log.ts';
import { type EventView, listEvents } from '../../engine/events/list-events.ts';
import { type Page, PAGE, type PageQuery } from '../../engine/page.ts';
import { type AuditEntry, readAudit } from '../../engine/records/audit.ts';

export interface HistoryOperations {
  listEvents: (query: PageQuery) => Promise<Page<EventView>>;
  getCallbackLog: (query: CallbackLogQuery) => Promise<CallbackLog>;
  listAudit: (query: PageQuery) => Promise<Page<AuditEntry>>;
}

export function historyOperations(engine: Engine): HistoryOperations {
  return {
    listEvents: ({ cursor, limit = PAGE.usual }) => listEvents(engine, { cursor, limit }),
    getCallbackLog: (query) => readCallbackLog(engine, query),
    listAudit: ({ cursor, limit = PAGE.usual }) => readAudit(engine, { cursor, limit }),
  };
}
