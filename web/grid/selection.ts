/** Runs arrive, groups fold and filters change. So what a person has chosen is kept by name, and placed anew at each drawing. */
import type { GridRun } from '../api/types.ts';
import type { Area, Cell } from './cells.ts';
import type { Row, RowTask } from './rows.ts';

/** What the grid draws. */
export interface Sheet {
  /** Oldest first. */
  runs: GridRun[];
  rows: Row[];
  /** By their place in a run's states. */
  tasks: RowTask[];
}

/** A cell by name. That of a run itself has no row. */
export interface Spot {
  run?: string;
  row?: string;
}

export interface Selection {
  runs: GridRun[];
  /** Their ids. With none, it is every task. */
  tasks?: ReadonlySet<string>;
}

export function spotAt({ runs, rows }: Sheet, { row, column }: Cell): Spot {
  return { run: runs[column]?.run, row: rows[row]?.id };
}

/** Undefined once its run or its row is no longer drawn. */
export function cellAt({ runs, rows }: Sheet, spot: Spot | undefined): Cell | undefined {
  if (!spot) return undefined;
  const row = rows.findIndex(({ id }) => id === spot.row);
  const column = runs.findIndex(({ run }) => run === spot.run);
  return column < 0 || (row < 0 && spot.row !== undefined) ? undefined : { row, column };
}

export function selectionOf({ runs, rows, tasks }: Sheet, { top, bottom, left, right }: Area): Selection {
  const ids = rows.slice(top, bottom + 1).flatMap((row) => row.tasks.flatMap((at) => tasks[at]?.id ?? []));
  return { runs: runs.slice(left, right + 1), tasks: top < 0 ? undefined : new Set(ids) };
}

/** The columns that a selection spans. One may have arrived among them since. */
export function runsIn({ runs }: Sheet, selection: Selection): GridRun[] {
  const [first = '', last = ''] = [selection.runs[0]?.position, selection.runs.at(-1)?.position];
  return runs.filter(({ position }) => position >= first && position <= last);
}

/** Where a selection lies now: one area for each stretch of rows. A folded group counts if it has a selected task. */
export function areasOf(sheet: Sheet, selection: Selection, isOpen: (group: Row) => boolean): Area[] {
  const { runs, rows, tasks } = sheet;
  const spanned = runsIn(sheet, selection);
  const left = runs.findIndex((run) => run === spanned[0]);
  const columns = { left, right: left + spanned.length - 1 };
  if (left < 0) return [];
  if (!selection.tasks) return [{ ...columns, top: -1, bottom: rows.length - 1 }];
  const isChosen = (task: number): boolean => selection.tasks?.has(tasks[task]?.id ?? '') === true;
  const areas: Area[] = [];
  for (const [at, row] of rows.entries()) {
    if (!(isOpen(row) ? row.tasks.every(isChosen) : row.tasks.some(isChosen))) continue;
    const above = areas.at(-1);
    if (above?.bottom === at - 1) above.bottom = at;
    else areas.push({ ...columns, top: at, bottom: at });
  }
  return areas;
}
