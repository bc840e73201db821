import { ChevronDown, ChevronRight } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { GridRun, ItemCounts, TaskState } from '../api/types.ts';
import { itemsInWords, lookOf, stateInWords, withStale } from '../dag/result.tsx';
import { resultAt } from '../dag/use-runs.ts';
import { idOf } from './cells.ts';
import type { Row } from './rows.ts';
import { CELL, HEAD } from './sizes.ts';

interface GridRowProps {
  row: Row;
  index: number;
  runs: GridRun[];
  legend: TaskState[];
  /** The columns in view, the last excluded. */
  from: number;
  to: number;
  open: boolean | undefined;
  selected: number | undefined;
}

export const GridRow = memo(function GridRow({
  row,
  index,
  runs,
  legend,
  from,
  to,
  open,
  selected,
}: GridRowProps): ReactNode {
  const Chevron = open ? ChevronDown : ChevronRight;
  return (
    <div
      className="grid-row"
      role="row"
      aria-rowindex={index + 2}
      aria-level={row.depth + 1}
      aria-expanded={open}
      aria-selected={selected !== undefined}
      style={{ top: HEAD + index * CELL }}
    >
      <div
        className="grid-label"
        role="rowheader"
        data-row={index}
        title={row.id}
        style={{ paddingLeft: 20 + row.depth * 18 }}
      >
        {!row.task && <Chevron size={13} />}
        <span className="clip">{row.label}</span>
        {!row.task && <small>{row.tasks.length}</small>}
        {row.task?.shadow && <span className="chip shadow">shadow</span>}
        {row.task?.former && <span className="chip shadow">removed</span>}
      </div>
      {runs.slice(from, to).map((run, at) => {
        const result = resultAt(legend, run, row.tasks);
        const items = row.task && run.mapped.find(({ task }) => task === row.tasks[0])?.items;
        const counts = items ? `, ${itemsInWords(items)}` : '';
        return (
          <div
            key={run.run}
            id={idOf({ row: index, column: from + at })}
            className="cell"
            role="gridcell"
            {...lookOf(result)}
            style={at === 0 ? { marginLeft: from * CELL } : undefined}
            aria-colindex={from + at + 2}
            aria-selected={selected === from + at || undefined}
            title={withStale(`${row.id}, ${run.name}: ${stateInWords(result)}${counts}`, result.stale)}
          >
            {items && <Counts items={items} isWhole={result.state === 'success'} />}
          </div>
        );
      })}
    </div>
  );
});

/** In four characters at most, rounded down. */
function short(count: number): string {
  return count < 1_000 ? String(count) : `${Math.floor(count / 1_000)}k`;
}

/** How many items it has, under how many of them have succeeded unless all have. */
function Counts({ items, isWhole }: { items: ItemCounts; isWhole: boolean }): ReactNode {
  const { total, ...counts } = items;
  const { success = 0 } = counts;
  const isCounted = Object.keys(counts).length > 0;
  return (
    <span className="counts" aria-hidden>
      {(isCounted ? success < total : !isWhole) && <span>{isCounted ? short(success) : '?'}</span>}
      <span>{short(total)}</span>
    </span>
  );
}
