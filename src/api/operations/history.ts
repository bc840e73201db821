/** What has happened: events, how their callbacks fared, and who changed what. */
import type { Engine } from '../../engine/context/engine.ts';
import { readAudit } from '../../engine/queries/audit-log.ts';
import { readCallbackLog, type CallbackLogQuery } from '../../engine/queries/callback-log.ts';
import { listEvents, type EventFilter } from '../../engine/queries/list-events.ts';
import { PAGE_SIZES, type Page, type PageQuery } from '../../engine/store/page.ts';
import type { AuditEntry, CallbackLog, EventView } from '../../replies/history.ts';
import type { DagSource } from '../dag-source.ts';

export interface HistoryOperations {
  listEvents: (query: PageQuery & EventFilter) => Promise<Page<EventView>>;
  getCallbackLog: (query: CallbackLogQuery) => Promise<CallbackLog>;
  listAudit: (query: PageQuery) => Promise<Page<AuditEntry>>;
}

export function historyOperations(engine: Engine, dags: DagSource): HistoryOperations {
  return {
    listEvents: async ({ dag, limit = PAGE_SIZES.usual, ...query }) =>
      listEvents(engine, {
        ...query,
        limit,
        dag: dag === undefined ? dag : (await dags.deployed(dag)).state.id,
      }),
    getCallbackLog: (query) => readCallbackLog(engine, query),
    listAudit: ({ cursor, limit = PAGE_SIZES.usual }) => readAudit(engine, { cursor, limit }),
  };
}
