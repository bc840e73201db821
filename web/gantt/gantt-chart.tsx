import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useRef } from 'react';
import { Link } from 'wouter';
import type { Timeline, TimelineTask } from '../api/types.ts';
import { hrefOf, type Place } from '../shell/address.ts';
import { DAY, formatSpan, formatTime, MINUTE, roundTicks } from '../time/format.ts';
import { useNow } from '../time/time.tsx';
import { useZone } from '../time/zone.ts';
import { Mark } from '../ui/badge.tsx';
import { looks } from '../ui/states.ts';
import { countOf } from '../ui/words.ts';

const ROW = 28;
/** A deadline further off than this many of the run's lengths would squeeze the bars flat, so it is only named. */
const DEADLINE_REACH = 3;

interface GanttChartProps {
  timeline: Timeline;
  tasks: TimelineTask[];
  critical: ReadonlySet<TimelineTask>;
  place: Place;
}

/** From a time to its position across the chart, in percent. */
type Scale = (at: number) => number;

function extentOf({ items, deadline }: Timeline, now: number): [number, number] {
  let [from, to] = [Infinity, -Infinity];
  for (const { queuedAt, startedAt, endedAt } of items.flatMap(({ tries }) => tries)) {
    from = Math.min(from, Date.parse(queuedAt ?? startedAt));
    to = Math.max(to, endedAt ? Date.parse(endedAt) : now, from + 1);
  }
  const dues = [deadline, ...items.map((task) => task.deadline)].map((due) => Date.parse(due ?? ''));
  const end = Math.max(to, ...dues.filter((due) => due < from + (to - from) * DEADLINE_REACH));
  return [from, end + (end - from) * 0.08];
}

export function GanttChart({ timeline, tasks, critical, place }: GanttChartProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: tasks.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW,
    overscan: 8,
  });
  const zone = useZone(timeline.timezone);
  const now = useNow();
  const [from, to] = extentOf(timeline, now);
  const scale: Scale = (at) => (100 * (at - from)) / (to - from);
  const ticks = roundTicks(from, to, place.task ? 5 : 10).filter((tick) => scale(tick) < 94);
  const labelOf = (tick: number): string =>
    to - from < 10_000
      ? `${formatTime(tick, zone, 'seconds')}.${String(tick % 1_000).padStart(3, '0')}`
      : formatTime(tick, zone, to - from < 10 * MINUTE ? 'seconds' : to - from < DAY ? 'clock' : 'minute');
  const { deadline } = timeline;
  return (
    <div ref={scroller} className="gantt">
      <div className="gantt-axis">
        <small className="gantt-label">{deadline && `Deadline ${formatTime(deadline, zone, 'zoned')}`}</small>
        <div className="track">
          {ticks.map((tick) => (
            <small key={tick} style={{ left: `${scale(tick)}%` }}>
              {labelOf(tick)}
            </small>
          ))}
        </div>
      </div>
      <div className="gantt-body" style={{ height: rows.getTotalSize() }}>
        <div className="track rules">
          {ticks.map((tick) => (
            <span key={tick} style={{ left: `${scale(tick)}%` }} />
          ))}
          <Due at={deadline} scale={scale} />
        </div>
        {rows.getVirtualItems().map(({ index, start }) => {
          const task = tasks[index];
          return (
            task && (
              <Link
                key={task.id}
                className="gantt-row"
                href={hrefOf({ ...place, task: task.id }) + location.search}
                aria-current={task.id === place.task}
                style={{ top: start }}
              >
                <span className="gantt-label" title={task.id}>
                  <Mark state={task.state} />
                  <span className="clip">{task.id}</span>
                  {task.shadow && <span className="chip shadow">shadow</span>}
                  {critical.has(task) && <span className="unseen">on the critical path</span>}
                </span>
                <span className="track">
                  {task.tries.map((one) => (
                    <TryBar
                      key={one.try}
                      {...{ one, scale, now }}
                      critical={critical.has(task)}
                      last={one === task.tries.at(-1)}
                    />
                  ))}
                  <Due at={task.deadline} scale={scale} />
                </span>
              </Link>
            )
          );
        })}
      </div>
    </div>
  );
}

function Due({ at, scale }: { at: string | undefined; scale: Scale }): ReactNode {
  const left = scale(Date.parse(at ?? ''));
  return left >= 0 && left <= 100 && <span className="due" title="Deadline" style={{ left: `${left}%` }} />;
}

interface TryBarProps {
  one: TimelineTask['tries'][number];
  scale: Scale;
  now: number;
  critical: boolean;
  last: boolean;
}

function TryBar({ one, scale, now, critical, last }: TryBarProps): ReactNode {
  const started = Date.parse(one.startedAt);
  const queued = one.queuedAt ? Date.parse(one.queuedAt) : started;
  const ended = one.endedAt ? Date.parse(one.endedAt) : Math.max(now, started);
  const between = (a: number, b: number): object => ({
    left: `${scale(a)}%`,
    width: `${scale(b) - scale(a)}%`,
  });
  const { state } = one;
  const took = formatSpan(ended - started);
  const again = one.reschedules > 0 ? `, rescheduled ${countOf(one.reschedules, 'time')}` : '';
  return (
    <>
      <span
        className="queue"
        style={between(queued, started)}
        title={`In the queue for ${formatSpan(started - queued)}`}
      />
      <span
        className={`try${critical ? ' critical' : ''}${again && ' rescheduled'}`}
        data-state={state}
        style={between(started, ended)}
        title={`Try ${one.try}: ${looks[state].label}, ${took}${again}`}
      >
        {one.rescheduledAt.map((at, index) => (
          <i key={index} style={{ left: `${(100 * (Date.parse(at) - started)) / (ended - started)}%` }} />
        ))}
      </span>
      {last && <small style={{ left: `${scale(ended)}%` }}>{took}</small>}
    </>
  );
}
