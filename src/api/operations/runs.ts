import { cancel, type CancelOptions } from '../../engine/commands/amend.ts';
import { signal, type SignalOptions } from '../../engine/commands/signal.ts';
import { trigger, type TriggerOptions } from '../../engine/commands/trigger.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { viewCalendar, type CalendarQuery } from '../../engine/queries/calendar.ts';
import { listFailed, listRuns } from '../../engine/queries/dag-view.ts';
import { viewGrid, type GridQuery } from '../../engine/queries/grid.ts';
import { viewTimeline } from '../../engine/queries/run-timeline.ts';
import { viewRunPage } from '../../engine/queries/run-view.ts';
import { why, type WhyQuery } from '../../engine/queries/why.ts';
import { readRun, type OneRun } from '../../engine/reads/select-runs.ts';
import { PAGE_SIZES, type Page, type PageQuery } from '../../engine/store/page.ts';
import type { Amendment, RunSummary } from '../../replies/parts.ts';
import type {
  CalendarPage,
  Explanation,
  Grid,
  RunPage,
  RunTimeline,
  Signalled,
  Triggered,
} from '../../replies/runs.ts';
import type { DagSource, OfDag } from '../dag-source.ts';

export interface RunOperations {
  listRuns: (query: OfDag & PageQuery) => Promise<Page<RunSummary>>;
  listFailed: (query: OfDag & PageQuery) => Promise<Page<RunSummary>>;
  getRun: (query: OfDag & OneRun & Pick<PageQuery, 'cursor'>) => Promise<RunPage>;
  getGrid: (query: OfDag & Partial<GridQuery>) => Promise<Grid>;
  getCalendar: (query: OfDag & CalendarQuery) => Promise<CalendarPage>;
  getTimeline: (query: OfDag & OneRun & Pick<PageQuery, 'cursor'>) => Promise<RunTimeline>;
  why: (query: OfDag & WhyQuery) => Promise<Explanation>;
  trigger: (request: OfDag & TriggerOptions) => Promise<Triggered>;
  signal: (request: OfDag & SignalOptions & { name: string }) => Promise<Signalled>;
  cancel: (request: OfDag & CancelOptions) => Promise<Amendment>;
}

export function runOperations(engine: Engine, dags: DagSource): RunOperations {
  return {
    listRuns: async ({ dag, cursor, limit = PAGE_SIZES.usual }) =>
      listRuns(engine, await dags.deployed(dag), { cursor, limit }),
    listFailed: async ({ dag, cursor, limit = PAGE_SIZES.usual }) =>
      listFailed(engine, await dags.deployed(dag), { cursor, limit }),
    getRun: async ({ dag, cursor, ...run }) =>
      viewRunPage(engine, await readRun(engine, await dags.deployed(dag), run), cursor),
    getGrid: async ({ dag, limit = PAGE_SIZES.usual, ...query }) =>
      viewGrid(engine, await dags.deployed(dag), { ...query, limit }),
    getCalendar: async ({ dag, ...query }) => viewCalendar(engine, await dags.deployed(dag), query),
    async getTimeline({ dag: id, cursor, ...run }) {
      const dag = await dags.deployed(id);
      return viewTimeline(engine, dag, await readRun(engine, dag, run), cursor);
    },
    why: async ({ dag, ...query }) => why(engine, await dags.deployed(dag), query),
    trigger: async ({ dag, ...options }) => trigger(engine, await dags.newest(dag), options),
    signal: async ({ dag, name, ...options }) => signal(engine, await dags.deployed(dag), name, options),
    cancel: async ({ dag, ...options }) => cancel(engine, await dags.deployed(dag), options),
  };
}
