/** Zooming widens the chart, which then scrolls like anything else. */
import { useVirtualizer } from '@tanstack/react-virtual';
import { type CSSProperties, type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { Link } from 'wouter';
import type { Timeline, TimelineTask } from '../api/types.ts';
import { ResultMark } from '../dag/result.tsx';
import { hrefOf, type Place } from '../shell/address.ts';
import { DAY, formatTime, MINUTE, roundTicks } from '../time/format.ts';
import { useZone } from '../time/zone.ts';
import { useWidth } from '../ui/use-width.ts';
import { Bars, type Scale } from './bars.tsx';
import type { Stint } from './executions.ts';

/** In pixels. `END` is room for the length of the last try. */
const ROW = 28;
const START = 12;
const END = 60;
const TICK_ROOM = 96;
/** A deadline further off than this many of the run's lengths would squeeze the bars flat, so it is only named. */
const DEADLINE_REACH = 3;

interface GanttChartProps {
  timeline: Timeline;
  /** All that set its extent, whether or not their lines are shown. */
  stints: Stint[];
  lines: { task: TimelineTask; stints: Stint[] }[];
  critical: ReadonlySet<Stint>;
  place: Place;
  zoom: number;
  now: number;
}

function extentOf({ timeline, stints, now }: GanttChartProps): [number, number] {
  const { items, deadline, createdAt } = timeline;
  let from = stints[0]?.readyAt ?? Date.parse(createdAt);
  let to = from + 1;
  for (const { readyAt, queuedAt, endedAt } of stints) {
    from = Math.min(from, readyAt);
    to = Math.max(to, queuedAt, endedAt === Infinity ? now : endedAt);
  }
  const dues = [deadline, ...items.map((task) => task.deadline)].map((due) => Date.parse(due ?? ''));
  return [from, Math.max(to, ...dues.filter((due) => due < from + (to - from) * DEADLINE_REACH))];
}

function tickLabel(tick: number, span: number, zone: string): string {
  if (span < 10_000) return `${formatTime(tick, zone, 'seconds')}.${String(tick % 1_000).padStart(3, '0')}`;
  return formatTime(tick, zone, span < 10 * MINUTE ? 'seconds' : span < DAY ? 'clock' : 'minute');
}

export function GanttChart(props: GanttChartProps): ReactNode {
  const { timeline, lines, critical, place, zoom, now } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW,
    overscan: 8,
  });
  const width = useWidth(scroller);
  const labels = width < 600 ? 140 : 260;
  const inView = Math.max(width - labels - START - END, 1);
  const [scrolled, setScrolled] = useState(0);
  /** The share of the whole time that is in the middle of the view. A zoom keeps it there. */
  const middle = useRef(0.5);
  useLayoutEffect(() => {
    scroller.current?.scrollTo({ left: (middle.current * zoom - 0.5) * inView });
  }, [zoom, inView]);

  const zone = useZone(timeline.timezone);
  const [from, to] = extentOf(props);
  const scale: Scale = (at) => (100 * (at - from)) / (to - from);
  const span = (to - from) / zoom;
  const first = from + (scrolled / inView) * span;
  const ticks = roundTicks(first, first + span, Math.max(inView / TICK_ROOM, 1));
  const { deadline } = timeline;
  const sizes = {
    '--labels': `${labels}px`,
    '--track': `${inView * zoom}px`,
    '--start': `${START}px`,
    '--end': `${END}px`,
  };
  return (
    <div
      ref={scroller}
      className="gantt"
      style={sizes as CSSProperties}
      onScroll={({ currentTarget: { scrollLeft } }) => {
        middle.current = (scrollLeft / inView + 0.5) / zoom;
        setScrolled(scrollLeft);
      }}
    >
      <div className="gantt-axis">
        <small className="gantt-label">{deadline && `Deadline ${formatTime(deadline, zone, 'zoned')}`}</small>
        <div className="track">
          {ticks.map((tick) => (
            <small key={tick} style={{ left: `${scale(tick)}%` }}>
              {tickLabel(tick, span, zone)}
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
          const { task, stints = [] } = lines[index] ?? {};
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
                  <ResultMark result={task} />
                  <span className="clip">{task.id}</span>
                  {task.shadow && <span className="chip shadow">shadow</span>}
                  {stints.some((one) => critical.has(one)) && (
                    <span className="unseen">on the critical path</span>
                  )}
                </span>
                <span className="track">
                  {stints.map((stint, at) => (
                    <Bars
                      key={at}
                      {...{ stint, scale, now }}
                      critical={critical.has(stint)}
                      labelled={stint === stints.at(-1)}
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
