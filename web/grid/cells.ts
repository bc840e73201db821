/** A cell of the grid as it is drawn now. Row -1 is that of the runs themselves. */
export interface Cell {
  row: number;
  column: number;
}

export interface Area {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

export function areaBetween(a: Cell, b: Cell): Area {
  return {
    top: Math.min(a.row, b.row),
    bottom: Math.max(a.row, b.row),
    left: Math.min(a.column, b.column),
    right: Math.max(a.column, b.column),
  };
}

const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-20, 0],
  PageDown: [20, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** Where a key leads, if it is one that moves. */
export function moved({ row, column }: Cell, key: string, last: Cell): Cell | undefined {
  const move = MOVES[key];
  return (
    move && {
      row: Math.min(Math.max(row + move[0], -1), last.row),
      column: Math.min(Math.max(column + move[1], 0), last.column),
    }
  );
}

export function cellOf(target: EventTarget): Cell | undefined {
  const [, row, column] = /^cell_(-?\d+)_(\d+)$/.exec((target as Element).closest('[id]')?.id ?? '') ?? [];
  return row === undefined ? undefined : { row: Number(row), column: Number(column) };
}

export function idOf({ row, column }: Cell): string {
  return `cell_${row}_${column}`;
}
