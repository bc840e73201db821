import { type ReactNode, useMemo, useState } from 'react';
import type { Grid } from '../api/types.ts';
import { RangeBar } from '../backfill/range-bar.tsx';
import { ResultLegend } from '../dag/result.tsx';
import { stateAt, useGrid } from '../dag/use-runs.ts';
import type { ViewProps } from '../dag/view-props.ts';
import { select, useParameter } from '../shell/address.ts';
import { Check, SearchBox } from '../ui/controls.tsx';
import { Empty, Loaded, Loading } from '../ui/loaded.tsx';
import { contains } from '../ui/words.ts';
import type { Cell } from './cells.ts';
import { GridPager } from './grid-pager.tsx';
import { GridTable } from './grid-table.tsx';
import { patternOf, type Row, type RowTask, treeOf, visibleRows } from './rows.ts';
import { areasOf, runsIn, type Selection, selectionOf, type Sheet } from './selection.ts';

/** A DAG with more tasks begins with its groups closed. */
const OPEN_UP_TO = 100;

export function GridView(props: ViewProps): ReactNode {
  const [search, setSearch] = useParameter('q');
  const [only, setOnly] = useParameter('only');
  return (
    <Loaded query={useGrid(props.dag.dag)}>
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
            <GridPager grid={grid} place={props.place} />
          </div>
          {grid.spec !== props.graph.spec ? (
            <Loading />
          ) : grid.items.length === 0 ? (
            <Empty title="No run yet">Each run will be a column here, and each task a row.</Empty>
          ) : (
            <Runs {...props} grid={grid} search={search} onlyFailed={only !== ''} />
          )}
          <ResultLegend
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
              'partial',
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
  const [selection, setSelection] = useState<Selection>();
  const { items, legend, former } = grid;
  const runs = useMemo(() => items.toReversed(), [items]);
  const tasks = useMemo(
    (): RowTask[] => [...graph.items, ...former.map((id) => ({ id, former: true }))],
    [graph.items, former],
  );
  const tree = useMemo(() => {
    const hasFailed = (task: number): boolean => items.some((run) => stateAt(legend, run, task) === 'failed');
    return treeOf(tasks, ({ id }, at) => contains(id, search) && (!onlyFailed || hasFailed(at)));
  }, [tasks, items, legend, search, onlyFailed]);
  const selectedRun = place.run ?? (place.task && dag.runs[0]?.run);
  const selectedTask =
    graph.items.find((one) => one.renamedFrom?.includes(place.task ?? ''))?.id ?? place.task;
  const isOpen = ({ id }: Row): boolean =>
    toggled.get(id) ??
    (search !== '' || onlyFailed || tasks.length <= OPEN_UP_TO || selectedTask?.startsWith(id) === true);
  const rows = visibleRows(tree, isOpen);
  const sheet = { runs, rows, tasks };

  function activate({ row, column }: Cell): void {
    const chosen = rows[row];
    if (chosen && !chosen.task) setToggled(new Map(toggled).set(chosen.id, !isOpen(chosen)));
    else select({ ...place, run: runs[column]?.run, task: chosen?.id });
  }

  return (
    <>
      {rows.length === 0 ? (
        <Empty title="No task matches" />
      ) : (
        <GridTable
          {...{ sheet, legend, isOpen }}
          areas={selection ? areasOf(sheet, selection, isOpen) : []}
          selected={{
            row: rows.findIndex(({ id }) => id === selectedTask),
            column: runs.findIndex(({ run }) => run === selectedRun),
          }}
          onActivate={activate}
          onArea={(area) => setSelection(area && selectionOf(sheet, area))}
        />
      )}
      {selection && (
        <SelectionBar {...{ dag, graph, sheet, selection }} onDismiss={() => setSelection(undefined)} />
      )}
    </>
  );
}

interface SelectionBarProps extends Omit<ViewProps, 'place'> {
  sheet: Sheet;
  selection: Selection;
  onDismiss: () => void;
}

/** A backfill reaches only intervals, and only deployed tasks. */
function SelectionBar({ dag, graph, sheet, selection, onDismiss }: SelectionBarProps): ReactNode {
  const dated = selection.runs.filter(({ interval }) => interval);
  const [first, last] = [dated[0], dated.at(-1)];
  if (!first || !last) return null;
  const runs = new Set(
    [...dated, ...runsIn(sheet, selection)].flatMap((one) => (one.interval ? one.run : [])),
  );
  const chosen = selection.tasks;
  const tasks = chosen && {
    pattern: patternOf(graph.items, chosen),
    count: graph.items.filter(({ id }) => chosen.has(id)).length,
  };
  return <RangeBar {...{ dag, tasks, onDismiss }} from={first.name} to={last.name} runs={runs.size} />;
}
