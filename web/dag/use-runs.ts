import type { UseQueryResult } from '@tanstack/react-query';
import { pace, useRead, useReadAll } from '../api/queries.ts';
import type { Grid, GridRun, RunHead, TaskState, Timeline } from '../api/types.ts';
import { formatTime } from '../time/format.ts';
import { useCursor } from '../ui/pager.tsx';
import { isAtWork } from '../ui/states.ts';

/** The page of runs that the address names. */
export function useGrid(dag: string | undefined): UseQueryResult<Grid> {
  const cursor = useCursor();
  const every = (grid?: Grid): number =>
    grid?.items.some(({ state }) => isAtWork(state)) ? pace.live : pace.usual;
  return useRead('getGrid', dag ? { dag, cursor } : undefined, { every, steady: true });
}

/** It costs a record for each task, so a large or finished run is read less often. */
export function useTimeline(dag: string, run: string | undefined): UseQueryResult<Timeline> {
  const every = (timeline?: Timeline): number =>
    !timeline || timeline.items.some(({ state }) => isAtWork(state))
      ? pace.live + 4 * (timeline?.items.length ?? 0)
      : pace.slow;
  return useReadAll('getTimeline', run ? { dag, id: run } : undefined, { every });
}

export function stateAt({ legend }: Pick<Grid, 'legend'>, run: GridRun, task: number): TaskState {
  return legend[parseInt(run.states.charAt(task), 36)] ?? 'none';
}

export function shareDates(runs: readonly RunHead[]): boolean {
  return new Set(runs.map(({ date }) => date)).size < runs.length;
}

/** A run's date, or its time where one date has several. */
export function runNamer(
  runs: readonly RunHead[],
  datedBy: 'start' | 'end',
  zone: string,
): (run: RunHead) => string {
  const timed = shareDates(runs);
  return ({ run, date, interval }) =>
    !interval ? run : timed ? formatTime(interval[datedBy], zone, 'minute') : date;
}
