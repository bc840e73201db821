import type { Output } from '../api/types.ts';
import { DAY } from '../time/format.ts';
import { byUrgency, looks, type State } from '../ui/states.ts';

export interface Day {
  counts: Map<State, number>;
  /** Its first failed run, or else its last. */
  run?: string;
  stale?: string;
}

/** By date. A date that two pages share is added up. */
export function daysOf({ items }: Output<'getCalendar'>): Map<string, Day> {
  const days = new Map<string, Day>();
  for (const { date, runs, missing, run, stale } of items) {
    const day: Day = days.get(date) ?? { counts: new Map() };
    const { counts } = day;
    if (run && !counts.has('failed')) day.run = run;
    day.stale ??= stale;
    for (const [state, count] of Object.entries({ ...runs, missing }) as [State, number][]) {
      if (count > 0) counts.set(state, (counts.get(state) ?? 0) + count);
    }
    days.set(date, day);
  }
  return days;
}

export function stateOfDay(day: Day | undefined): State {
  return [...(day?.counts.keys() ?? [])].sort(byUrgency)[0] ?? 'none';
}

export function describeCounts(counts: ReadonlyMap<State, number>): string {
  return [...counts]
    .sort(([a], [b]) => byUrgency(a, b))
    .map(
      ([state, count]) =>
        `${count.toLocaleString('en-US')} ${state === 'missing' ? 'with no run' : looks[state].label.toLowerCase()}`,
    )
    .join(' · ');
}

export function addDays(date: string, days: number): string {
  return new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
}

export function datesOf(year: number): string[] {
  return Array.from({ length: 366 }, (_, at) => addDays(`${year}-01-01`, at)).filter((date) =>
    date.startsWith(String(year)),
  );
}
