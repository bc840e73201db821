import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { Grid } from '../api/types.ts';
import { RangeBar } from '../backfill/range-bar.tsx';
import { runNamer, shareDates, stateAt, useGrid } from '../dag/use-runs.ts';
import type { ViewProps } from '../dag/view-props.ts';
import { select, setParameters, useParameter } from '../shell/address.ts';
import { useZone } from '../time/zone.ts';
import { Legend } from '../ui/badge.tsx';
import { Check, SearchBox } from '../ui/controls.tsx';
import { Empty, Loaded, Loading } from '../ui/loaded.tsx';
import { Pager } from '../ui/pager.tsx';
import { contains, countOf } from '../ui/words.ts';
import { GridTable } from './grid-table.tsx';
import { patternOf, type Row, treeOf, visibleRows } from './rows.ts';
import type { Area, Cell } from './selection.ts';

/** A DAG with more tasks begins with its groups closed. */
const OPEN_UP_TO = 100;

export function GridView(props: ViewProps): ReactNode {
  const [search, setSearch] = useParameter('q');
  const [only, setOnly] = useParameter('only');
  const query = useGrid(props.dag.dag);
  const { data } = query;
  const arrivedAt = useRef(props.place.run);
  // A link may lead to an interval that is older than the first page.
  useEffect(() => {
    const run = arrivedAt.current;
    if (!data || !run) return;
    arrivedAt.current = undefined;
    if (data.next && run <= data.next && /^\d{8}T\d{4}Z$/.test(run)) setParameters({ until: run });
  }, [data]);

  return (
    <Loaded query={query}>
      {(grid) => (
        <>
          <div className="toolbar">
            <SearchBox label="Filter tasks" value={search} onChange={setSearch} />
            <Check
              label="Only tasks that failed"
              value={only !== ''}
              onChange={(on) => setOnly(on ? 'failed' : '')}
            />
            <span className="grow" />
            <Pager next={grid.next} />
          </div>
          {grid.spec !== props.graph.spec ? (
            <Loading />
          ) : grid.items.length === 0 ? (
            <Empty title="No run yet">Each run will be a column here, and each task a row.</Empty>
          ) : (
            <Runs {...props} grid={grid} search={search} onlyFailed={only !== ''} />
          )}
          <Legend
            states={[
              'success',
              'failed',
              'upstream_failed',
              'running',
              'waiting',
              'retrying',
              'queued',
              'pending',
              'skipped',
              'cancelled',
            ]}
          />
        </>
      )}
    </Loaded>
  );
}

interface RunsProps extends ViewProps {
  grid: Grid;
  search: string;
  onlyFailed: boolean;
}

function Runs({ dag, graph, place, grid, search, onlyFailed }: RunsProps): ReactNode {
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [area, setArea] = useState<Area>();
  const zone = useZone(dag.timezone);
  const runs = useMemo(() => grid.items.toReversed(), [grid.items]);
  const nameOf = useMemo(() => runNamer(runs, graph.datedBy, zone), [runs, graph.datedBy, zone]);
  const tree = useMemo(() => {
    const hasFailed = (task: number): boolean =>
      grid.items.some((run) => stateAt(grid, run, task) === 'failed');
    return treeOf(graph.items, ({ id }, at) => contains(id, search) && (!onlyFailed || hasFailed(at)));
  }, [graph.items, grid, search, onlyFailed]);
  const selectedRun = place.run ?? (place.task && dag.runs[0]?.run);
  const isOpen = ({ id }: Row): boolean =>
    toggled.get(id) ??
    (search !== '' || onlyFailed || graph.items.length <= OPEN_UP_TO || place.task?.startsWith(id) === true);
  const rows = visibleRows(tree, isOpen);

  function activate({ row, column }: Cell): void {
    const chosen = rows[row];
    if (chosen && !chosen.task) setToggled(new Map(toggled).set(chosen.id, !isOpen(chosen)));
    else select({ ...place, run: runs[column]?.run, task: chosen?.id });
  }

  const [first, last] = area ? [runs[area.left], runs[area.right]] : [];
  const typed = shareDates(runs)
    ? [first, last].map((run) => run?.interval?.[graph.datedBy])
    : [first?.date, last?.date];
  const chosenRows = area && area.top >= 0 ? rows.slice(area.top, area.bottom + 1) : [];
  if (rows.length === 0) return <Empty title="No task matches" />;
  return (
    <>
      <GridTable
        {...{ runs, rows, nameOf, isOpen, area }}
        legend={grid.legend}
        selected={{
          row: rows.findIndex(({ id }) => id === place.task),
          column: runs.findIndex(({ run }) => run === selectedRun),
        }}
        onActivate={activate}
        onArea={setArea}
      />
      {area && first && last && (
        <RangeBar
          dag={dag}
          from={typed[0]}
          to={typed[1]}
          tasks={patternOf(chosenRows)}
          onDismiss={() => setArea(undefined)}
        >
          {nameOf(first)} → {nameOf(last)} ·{' '}
          {chosenRows.length > 0
            ? countOf(new Set(chosenRows.flatMap(({ tasks }) => tasks)).size, 'task')
            : 'every task'}
        </RangeBar>
      )}
    </>
  );
}
