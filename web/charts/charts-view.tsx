import { type ReactNode, useMemo } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { pace, useRead } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import type { ViewProps } from '../dag/view-props.ts';
import { hrefOf, useParameter } from '../shell/address.ts';
import { SearchBox } from '../ui/controls.tsx';
import { Card } from '../ui/layout.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Pager, useCursor } from '../ui/pager.tsx';
import { useSettled } from '../ui/use-settled.ts';
import { Chart } from './chart.tsx';
import type { Series } from './plot.ts';

const RUNS = 60;

type Trends = Output<'getTrends'>;
type TrendRun = Trends['items'][number];

export function ChartsView(props: ViewProps): ReactNode {
  const [typed, setTasks] = useParameter('tasks');
  const tasks = useSettled(typed.trim()) || undefined;
  const query = useRead(
    'getTrends',
    { dag: props.dag.dag, tasks, cursor: useCursor(), limit: RUNS },
    { every: pace.slow, steady: true },
  );
  const { data } = query;
  return (
    <>
      <div className="toolbar">
        <SearchBox label="Task ids, or a pattern" value={typed} onChange={setTasks} />
        <small className="tally">
          {data &&
            data.matched > data.tasks.length &&
            `${data.tasks.length} of ${data.matched} tasks: those with a deadline, and the last.`}
        </small>
        <Pager next={data?.next} />
      </div>
      <div className="page">
        <Loaded query={query}>
          {(trends) =>
            trends.items.length > 0 ? <Charts {...props} trends={trends} /> : <Empty title="No run yet" />
          }
        </Loaded>
      </div>
    </>
  );
}

/** How long after its data was complete, or else after its run began, something happened. */
function lateness({ interval, startedAt }: TrendRun, at: string | null | undefined): number | null {
  const from = interval?.end ?? startedAt;
  return at && from ? Date.parse(at) - Date.parse(from) : null;
}

function seriesOf(
  trends: Trends,
): Record<'landings' | 'durations' | 'tries', Series[]> & { labels: string[] } {
  const runs = trends.items.toReversed();
  const byTask = (valueOf: (result: TrendRun['results'][number], run: TrendRun) => number | null): Series[] =>
    trends.tasks.map((name, at) => ({
      name,
      values: runs.map((run) => (run.results[at] ? valueOf(run.results[at], run) : null)),
      results: runs.map((run) => run.results[at]),
    }));
  const ofDeadlines = [
    { name: 'The whole run', values: runs.map((run) => lateness(run, run.landedAt)) },
    { name: 'Deadline', values: runs.map((run) => lateness(run, run.deadline)), limit: true },
    ...byTask(({ deadline }, run) => lateness(run, deadline)).map(({ name, values }) => ({
      name: `Deadline of ${name}`,
      values,
      limit: true,
    })),
  ].filter(({ values }) => values.some((value) => value !== null));
  return {
    labels: runs.map(({ name }) => name),
    landings: [...byTask(({ landedAt }, run) => lateness(run, landedAt)), ...ofDeadlines],
    durations: byTask(({ seconds }) => seconds && seconds * 1_000),
    tries: byTask(({ tries }) => tries || null),
  };
}

function Charts({ dag, trends }: ViewProps & { trends: Trends }): ReactNode {
  const { labels, landings, durations, tries } = useMemo(() => seriesOf(trends), [trends]);
  const common = {
    labels,
    onPick: (at: number) =>
      navigate(hrefOf({ dag: dag.dag, run: trends.items.at(-1 - at)?.run, view: 'gantt' })),
  };
  return (
    <>
      <Card title="Landing times" aside={<small>From the end of the interval to the first success</small>}>
        <Chart {...common} title="Landing times" unit="ms" height={200} series={landings} />
      </Card>
      <Card title="Task duration" aside={<small>Of the latest try, if it succeeded</small>}>
        <Chart {...common} title="Task duration" unit="ms" height={200} series={durations} />
      </Card>
      <Card title="Tries">
        <Chart {...common} title="Tries" unit="count" height={140} series={tries} />
      </Card>
    </>
  );
}
