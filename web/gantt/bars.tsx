import type { CSSProperties, ReactNode } from 'react';
import { formatSpan } from '../time/format.ts';
import { looks } from '../ui/states.ts';
import { countOf } from '../ui/words.ts';
import type { Stint } from './executions.ts';

/** From a time to its position across the chart, in percent. */
export type Scale = (at: number) => number;

interface BarsProps {
  stint: Stint;
  scale: Scale;
  now: number;
  critical: boolean;
  /** Its last try says how long it took. */
  labelled: boolean;
}

/** Each try of a stint, after the time that it waited to start. */
export function Bars({
  stint: { task, tries, readyAt },
  scale,
  now,
  critical,
  labelled,
}: BarsProps): ReactNode {
  const between = (a: number, b: number): CSSProperties => ({
    left: `${scale(a)}%`,
    width: `${scale(b) - scale(a)}%`,
  });
  const onPath = critical ? ' critical' : '';
  return tries.flatMap((one, at) => {
    const started = Date.parse(one.startedAt);
    const ready = at === 0 ? readyAt : Date.parse(one.queuedAt ?? one.startedAt);
    const ended = one.endedAt ? Date.parse(one.endedAt) : Math.max(now, started);
    const took = formatSpan(ended - started);
    const again = one.reschedules > 0 ? `, rescheduled ${countOf(one.reschedules, 'time')}` : '';
    const awaited = task.hasInputs && at === 0 ? 'its inputs or a slot' : 'a slot';
    return [
      started > ready && (
        <span
          key={`queue ${one.try}`}
          className={`queue${onPath}`}
          style={between(ready, started)}
          title={`Waited ${formatSpan(started - ready)} for ${awaited}`}
        />
      ),
      <span
        key={one.try}
        className={`try${onPath}${again && ' rescheduled'}`}
        data-state={one.state}
        style={between(started, ended)}
        title={`Try ${one.try}: ${one.timedOut ? 'Timed out' : looks[one.state].label}, ${took}${again}`}
      >
        {one.rescheduledAt.map((time, index) => (
          <i key={index} style={{ left: `${(100 * (Date.parse(time) - started)) / (ended - started)}%` }} />
        ))}
      </span>,
      labelled && one === tries.at(-1) && (
        <small key="took" style={{ left: `${scale(ended)}%` }}>
          {took}
        </small>
      ),
    ];
  });
}
