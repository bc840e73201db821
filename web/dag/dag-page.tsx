import { type ComponentType, lazy, type ReactNode, Suspense } from 'react';
import { useRead } from '../api/queries.ts';
import { CalendarView } from '../calendar/calendar-view.tsx';
import { GanttView } from '../gantt/gantt-view.tsx';
import { GraphView } from '../graph/graph-view.tsx';
import { GridView } from '../grid/grid-view.tsx';
import { type DagView, dagViews, hrefOf, type Place, useParameter } from '../shell/address.ts';
import { RunPanel } from '../task/run-panel.tsx';
import { TaskPanel } from '../task/task-panel.tsx';
import { Tabs } from '../ui/layout.tsx';
import { Loaded, Loading } from '../ui/loaded.tsx';
import { CodeView } from './code-view.tsx';
import { DagHeader } from './dag-header.tsx';
import { Details } from './details.tsx';
import { History } from './history.tsx';
import { Runbook } from './runbook.tsx';
import { useDeployedGraph } from './use-graph.ts';
import { useOwnGraph } from './use-own-graph.ts';
import { useGrid } from './use-runs.ts';
import type { ViewProps } from './view-props.ts';

const ChartsView = lazy(async () => ({ default: (await import('../charts/charts-view.tsx')).ChartsView }));

const views: Record<DagView, ComponentType<ViewProps>> = {
  grid: GridView,
  graph: GraphView,
  gantt: GanttView,
  charts: ChartsView,
  calendar: CalendarView,
  history: History,
  details: Details,
  runbook: Runbook,
  code: CodeView,
};

export function DagPage({ view = 'grid', ...place }: Place): ReactNode {
  const dag = useRead('getDag', { dag: place.dag });
  const graph = useDeployedGraph(place.dag, dag.data?.spec);
  // Asked for now, the runs do not wait for the reads above.
  useGrid(view === 'grid' || view === 'graph' ? place.dag : undefined);
  const View = views[view];
  const hasRunbook = dag.data?.doc !== undefined || graph.data?.items.some(({ doc }) => doc);
  const tabs = dagViews
    .filter((one) => one !== 'runbook' || hasRunbook)
    .map((one) => ({
      name: one.charAt(0).toUpperCase() + one.slice(1),
      href: hrefOf({ ...place, view: one }),
      current: one === view,
    }));
  return (
    <Loaded query={dag}>
      {(known) => (
        <>
          <title>{`${[place.task, place.dag].filter(Boolean).join(' · ')} · Millrace`}</title>
          <DagHeader dag={known} />
          <Tabs label="Views" tabs={tabs} />
          <Loaded query={graph}>
            {(shape) => (
              <div className="split">
                <div className="view">
                  <Suspense fallback={<Loading />}>
                    <View dag={known} graph={shape} place={{ ...place, view }} />
                  </Suspense>
                </div>
                {['grid', 'graph', 'gantt'].includes(view) && (
                  <Panel dag={known} graph={shape} place={{ ...place, view }} />
                )}
              </div>
            )}
          </Loaded>
        </>
      )}
    </Loaded>
  );
}

function Panel(props: ViewProps): ReactNode {
  const { dag, graph, place } = useOwnGraph(props);
  const { view = 'grid', task } = place;
  const run = place.run ?? dag.runs[0]?.run;
  const [typed] = useParameter('item');
  const item = typed === '' ? undefined : Number(typed);
  if (!run) return null;
  if (task) return <TaskPanel key={`${run} ${task} ${typed}`} {...{ dag, graph, place, run, task, item }} />;
  return place.run && view === 'grid' && <RunPanel key={run} {...{ dag, graph, place, run }} />;
}
