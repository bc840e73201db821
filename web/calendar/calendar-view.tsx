import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { pace, useRead } from '../api/queries.ts';
import { RangeBar } from '../backfill/range-bar.tsx';
import { ResultLegend } from '../dag/result.tsx';
import type { ViewProps } from '../dag/view-props.ts';
import { hrefOf } from '../shell/address.ts';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { type Picked, Year } from './year.tsx';

const YEARS_AT_FIRST = 4;

export function CalendarView({ dag }: ViewProps): ReactNode {
  const [opened] = useState(() => new Date().getFullYear());
  const latest = Math.max(opened, Number(dag.runs[0]?.date.slice(0, 4) ?? 0));
  // A year with nothing in it costs one record, and still tells when the first run was.
  const query = useRead('getCalendar', { dag: dag.dag, year: latest + 1 }, { every: pace.slow });
  const [count, setCount] = useState<number>();
  const [range, setRange] = useState<{ anchor: string; head: Picked }>();
  const [from, to] = range ? [range.anchor, range.head.date].sort() : [];
  function pick(head: Picked, extend: boolean, origin = range?.head.date): void {
    const anchor = origin === range?.head.date ? range?.anchor : origin;
    setRange({ anchor: (extend ? anchor : undefined) ?? head.date, head });
  }

  return (
    <Loaded query={query}>
      {({ since }) => {
        if (!since) return <Empty title="No run yet">Each day will show how its runs ended.</Empty>;
        const shown = count ?? Math.min(latest - Number(since.slice(0, 4)) + 1, YEARS_AT_FIRST);
        return (
          <>
            <div className="page">
              {Array.from({ length: shown }, (_, back) => (
                <Year
                  key={back}
                  dag={dag.dag}
                  year={latest - back}
                  recent={latest - back >= opened - 1}
                  from={from}
                  to={to}
                  onPick={pick}
                />
              ))}
              <div className="row">
                <button className="button" onClick={() => setCount(shown + 1)}>
                  Show {latest - shown}
                </button>
                <small>The first run is of {since}. Drag, or hold Shift, to select a range.</small>
              </div>
            </div>
            <ResultLegend
              unmarked
              states={[
                'success',
                'failed',
                'running',
                'queued',
                'partial',
                'skipped',
                'cancelled',
                'missing',
              ]}
            />
            {range && from && to && (
              <RangeBar dag={dag} from={from} to={to} onDismiss={() => setRange(undefined)}>
                {range.head.run && (
                  <Link className="button" href={hrefOf({ dag: dag.dag, run: range.head.run })}>
                    Open in the grid
                  </Link>
                )}
              </RangeBar>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
