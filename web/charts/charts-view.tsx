import type { ReactNode } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { pace, useRead } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import { runNamer } from '../dag/use-runs.ts';
import type { ViewProps } from '../dag/view-props.ts';
import { hrefOf, useParameter } from '../shell/address.ts';
import { useZone } from '../time/zone.ts';
import { SearchBox } from '../ui/controls.tsx';
import { Card } from '../ui/layout.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Pager, useCursor } from '../ui/pager.tsx';
import { useSettled } from '../ui/use-settled.ts';
import { Chart, type Series } from './chart.tsx';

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
        <small className="grow">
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

function Charts({ dag, graph, trends }: ViewProps & { trends: Trends }): ReactNode {
  const runs = trends.items.toReversed();
  const common = {
    labels: runs.map(runNamer(runs, graph.datedBy, useZone(dag.timezone))),
    onPick: (at: number) => navigate(hrefOf({ dag: dag.dag, run: runs[at]?.run, view: 'gantt' })),
  };
  const byTask = (valueOf: (result: TrendRun['results'][number], run: TrendRun) => number | null): Series[] =>
    trends.tasks.map((name, at) => ({
      name,
      values: runs.map((run) => (run.results[at] ? valueOf(run.results[at], run) : null)),
    }));
  const deadlines = [
    { name: 'Deadline', values: runs.map((run) => lateness(run, run.deadline)) },
    ...byTask(({ deadline }, run) => lateness(run, deadline)).map(({ name, values }) => ({
      name: `Deadline of ${name}`,
      values,
    })),
  ]
    .filter(({ values }) => values.some((value) => value !== null))
    .map((one) => ({ ...one, limit: true }));
  return (
    <>
      <Card title="Landing times" aside={<small>From the end of the interval to the task’s success</small>}>
        <Chart
          {...common}
          title="Landing times"
          unit="ms"
          series={[...byTask(({ landedAt }, run) => lateness(run, landedAt)), ...deadlines]}
        />
      </Card>
      <Card title="Task duration" aside={<small>Of the try that succeeded</small>}>
        <Chart
          {...common}
          title="Task duration"
          unit="ms"
          series={byTask(({ seconds }) => seconds && seconds * 1_000)}
        />
      </Card>
      <Card title="Tries">
        <Chart
          {...common}
          title="Tries"
          unit="count"
          height={130}
          stepped
          series={byTask(({ tries }) => tries || null)}
        />
      </Card>
    </>
  );
}
