import { type ReactNode, useMemo, useState } from 'react';
import type { Timeline } from '../api/types.ts';
import { ResultLegend } from '../dag/result.tsx';
import { RunPicker } from '../dag/run-picker.tsx';
import { useOwnGraph } from '../dag/use-own-graph.ts';
import { useTimeline } from '../dag/use-runs.ts';
import type { ViewProps } from '../dag/view-props.ts';
import { type Place, useParameter } from '../shell/address.ts';
import { formatSpan, formatTime } from '../time/format.ts';
import { useNow } from '../time/time.tsx';
import { useZone } from '../time/zone.ts';
import { Check, SearchBox, Select } from '../ui/controls.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { contains } from '../ui/words.ts';
import { ZoomButtons } from '../ui/zoom-buttons.tsx';
import { criticalPath } from './critical-path.ts';
import { type Execution, executionsOf, stintsOf } from './executions.ts';
import { GanttChart } from './gantt-chart.tsx';

const MOST_ZOOM = 1_024;

export function GanttView(props: ViewProps): ReactNode {
  const { dag, place } = useOwnGraph(props);
  const [search, setSearch] = useParameter('q');
  const [only, setOnly] = useParameter('only');
  const [wanted, setRequest] = useParameter('execution');
  const [zoom, setZoom] = useState(1);
  const run = place.run ?? dag.runs[0]?.run;
  const query = useTimeline(dag.dag, run);
  const zone = useZone(dag.timezone);
  const executions = useMemo(() => (query.data ? executionsOf(query.data) : []), [query.data]);
  const request = executions.some((one) => one.request === wanted) ? wanted : '';
  if (!run) return <Empty title="No run yet">This chart shows where the time of a run went.</Empty>;
  return (
    <>
      <div className="toolbar">
        <RunPicker {...{ dag, place }} />
        {executions.length > 1 && (
          <Select
            label="Execution"
            value={request}
            onChange={setRequest}
            options={[
              ['', `All ${executions.length} executions`],
              ...executions.map(
                (one, at) =>
                  [
                    one.request,
                    `${at + 1}. By ${one.origin}, ${formatTime(one.askedAt, zone, 'minute')}`,
                  ] as const,
              ),
            ]}
          />
        )}
        <SearchBox label="Filter tasks" value={search} onChange={setSearch} />
        <Check
          label="Only the critical path"
          value={only !== ''}
          onChange={(on) => setOnly(on ? 'critical' : '')}
        />
        <span className="grow" />
        <ZoomButtons
          onZoom={(direction) => setZoom(Math.min(Math.max(zoom * 2 ** direction, 1), MOST_ZOOM))}
          onFit={() => setZoom(1)}
        />
      </div>
      <Loaded query={query}>
        {(timeline) => (
          <Tasks
            {...{ timeline, executions, request, search, zoom }}
            place={{ ...place, run }}
            onlyCritical={only !== ''}
          />
        )}
      </Loaded>
      <ResultLegend>
        <li>
          <span className="key queue" /> Waiting for a slot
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
      </ResultLegend>
    </>
  );
}

interface TasksProps {
  timeline: Timeline;
  executions: Execution[];
  /** Empty for them all. */
  request: string;
  place: Place;
  search: string;
  onlyCritical: boolean;
  zoom: number;
}

function Tasks({ timeline, executions, request, place, search, onlyCritical, zoom }: TasksProps): ReactNode {
  const now = useNow();
  const lines = useMemo(() => {
    const all = stintsOf(timeline, executions);
    return timeline.items
      .map((task, at) => ({
        task,
        stints: all[at]?.filter(({ tries }) => !request || tries[0]?.request === request) ?? [],
      }))
      .filter(({ stints }) => !request || stints.length > 0)
      .sort((a, b) => (a.stints[0]?.queuedAt ?? Infinity) - (b.stints[0]?.queuedAt ?? Infinity) || 0);
  }, [timeline, executions, request]);
  const stints = lines.flatMap((line) => line.stints);
  const { stints: critical, length, waited } = criticalPath(stints, now);
  const shown = lines.filter(
    (line) =>
      contains(line.task.id, search) && (!onlyCritical || line.stints.some((one) => critical.has(one))),
  );
  const waiting = waited > 0 ? `, with ${formatSpan(waited)} of waiting for a slot` : '';
  if (shown.length === 0) return <Empty title="No task matches" />;
  return (
    <>
      <small className="gantt-sum">
        {stints.length === 0
          ? 'No task has started in this run.'
          : `The critical path takes ${formatSpan(length)}${waiting}.`}
      </small>
      <GanttChart {...{ timeline, stints, critical, place, zoom, now }} lines={shown} />
    </>
  );
}
