import { setPaused } from '../../engine/commands/deploy.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { comingRuns, listedDag, viewDag } from '../../engine/queries/dag-view.ts';
import { matchTasks, readGraph, viewGraph } from '../../engine/queries/graph-view.ts';
import { checkRange } from '../../engine/queries/range-check.ts';
import { countStale } from '../../engine/queries/stale.ts';
import type { NoteOption } from '../../engine/records/audit.ts';
import { PAGE_SIZES, pageWithin, type Page, type PageQuery } from '../../engine/store/page.ts';
import type { ComingRun, DagView, GraphPage, RangeCheck, TaskMatches } from '../../replies/dags.ts';
import type { DagSource, OfDag } from '../dag-source.ts';
import { mistakesOf, type ProjectFiles } from '../project-files.ts';

/** Runs in one page of DAGs, so that it fits a reply. */
const RUNS_LISTED = 2_000;

interface Paused extends OfDag {
  paused: boolean;
}

export interface DagOperations {
  listDags: (query: PageQuery & { runs?: number }) => Promise<Page<DagView>>;
  getDag: (query: OfDag & { deadlines?: number }) => Promise<DagView>;
  getGraph: (query: OfDag & { spec?: string } & Pick<PageQuery, 'cursor'>) => Promise<GraphPage>;
  matchTasks: (query: OfDag & { tasks?: string }) => Promise<TaskMatches>;
  checkRange: (query: OfDag & { from: string; to: string }) => Promise<RangeCheck>;
  listComing: (query: OfDag & PageQuery) => Promise<Page<ComingRun>>;
  pause: (request: OfDag & NoteOption) => Promise<Paused>;
  resume: (request: OfDag & NoteOption) => Promise<Paused>;
}

export function dagOperations(engine: Engine, dags: DagSource, files: ProjectFiles): DagOperations {
  const pause =
    (paused: boolean): DagOperations['pause'] =>
    async ({ dag: id, note }) => {
      const dag = await dags.deployed(id);
      await setPaused(engine, dag, paused, { note });
      return { dag: dag.state.id, paused };
    };
  return {
    async listDags({ cursor, limit = PAGE_SIZES.usual, runs = 1 }) {
      const { items, next } = await dags.list({
        cursor,
        limit: Math.min(limit, Math.floor(RUNS_LISTED / runs)),
      });
      const stale = await countStale(engine);
      const views = await Promise.all(
        items.map(async (dag) => ({
          ...(await listedDag(engine, dag, runs)),
          stale: stale.get(dag.state.id),
          mistakes: mistakesOf(files, dag.state.id),
        })),
      );
      return pageWithin(views, ({ dag }) => dag, next);
    },
    async getDag({ dag, deadlines }) {
      const view = await viewDag(engine, await dags.deployed(dag), 1, deadlines);
      return { ...view, mistakes: mistakesOf(files, view.dag) };
    },
    getGraph: async ({ dag, spec, cursor }) =>
      viewGraph(await readGraph(engine, await dags.deployed(dag), spec), cursor),
    matchTasks: async ({ dag, tasks }) => matchTasks(engine, (await dags.deployed(dag)).graph, tasks),
    checkRange: async ({ dag, from, to }) => checkRange(engine, await dags.deployed(dag), from, to),
    listComing: async ({ dag, cursor, limit = PAGE_SIZES.usual }) =>
      comingRuns(engine, await dags.newest(dag), { cursor, limit }),
    pause: pause(true),
    resume: pause(false),
  };
}
