/** All that a person can ask of Millrace, as plain JSON in and out. The CLI and HTTP both call these. */
import type { Placement } from '../core/placement.ts';
import { readBackfill } from '../engine/backfills/backfill-records.ts';
import {
  type BackfillSummary,
  type BackfillView,
  listBackfills,
  viewBackfill,
} from '../engine/backfills/backfill-view.ts';
import { type BackfillPreview, previewBackfill } from '../engine/backfills/preview.ts';
import { confirmBackfill, steerBackfill, type SteerOptions } from '../engine/backfills/requests.ts';
import type { BackfillOptions } from '../engine/backfills/survey.ts';
import type { Engine } from '../engine/engine.ts';
import {
  type ConnectionTest,
  type ConnectionView,
  listConnections,
  readConnectionTest,
  testConnection,
} from '../engine/errands/connection-test.ts';
import { type CallbackLog, type CallbackLogQuery, readCallbackLog } from '../engine/events/callback-log.ts';
import { type EventView, listEvents } from '../engine/events/list-events.ts';
import { type KnownDag, knownDags, readDag } from '../engine/known-dag.ts';
import { type Page, PAGE, pageByName, type PageQuery, type Paging } from '../engine/page.ts';
import { type PoolView, viewPool } from '../engine/pools/pool-view.ts';
import { type ComingRun, comingRuns, type DagView, listRuns, viewDag } from '../engine/queries/dag-view.ts';
import { type LogPage, type LogQuery, readLog } from '../engine/queries/logs.ts';
import { type RunPage, type RunSummary, viewRunPage } from '../engine/queries/run-view.ts';
import { type ShadowView, viewShadows } from '../engine/queries/shadows.ts';
import { type TaskHistory, viewTask } from '../engine/queries/task-history.ts';
import { type Explanation, why, type WhyQuery } from '../engine/queries/why.ts';
import { type AuditEntry, readAudit } from '../engine/records/audit.ts';
import type { Amendment } from '../engine/requests/amendment.ts';
import { type AmendOptions, cancel, type CancelOptions, clear, mark } from '../engine/requests/amend.ts';
import { setPaused } from '../engine/requests/deploy.ts';
import { trigger, type TriggerOptions } from '../engine/requests/trigger.ts';
import { type OneRun, readRun } from '../engine/run-selection.ts';
import { readSavings, type Savings } from '../engine/spot/savings.ts';
import { signal, type Signalled, type SignalOptions } from '../engine/waits/signals.ts';
import { viewWorkers, type WorkersView } from '../engine/workers/workers-view.ts';
import { type ConsoleOperations, consoleOperationsOn, type Surroundings } from './console-operations.ts';
import { noFiles } from './project-files.ts';

/** Runs in one page of DAGs, so that it fits a reply. */
const RUNS_LISTED = 2_000;

interface OfDag {
  dag: string;
}

export interface Paused extends OfDag {
  paused: boolean;
}

export interface Operations extends ConsoleOperations {
  listDags: (query: PageQuery & { runs?: number }) => Promise<Page<DagView>>;
  getDag: (query: OfDag) => Promise<DagView>;
  listRuns: (query: OfDag & PageQuery) => Promise<Page<RunSummary>>;
  getRun: (query: OfDag & OneRun & Pick<PageQuery, 'cursor'>) => Promise<RunPage>;
  getTask: (query: OfDag & OneRun & { task: string }) => Promise<TaskHistory>;
  getCallbackLog: (query: CallbackLogQuery) => Promise<CallbackLog>;
  getLog: (query: OfDag & LogQuery) => Promise<LogPage>;
  why: (query: OfDag & WhyQuery) => Promise<Explanation>;
  listComing: (query: OfDag & PageQuery) => Promise<Page<ComingRun>>;
  listShadows: (query: OfDag & PageQuery) => Promise<Page<ShadowView>>;
  listAudit: (query: PageQuery) => Promise<Page<AuditEntry>>;
  listEvents: (query: PageQuery) => Promise<Page<EventView>>;
  listPools: (query: PageQuery) => Promise<Page<PoolView>>;
  getWorkers: (query: Record<string, never>) => Promise<WorkersView>;
  listConnections: (query: PageQuery) => Promise<Page<ConnectionView>>;
  getConnectionTest: (query: { name: string; id: string }) => Promise<ConnectionTest>;
  testConnection: (request: { name: string; onWorkers?: boolean }) => Promise<ConnectionTest>;
  signal: (request: OfDag & SignalOptions & { name: string }) => Promise<Signalled>;
  listBackfills: (query: PageQuery) => Promise<Page<BackfillSummary>>;
  getBackfill: (query: { id: string }) => Promise<BackfillView>;
  previewBackfill: (request: OfDag & BackfillOptions & PageQuery) => Promise<BackfillPreview>;
  confirmBackfill: (request: OfDag & BackfillOptions & { token: string }) => Promise<BackfillView>;
  steerBackfill: (request: { id: string; action: string } & SteerOptions) => Promise<BackfillView>;
  /** `types` are joined by commas. */
  rankZones: (query: { types: string; workers?: number; driver?: string }) => Promise<Page<Placement>>;
  getSavings: (query: OfDag & PageQuery) => Promise<Savings>;
  trigger: (request: OfDag & TriggerOptions) => Promise<RunSummary>;
  clear: (request: OfDag & AmendOptions) => Promise<Amendment>;
  mark: (request: OfDag & AmendOptions & { state: string }) => Promise<Amendment>;
  cancel: (request: OfDag & CancelOptions) => Promise<Amendment>;
  pause: (request: OfDag) => Promise<Paused>;
  resume: (request: OfDag) => Promise<Paused>;
}

