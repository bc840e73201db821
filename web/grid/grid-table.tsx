/** The cells. Only those in view exist, and the grid as a whole takes the focus and the events. */
import { useVirtualizer } from '@tanstack/react-virtual';
import {
  type CSSProperties,
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import type { TaskState } from '../api/types.ts';
import { type Area, areaBetween, type Cell, cellOf, idOf, moved } from './cells.ts';
import { GridHead } from './grid-head.tsx';
import { GridRow } from './grid-row.tsx';
import type { Row } from './rows.ts';
import { cellAt, type Sheet, type Spot, spotAt } from './selection.ts';
import { CELL, HEAD, LABELS, TAIL } from './sizes.ts';
import { useDrawnSpan } from './use-drawn-span.ts';

const SIZES = { '--cell': `${CELL}px`, '--head': `${HEAD}px`, '--labels': `${LABELS}px` } as CSSProperties;

interface GridTableProps {
  sheet: Sheet;
  legend: TaskState[];
  isOpen: (group: Row) => boolean;
  /** Its column is -1 if no run here is selected. */
  selected: Cell;
  areas: Area[];
  onActivate: (cell: Cell) => void;
  onArea: (area: Area | undefined) => void;
}

export function GridTable({
  sheet,
  legend,
  isOpen,
  selected,
  areas,
  onActivate,
  onArea,
}: GridTableProps): ReactNode {
  const { runs, rows } = sheet;
  const scroller = useRef<HTMLDivElement>(null);
  const common = { getScrollElement: () => scroller.current, estimateSize: () => CELL, overscan: 2 };
  const down = useVirtualizer({
    ...common,
    count: rows.length,
    paddingStart: HEAD,
    scrollPaddingStart: HEAD,
  });
  const across = useVirtualizer({
    ...common,
    horizontal: true,
    count: runs.length,
    paddingStart: LABELS,
    paddingEnd: TAIL,
    scrollPaddingStart: LABELS,
    scrollPaddingEnd: TAIL,
    initialOffset: () => Math.max(LABELS + runs.length * CELL + TAIL - innerWidth, 0),
  });
  const last = { row: rows.length - 1, column: runs.length - 1 };
  const resting = selected.column < 0 ? { ...selected, column: last.column } : selected;
  const [spot, setSpot] = useState<Spot>();
  const cursor = cellAt(sheet, spot) ?? resting;
  const anchor = useRef<Spot>(undefined);

  const width = across.scrollRect?.width;
  useLayoutEffect(() => across.scrollToIndex(resting.column), [across, resting.column, width]);
  useLayoutEffect(() => {
    if (selected.row >= 0) down.scrollToIndex(selected.row);
  }, [down, selected.row]);

  function moveTo(cell: Cell, extend: boolean): void {
    const from = extend ? (cellAt(sheet, anchor.current) ?? cursor) : cell;
    anchor.current = spotAt(sheet, from);
    onArea(extend ? areaBetween(from, cell) : undefined);
    setSpot(spotAt(sheet, cell));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const next = moved(cursor, event.key, last);
    if (next) {
      moveTo(next, event.shiftKey);
      across.scrollToIndex(next.column);
      if (next.row >= 0) down.scrollToIndex(next.row);
    } else if (event.key === 'Enter' || event.key === ' ') onActivate(cursor);
    else if (event.key === 'Escape') onArea(undefined);
    else return;
    event.preventDefault();
  }

  function onPointer(event: PointerEvent): void {
    const cell = cellOf(event.target);
    if (cell && event.buttons === 1 && event.pointerType === 'mouse')
      moveTo(cell, event.shiftKey || event.type === 'pointerover');
  }

  const [lines, columns] = [down.getVirtualItems(), across.getVirtualItems()];
  const firstClear = Math.ceil((across.scrollOffset ?? 0) / CELL);
  const span = useDrawnSpan({ from: Math.max(firstClear - 3, 0), to: (columns.at(-1)?.index ?? -1) + 1 });
  const cursorExists =
    cursor.column >= span.from &&
    cursor.column < span.to &&
    (cursor.row < 0 || lines.some(({ index }) => index === cursor.row));
  return (
    <div
      ref={scroller}
      className="grid"
      style={SIZES}
      role="treegrid"
      aria-label="Tasks by run"
      aria-rowcount={rows.length + 1}
      aria-colcount={runs.length + 1}
      aria-activedescendant={cursorExists ? idOf(cursor) : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onPointerDown={onPointer}
      onPointerOver={onPointer}
      onClick={({ target, shiftKey }) => {
        const label = (target as Element).closest<HTMLElement>('[data-row]');
        const cell = label ? { row: Number(label.dataset.row), column: resting.column } : cellOf(target);
        if (cell && !shiftKey) onActivate(cell);
      }}
    >
      <div
        className="grid-body"
        role="rowgroup"
        style={{ width: across.getTotalSize(), height: down.getTotalSize() }}
      >
        <GridHead {...{ runs, ...span }} firstClear={firstClear} selected={selected.column} />
        {selected.column >= 0 && (
          <Outline kind="column" area={{ ...areaBetween(selected, selected), top: -1, bottom: last.row }} />
        )}
        {lines.map(({ index }) => {
          const row = rows[index];
          return (
            row && (
              <GridRow
                key={row.id}
                {...{ row, index, runs, legend, ...span }}
                open={row.task ? undefined : isOpen(row)}
                selected={index === selected.row ? selected.column : undefined}
              />
            )
          );
        })}
        {areas.map((area) => (
          <Outline key={area.top} kind="area" area={area} />
        ))}
        <Outline kind="cursor" area={areaBetween(cursor, cursor)} />
      </div>
    </div>
  );
}

function Outline({ kind, area: { top, bottom, left, right } }: { kind: string; area: Area }): ReactNode {
  const style = {
    top: HEAD + top * CELL,
    left: LABELS + left * CELL,
    width: (right - left + 1) * CELL,
    height: (bottom - top + 1) * CELL,
  };
  return <div className={`grid-${kind}`} data-head={top < 0 || undefined} style={style} />;
}
