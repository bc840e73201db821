import { memo, type ReactNode } from 'react';
import type { GridRun, RunHead } from '../api/types.ts';
import { lookOf, withStale } from '../dag/result.tsx';
import { formatSpan } from '../time/format.ts';
import { looks } from '../ui/states.ts';
import { idOf } from './cells.ts';
import { CELL } from './sizes.ts';

const TALLEST_BAR = 32;
const LABEL_EVERY = 5;

interface GridHeadProps {
  runs: GridRun[];
  from: number;
  to: number;
  /** The first column that the tasks' labels do not cover. */
  firstClear: number;
  selected: number;
}

function lengthOf({ startedAt, endedAt }: RunHead): number {
  return startedAt && endedAt ? Date.parse(endedAt) - Date.parse(startedAt) : 0;
}

/** Each run's state, under a bar as tall as the run was long. */
export const GridHead = memo(function GridHead({
  runs,
  from,
  to,
  firstClear,
  selected,
}: GridHeadProps): ReactNode {
  const longest = Math.max(...runs.map(lengthOf), 1);
  return (
    <div className="grid-head" role="row" aria-rowindex={1}>
      <div className="grid-label" role="columnheader">
        <small>{longest > 1 && `Longest run ${formatSpan(longest)}`}</small>
        <strong>Runs</strong>
      </div>
      {runs.slice(from, to).map((run, at) => {
        const column = from + at;
        const took = run.endedAt ? `, in ${formatSpan(lengthOf(run))}` : '';
        const stale = run.stale[0]?.reason;
        const label = withStale(`Run ${run.name}: ${looks[run.state].label}${took}`, stale);
        return (
          <div
            key={run.run}
            id={idOf({ row: -1, column })}
            role="columnheader"
            data-state={run.state}
            style={at === 0 ? { marginLeft: from * CELL } : undefined}
            aria-colindex={column + 2}
            aria-selected={column === selected}
            aria-label={label}
            title={label}
          >
            {(runs.length - 1 - column) % LABEL_EVERY === 0 && column >= firstClear && (
              <small>{run.name.replace(' ', '\n')}</small>
            )}
            <span className="bar" style={{ height: (lengthOf(run) / longest) * TALLEST_BAR }} />
            <span className="cell" {...lookOf({ state: run.state, stale })} />
          </div>
        );
      })}
    </div>
  );
});
