import type { UseQueryResult } from '@tanstack/react-query';
import { pace, useRead, useReadAll } from '../api/queries.ts';
import type { Grid, GridRun, TaskState, Timeline } from '../api/types.ts';
import { useCursor } from '../ui/pager.tsx';
import { byUrgency, isAtWork } from '../ui/states.ts';
import type { Result } from './result.tsx';

function paceOf(grid?: Grid): number {
  return grid?.items.some(({ state }) => isAtWork(state)) ? pace.live : pace.usual;
}

/** The page of runs that the address names. */
export function useGrid(dag: string | undefined): UseQueryResult<Grid> {
  const cursor = useCursor();
  return useRead('getGrid', dag ? { dag, cursor } : undefined, { every: paceOf, steady: true });
}

/** One run, whose rows are the tasks of its own graph. Mostly the page has it so already. */
export function useRun(dag: string, id: string | undefined): { run?: GridRun; legend: TaskState[] } {
  const page = useGrid(id && dag).data;
  const listed = page?.items.find(({ run, spec }) => run === id && spec === page.spec);
  const alone = useRead('getGrid', id && page && !listed ? { dag, id } : undefined, { every: paceOf }).data;
  return { run: listed ?? alone?.items[0], legend: page?.legend ?? [] };
}

/** It costs a record for each task, so a large or finished run is read less often. */
export function useTimeline(dag: string, run: string | undefined): UseQueryResult<Timeline> {
  const every = (timeline?: Timeline): number =>
    !timeline || timeline.items.some(({ state }) => isAtWork(state))
      ? pace.live + 4 * (timeline?.items.length ?? 0)
      : pace.slow;
  return useReadAll('getTimeline', run ? { dag, id: run } : undefined, { every });
}

export function stateAt(legend: readonly TaskState[], run: GridRun, row: number): TaskState {
  return legend[parseInt(run.states.charAt(row), 36)] ?? 'none';
}

/** How some rows stand in a run, taken together: the most urgent state, and whether any is marked or stale. */
export function resultAt(legend: readonly TaskState[], run: GridRun, rows: readonly number[]): Result {
  const digits = new Map(rows.map((row) => [run.states.charAt(row), row]));
  const states = [...digits.values()].map((row) => stateAt(legend, run, row));
  const { marked, stale } = notesOf(run);
  return {
    state: states.sort(byUrgency)[0] ?? 'none',
    marked: marked.size > 0 && rows.some((row) => marked.has(row)),
    stale: stale.size > 0 ? stale.get(rows.find((row) => stale.has(row)) ?? -1) : undefined,
  };
}

interface Notes {
  marked: Set<number>;
  stale: Map<number, string>;
}

const indexed = new WeakMap<GridRun, Notes>();

function notesOf(run: GridRun): Notes {
  const notes = indexed.get(run) ?? {
    marked: new Set(run.marked),
    stale: new Map(run.stale.flatMap(({ reason, tasks }) => tasks.map((row) => [row, reason]))),
  };
  indexed.set(run, notes);
  return notes;
}
