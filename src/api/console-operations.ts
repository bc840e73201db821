/** The reads that a picture of a DAG needs, and a terminal does not. */
import { InputError } from '../core/input-error.ts';
import { clip } from '../core/words.ts';
import type { Engine } from '../engine/engine.ts';
import type { KnownDag } from '../engine/known-dag.ts';
import { type Page, PAGE, pageOf, type PageQuery } from '../engine/page.ts';
import { type CalendarPage, type CalendarQuery, viewCalendar } from '../engine/queries/calendar.ts';
import { type GraphPage, matchTasks, type TaskMatches, viewGraph } from '../engine/queries/graph-view.ts';
import { type Grid, viewGrid } from '../engine/queries/grid.ts';
import { checkRange, type RangeCheck } from '../engine/queries/range-check.ts';
import { type RunTimeline, viewTimeline } from '../engine/queries/run-timeline.ts';
import { type ScalingChange, scalingHistory } from '../engine/queries/scaling-history.ts';
import { readOutput, type TaskOutput } from '../engine/queries/task-output.ts';
import { type Trends, viewTrends } from '../engine/queries/trends.ts';
import { type OneRun, readRun } from '../engine/run-selection.ts';
import { type FileMistake, type ProjectFiles, readSource, type SourceView } from './project-files.ts';
import type { Role } from './roles.ts';

const MISTAKE_CHARACTERS = 2_000;

interface OfDag {
  dag: string;
}
type Cursor = Pick<PageQuery, 'cursor'>;

export interface ConsoleOperations {
  getCaller: (query: object) => Promise<{ name: string; role: Role }>;
  listMistakes: (query: PageQuery) => Promise<Page<FileMistake>>;
  listScaling: (query: Cursor) => Promise<Page<ScalingChange>>;
  getGraph: (query: OfDag & Cursor) => Promise<GraphPage>;
  getGrid: (query: OfDag & PageQuery) => Promise<Grid>;
  getCalendar: (query: OfDag & CalendarQuery) => Promise<CalendarPage>;
  getTimeline: (query: OfDag & OneRun & Cursor) => Promise<RunTimeline>;
  getTrends: (query: OfDag & PageQuery & { tasks?: string }) => Promise<Trends>;
  getOutput: (query: OfDag & OneRun & { task: string }) => Promise<TaskOutput>;
  getCode: (query: OfDag & { file?: string }) => Promise<SourceView>;
  matchTasks: (query: OfDag & { tasks?: string }) => Promise<TaskMatches>;
  checkRange: (query: OfDag & { from: string; to: string }) => Promise<RangeCheck>;
}

/** What a server knows beyond the engine's records. */
export interface Surroundings {
  role: Role;
  files: ProjectFiles;
}

export function consoleOperationsOn(
  engine: Engine,
  read: (dag: string) => Promise<KnownDag>,
  { role, files }: Surroundings,
): ConsoleOperations {
  return {
    getCaller: () => Promise.resolve({ name: engine.actor, role }),
    async listMistakes({ cursor = '0', limit = PAGE.usual }) {
      if (!/^\d+$/.test(cursor)) throw new InputError(`"${cursor}" is not a cursor of this list.`);
      const rest = [...files.mistakes.entries()].slice(Number(cursor));
      const { items, next } = await pageOf(rest, limit, ([at]) => String(at));
      return {
        items: items.map(([, one]) => ({ ...one, message: clip(one.message, MISTAKE_CHARACTERS) })),
        next,
      };
    },
    listScaling: ({ cursor }) => scalingHistory(engine, cursor),
    getGraph: async ({ dag, cursor }) => viewGraph((await read(dag)).graph, cursor),
    getGrid: async ({ dag, cursor, limit = PAGE.usual }) =>
      viewGrid(engine, await read(dag), { cursor, limit }),
    getCalendar: async ({ dag, ...query }) => viewCalendar(engine, await read(dag), query),
    getTimeline: async ({ dag, cursor, ...run }) =>
      viewTimeline(engine, await readRun(engine, await read(dag), run), cursor),
    getTrends: async ({ dag, limit = PAGE.usual, ...query }) =>
      viewTrends(engine, await read(dag), { ...query, limit }),
    getOutput: async ({ dag, task, ...run }) =>
      readOutput(engine, await readRun(engine, await read(dag), run), task),
    getCode: async ({ dag, file }) => readSource(files, (await read(dag)).state.id, file),
    matchTasks: async ({ dag, tasks }) => matchTasks((await read(dag)).graph, tasks),
    checkRange: async ({ dag, from, to }) => checkRange(engine, await read(dag), from, to),
  };
}