/** Where operations find DAGs. A server has only what is deployed; the local CLI also has the files. */
export interface DagSource {
  /** For looking at a DAG or stopping it. */
  deployed(id: string): Promise<KnownDag>;
  /** For whatever may run its tasks. */
  newest(id: string): Promise<KnownDag>;
  list(query: Paging): Promise<Page<KnownDag>>;
}

export function deployedDags(engine: Engine): DagSource {
  const read = (id: string): Promise<KnownDag> => readDag(engine, id);
  return { deployed: read, newest: read, list: (query) => knownDags(engine, query) };
}

export function operationsOn(
  engine: Engine,
  dags = deployedDags(engine),
  surroundings: Surroundings = { role: 'operator', files: noFiles },
): Operations {
  const pause =
    (paused: boolean): Operations['pause'] =>
    async ({ dag: id }) => {
      const dag = await dags.deployed(id);
      await setPaused(engine, dag, paused);
      return { dag: dag.state.id, paused };
    };
  return {
    ...consoleOperationsOn(engine, (id) => dags.deployed(id), surroundings),
    async listDags({ cursor, limit = PAGE.usual, runs = 1 }) {
      const { items, next } = await dags.list({
        cursor,
        limit: Math.min(limit, Math.floor(RUNS_LISTED / runs)),
      });
      return { items: await Promise.all(items.map((dag) => viewDag(engine, dag, runs))), next };
    },
    getDag: async ({ dag }) => viewDag(engine, await dags.deployed(dag), 1),
    listRuns: async ({ dag, cursor, limit = PAGE.usual }) =>
      listRuns(engine, (await dags.deployed(dag)).state.id, { cursor, limit }),
    getRun: async ({ dag, cursor, ...run }) =>
      viewRunPage(engine, await readRun(engine, await dags.deployed(dag), run), cursor),
    getTask: async ({ dag, task, ...run }) =>
      viewTask(engine, await readRun(engine, await dags.deployed(dag), run), task),
    getCallbackLog: (query) => readCallbackLog(engine, query),
    getLog: async ({ dag, ...query }) => readLog(engine, await dags.deployed(dag), query),
    why: async ({ dag, ...query }) => why(engine, await dags.deployed(dag), query),
    listComing: async ({ dag, cursor, limit = PAGE.usual }) =>
      comingRuns(engine, await dags.newest(dag), { cursor, limit }),
    listShadows: async ({ dag, cursor, limit = PAGE.usual }) =>
      viewShadows(engine, await dags.deployed(dag), { cursor, limit }),
    listAudit: ({ cursor, limit = PAGE.usual }) => readAudit(engine, { cursor, limit }),
    listEvents: ({ cursor, limit = PAGE.usual }) => listEvents(engine, { cursor, limit }),
    async listPools(query) {
      const { items, next } = await pageByName(
        Object.keys(engine.settings.pools).map((name) => ({ name })),
        query,
      );
      return { items: await Promise.all(items.map(({ name }) => viewPool(engine, name))), next };
    },
    getWorkers: () => viewWorkers(engine),
    listConnections: (query) => pageByName(listConnections(engine), query),
    getConnectionTest: ({ name, id }) => readConnectionTest(engine, name, id),
    testConnection: ({ name, onWorkers }) => testConnection(engine, name, onWorkers),
    signal: async ({ dag, name, ...options }) => signal(engine, await dags.deployed(dag), name, options),
    listBackfills: ({ cursor, limit = PAGE.usual }) => listBackfills(engine, { cursor, limit }),
    getBackfill: async ({ id }) => viewBackfill(engine, await readBackfill(engine, id)),
    previewBackfill: async ({ dag, ...options }) => previewBackfill(engine, await dags.newest(dag), options),
    confirmBackfill: async ({ dag, ...options }) => confirmBackfill(engine, await dags.newest(dag), options),
    steerBackfill: ({ id, action, ...options }) => steerBackfill(engine, id, action, options),
    rankZones: async ({ types, ...cluster }) => ({
      items: await engine.spot.rank({ ...cluster, types: types.split(',') }),
    }),
    getSavings: async ({ dag, cursor, limit = PAGE.usual }) =>
      readSavings(engine, (await dags.deployed(dag)).state.id, { cursor, limit }),
    trigger: async ({ dag, ...options }) => trigger(engine, await dags.newest(dag), options),
    clear: async ({ dag, ...options }) => clear(engine, await dags.newest(dag), options),
    mark: async ({ dag, state, ...options }) => mark(engine, await dags.newest(dag), state, options),
    cancel: async ({ dag, ...options }) => cancel(engine, await dags.deployed(dag), options),
    pause: pause(true),
    resume: pause(false),
  };
}
