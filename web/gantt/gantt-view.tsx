import { type ReactNode, useMemo } from 'react';
import type { Timeline } from '../api/types.ts';
import { RunPicker } from '../dag/run-picker.tsx';
import { useTimeline } from '../dag/use-runs.ts';
import type { ViewProps } from '../dag/view-props.ts';
import { type Place, useParameter } from '../shell/address.ts';
import { Check, SearchBox } from '../ui/controls.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { contains } from '../ui/words.ts';
import { criticalPath } from './critical-path.ts';
import { GanttChart } from './gantt-chart.tsx';

export function GanttView({ dag, graph, place }: ViewProps): ReactNode {
  const [search, setSearch] = useParameter('q');
  const [only, setOnly] = useParameter('only');
  const run = place.run ?? dag.runs[0]?.run;
  const query = useTimeline(dag.dag, run);
  if (!run) return <Empty title="No run yet">This chart shows where the time of a run went.</Empty>;
  return (
    <>
      <div className="toolbar">
        <RunPicker {...{ dag, graph, place }} />
        <SearchBox label="Filter tasks" value={search} onChange={setSearch} />
        <Check
          label="Only the critical path"
          value={only !== ''}
          onChange={(on) => setOnly(on ? 'critical' : '')}
        />
      </div>
      <Loaded query={query}>
        {(timeline) => (
          <Tasks timeline={timeline} place={{ ...place, run }} search={search} onlyCritical={only !== ''} />
        )}
      </Loaded>
      <ul className="legend" aria-label="Legend">
        <li>
          <span className="key queue" /> In the queue
        </li>
        <li>
          <span className="key try" data-state="success" /> A try
        </li>
        <li>
          <span className="key try rescheduled" data-state="waiting">
            <i />
          </span>{' '}
          Rescheduled
        </li>
        <li>
          <span className="key try critical" data-state="success" /> Critical path
        </li>
        <li>
          <span className="key due" /> Deadline
        </li>
      </ul>
    </>
  );
}

interface TasksProps {
  timeline: Timeline;
  place: Place;
  search: string;
  onlyCritical: boolean;
}

function Tasks({ timeline, place, search, onlyCritical }: TasksProps): ReactNode {
  const critical = useMemo(() => criticalPath(timeline.items), [timeline.items]);
  const ordered = useMemo(
    () =>
      timeline.items.toSorted((a, b) =>
        (a.tries[0]?.startedAt ?? 'never').localeCompare(b.tries[0]?.startedAt ?? 'never'),
      ),
    [timeline.items],
  );
  const tasks = ordered.filter((task) => contains(task.id, search) && (!onlyCritical || critical.has(task)));
  if (tasks.length === 0) return <Empty title="No task matches" />;
  if (critical.size === 0) return <Empty title="No task has started in this run" />;
  return <GanttChart {...{ timeline, tasks, critical, place }} />;
}
