import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { pace, useReadAll } from '../api/queries.ts';
import { lookOf, withStale } from '../dag/result.tsx';
import { Card } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import type { State } from '../ui/states.ts';
import { addDays, datesOf, type Day, daysOf, describeCounts, stateOfDay } from './days.ts';

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -7, ArrowRight: 7 };

export interface Picked {
  date: string;
  run?: string;
}

interface YearProps {
  dag: string;
  year: number;
  /** Runs of this year or the last may well change. */
  recent: boolean;
  from?: string;
  to?: string;
  /** With `from` it extends the range or, if that does not reach to there, begins one. */
  onPick: (day: Picked, extend: boolean, from?: string) => void;
}

export function Year({ dag, recent, ...props }: YearProps): ReactNode {
  // It costs a record for each run, so a year is read again seldom, and an old one more seldom still.
  const query = useReadAll(
    'getCalendar',
    { dag, year: props.year },
    { every: (recent ? 2 : 20) * pace.slow },
  );
  const days = query.data && daysOf(query.data);
  const totals = new Map<State, number>();
  for (const { counts } of days?.values() ?? []) {
    for (const [state, count] of counts) totals.set(state, (totals.get(state) ?? 0) + count);
  }
  return (
    <Card title={String(props.year)} aside={<small>{describeCounts(totals)}</small>}>
      <Loaded query={query}>{() => days && <Days {...props} days={days} />}</Loaded>
    </Card>
  );
}

function Days({
  year,
  days,
  from = '',
  to = '',
  onPick,
}: Omit<YearProps, 'dag' | 'recent'> & { days: Map<string, Day> }): ReactNode {
  const [focused, setFocused] = useState(`${year}-01-01`);
  const dates = datesOf(year);
  const lead = (new Date(`${year}-01-01`).getUTCDay() + 6) % 7;
  const columnOf = (at: number): number => Math.floor((at + lead) / 7) + 2;
  const pick = (date: string, extend: boolean, origin?: string): void =>
    onPick({ date, run: days.get(date)?.run }, extend, origin);

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const date = addDays(focused, step);
    document.getElementById(date)?.focus();
    if (event.shiftKey) pick(date, true, focused);
  }

  return (
    <div className="year" role="group" aria-label={`Days of ${year}`} onKeyDown={onKeyDown}>
      {['Mon', 'Wed', 'Fri', 'Sun'].map((name, at) => (
        <small key={name} style={{ gridArea: `${2 * at + 2} / 1` }}>
          {name}
        </small>
      ))}
      {MONTHS.map((name, at) => (
        <small
          key={name}
          style={{
            gridArea: `1 / ${columnOf(dates.indexOf(`${year}-${String(at + 1).padStart(2, '0')}-01`))} / auto / span 3`,
          }}
        >
          {name}
        </small>
      ))}
      {dates.map((date, at) => {
        const day = days.get(date);
        return (
          <button
            key={date}
            id={date}
            {...lookOf({ state: stateOfDay(day), stale: day?.stale })}
            title={day ? withStale(`${date}: ${describeCounts(day.counts)}`, day.stale) : date}
            aria-pressed={date >= from && date <= to}
            tabIndex={date === focused ? 0 : -1}
            style={{ gridArea: `${((at + lead) % 7) + 2} / ${columnOf(at)}` }}
            onFocus={() => setFocused(date)}
            onPointerDown={({ shiftKey }) => pick(date, shiftKey)}
            onPointerOver={({ buttons }) => buttons === 1 && pick(date, true)}
            onClick={({ detail, shiftKey }) => detail === 0 && pick(date, shiftKey)}
          />
        );
      })}
    </div>
  );
}
