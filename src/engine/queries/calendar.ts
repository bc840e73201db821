/** A year of a DAG by date: how its runs ended, and which intervals have none. */
import type { Run } from '../../core/run/run.ts';
import { firstScheduled } from '../../core/schedule/schedule.ts';
import { parseMoment, spanOf } from '../../core/time/moment.ts';
import { dateOf, firstFrom, intervalsFrom, keyAt } from '../../core/time/timeline.ts';
import type { CalendarDay, CalendarPage } from '../../replies/runs.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { firstRunOf, positionOf, runsOf } from '../records/runs.ts';
import { staleCauses } from '../staleness/select-stale.ts';
import { pageOf } from '../store/page.ts';

/** Runs and holes in a page. A year of an hourly schedule takes five. */
const PAGE_SIZE = 2_000;

export interface CalendarQuery {
  year: number;
  cursor?: string;
}

/** A run, or else a hole. */
interface Entry {
  position: string;
  date: string;
  run?: Run;
}

export async function viewCalendar(
  reader: Reader,
  dag: KnownDag,
  query: CalendarQuery,
): Promise<CalendarPage> {
  const first = await firstRunOf(reader.table, dag.state.id, {});
  if (!first) return { since: null, items: [] };
  const { items, next } = await pageOf(entriesOf(reader, dag, query), PAGE_SIZE, ({ position }) => position);
  const runs = items.flatMap(({ run }) => run ?? []);
  const causesIn = await staleCauses(reader, dag, runs);
  const days = new Map<string, CalendarDay>();
  for (const { date, run } of items) {
    const day = days.get(date) ?? { date, runs: {}, missing: 0 };
    days.set(date, day);
    if (run) {
      if (!day.runs.failed) day.run = run.id;
      day.runs[run.status.state] = (day.runs[run.status.state] ?? 0) + 1;
      const [cause] = causesIn(run, dag.graph).values();
      if (cause) day.stale ??= cause;
    } else day.missing++;
  }
  return { since: first.date, items: [...days.values()], next };
}

function startOf(year: number, { graph }: KnownDag): number {
  return spanOf(parseMoment(`${year}-01-01`), graph.spec.timezone).first;
}

/** Oldest first. */
async function* entriesOf(
  { table, clock }: Reader,
  dag: KnownDag,
  { year, cursor }: CalendarQuery,
): AsyncGenerator<Entry> {
  const { state, graph } = dag;
  const { timeline, id, expiredUntil = -Infinity, horizon = -Infinity } = state;
  const { datedBy, schedule } = graph.spec;
  const [begin, end] = [startOf(year, dag), startOf(year + 1, dag)];
  const earliest =
    cursor === undefined
      ? Math.min(begin, timeline.length > 0 ? firstFrom(timeline, begin, datedBy).start : begin)
      : spanOf(parseMoment(cursor.replace(/#.*/, '')), 'UTC').first;
  const lastDated = Math.min(end - 1, Math.max(schedule?.end ?? Infinity, horizon - 1));
  const scheduledFrom = (schedule && firstScheduled(state, graph.spec)) ?? Infinity;

  /** A run with no interval may be from a time with no schedule, which missed nothing. */
  function* holesAfter(run: Run | undefined, until: number): Generator<Entry> {
    if (!run || !schedule) return;
    const owedFrom = run.interval?.end ?? Math.max(run.createdAt, scheduledFrom);
    const from = Math.max(owedFrom, earliest, expiredUntil);
    if (from >= until) return;
    for (const interval of intervalsFrom(timeline, firstFrom(timeline, from, 'start'))) {
      if (interval.start >= until || interval.end > clock.now() || interval[datedBy] > lastDated) return;
      yield { position: keyAt(interval.start), date: dateOf(interval, datedBy) };
    }
  }

  const from = cursor ?? keyAt(earliest);
  let before = await firstRunOf(table, id, { to: from, newestFirst: true });
  for await (const run of runsOf(table, id, { from, to: keyAt(end), page: PAGE_SIZE })) {
    yield* holesAfter(before, run.interval?.start ?? run.createdAt);
    if (run.date.startsWith(`${year}-`)) yield { position: positionOf(run), date: run.date, run };
    before = run;
  }
  yield* holesAfter(before, end);
}
