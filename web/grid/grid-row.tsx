import { ChevronDown, ChevronRight } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { GridRun, RunHead, TaskState } from '../api/types.ts';
import { stateAt } from '../dag/use-runs.ts';
import { byUrgency, looks } from '../ui/states.ts';
import type { Row } from './rows.ts';
import { idOf } from './selection.ts';
import { CELL, HEAD } from './sizes.ts';

interface GridRowProps {
  row: Row;
  index: number;
  runs: GridRun[];
  legend: TaskState[];
  nameOf: (run: RunHead) => string;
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
  nameOf,
  from,
  to,
  open,
  selected,
}: GridRowProps): ReactNode {
  const stateIn = (run: GridRun): TaskState =>
    [...new Set(row.tasks.map((task) => stateAt({ legend }, run, task)))].sort(byUrgency)[0] ?? 'none';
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
      </div>
      {runs.slice(from, to).map((run, at) => {
        const state = stateIn(run);
        return (
          <div
            key={run.run}
            id={idOf({ row: index, column: from + at })}
            className="cell"
            role="gridcell"
            data-state={state}
            style={at === 0 ? { marginLeft: from * CELL } : undefined}
            aria-colindex={from + at + 2}
            aria-selected={selected === from + at || undefined}
            title={`${row.id}, ${nameOf(run)}: ${looks[state].label}`}
          />
        );
      })}
    </div>
  );
});
