import { isSkippedDate } from '../../core/graph/skipped-dates.ts';
import { dagsBehind, signalOf, type DagSpec } from '../../core/graph/spec.ts';
import { ONCE_RUN, onceDueAt } from '../../core/schedule/once.ts';
import { comingIntervals } from '../../core/schedule/schedule.ts';
import { describeOnUpdates } from '../../core/schedule/updates.ts';
import { parseMoment, spanOf } from '../../core/time/moment.ts';
import { describeRhythm } from '../../core/time/ticks.ts';
import { dateOf, keyAt } from '../../core/time/timeline.ts';
import { isoOf, localDate } from '../../core/time/zone.ts';
import type { ComingRun, DagView } from '../../replies/dags.ts';
import type { RunLabel, RunSummary } from '../../replies/parts.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { intervalView, labelOf, nameIn } from '../reads/labels.ts';
import { isBlockedForGood } from '../reads/read-past.ts';
import { failedRunsOf } from '../records/failures.ts';
import { newestRuns, positionOf, runRecords } from '../records/runs.ts';
import { PAGE_SIZES, pageOf, pageWithin, type Page, type Paging } from '../store/page.ts';
import { comingDeadlines, viewDeadlines } from './deadline-view.ts';
import { readNotes } from './notes.ts';
import { summaryOf } from './run-summary.ts';
import { countStale } from './stale.ts';

const SIGNALS_LISTED = 20;

/** What the schedule will run next, beginning with anything that it owes and nobody has run by hand. */
export async function comingRuns(
  { clock, table }: Reader,
  { state, graph }: KnownDag,
  { cursor, limit }: Paging,
): Promise<Page<ComingRun>> {
  const from = cursor === undefined ? state : { ...state, cursor: spanOf(parseMoment(cursor), 'UTC').first };
  async function* coming(): AsyncGenerator<ComingRun> {
    const onceAt = onceDueAt(state, graph.spec, clock.now());
    if (onceAt !== undefined && !(await runRecords.read(table, { dag: state.id, run: ONCE_RUN }))) {
      const label = labelOf(
        { dag: state.id, id: ONCE_RUN, date: localDate(graph.spec.timezone, onceAt) },
        graph,
      );
      yield { ...label, runsAt: isoOf(onceAt), skipped: false, deadlines: [] };
    }
    for (const interval of comingIntervals(from, graph.spec, clock.now())) {
      const [dag, run] = [state.id, keyAt(interval.start)];
      const mayExist = interval.end <= (state.horizon ?? -Infinity);
      if (mayExist && (await runRecords.read(table, { dag, run }))?.value.asked.everyTask) continue;
      const date = dateOf(interval, graph.spec.datedBy);
      const label = labelOf({ dag, id: run, date, interval }, graph);
      const skipped = isSkippedDate(graph.spec, date);
      const deadlines = skipped ? [] : comingDeadlines(graph, interval);
      yield { ...label, runsAt: isoOf(interval.end), skipped, deadlines };
    }
  }
  const { items, next } = await pageOf(coming(), limit, ({ run }) => run);
  return pageWithin(items, ({ run }) => run, next);
}

/** Newest first. */
export async function listRuns(
  { table }: Reader,
  { state, graph }: KnownDag,
  paging: Paging,
): Promise<Page<RunSummary>> {
  const { items, next } = await newestRuns(table, state.id, paging);
  return { items: items.map((run) => summaryOf(run, graph)), next };
}

/** Oldest first. */
export async function listFailed(
  { table }: Reader,
  { state, graph }: KnownDag,
  { cursor, limit }: Paging,
): Promise<Page<RunSummary>> {
  const { items, next } = await pageOf(failedRunsOf(table, state, cursor), limit, positionOf);
  return { items: items.map((run) => summaryOf(run, graph)), next };
}

export async function countFailed({ table }: Reader, { state, graph }: KnownDag): Promise<DagView['failed']> {
  const { items, next } = await pageOf(failedRunsOf(table, state), PAGE_SIZES.usual, positionOf);
  return {
    count: items.length,
    more: next !== undefined,
    oldest: items[0] ? labelOf(items[0], graph) : null,
  };
}

export async function viewDag(
  reader: Reader,
  dag: KnownDag,
  recentRuns: number,
  deadlines?: number,
): Promise<DagView> {
  const stale = (await countStale(reader, dag)).get(dag.state.id);
  return { ...(await listedDag(reader, dag, recentRuns, deadlines)), stale, doc: dag.graph.spec.doc };
}

export async function listedDag(
  reader: Reader,
  dag: KnownDag,
  recentRuns: number,
  deadlines?: number,
): Promise<DagView> {
  const { state } = dag;
  const { schedule, onUpdates, timezone, owner, description, tags, tasks } = dag.graph.spec;
  return {
    dag: state.id,
    spec: dag.graph.hash,
    schedule: scheduleText(dag.graph.spec),
    timezone,
    catchup: (schedule ?? onUpdates)?.catchup ?? null,
    paused: state.paused,
    pauseNote: (await readNotes(reader, [state.pauseNote]))?.[0],
    absent: state.absent,
    owner,
    description,
    tags,
    tasks: tasks.length,
    jobs: tasks.filter(({ kind }) => kind === 'job').length,
    signals: [...new Set(tasks.flatMap((task) => signalOf(task) ?? []))].slice(0, SIGNALS_LISTED),
    waitsFor: [...new Set(tasks.flatMap(dagsBehind).map((awaited) => awaited.dag))],
    triggers: [...new Set(tasks.flatMap(({ triggers }) => triggers?.dag ?? []))],
    next: (state.absent ? undefined : (await comingRuns(reader, dag, { limit: 1 })).items[0]) ?? null,
    ...(await viewDeadlines(reader, dag, deadlines)),
    blocked: await blockedRun(reader, dag),
    gaps: state.gaps.map(intervalView),
    expiredUntil: state.expiredUntil === undefined ? undefined : isoOf(state.expiredUntil),
    failed: await countFailed(reader, dag),
    requests: (state.requests ?? []).map(({ action, first, last, done, total }) => ({
      action,
      first,
      last,
      from: nameIn(dag, first),
      to: nameIn(dag, last),
      done,
      total,
    })),
    runs: (await listRuns(reader, dag, { limit: recentRuns })).items,
  };
}

/** Such a run may wait for ever with no failure to show for it, as when the run before it was cancelled. */
async function blockedRun(reader: Reader, { state, graph }: KnownDag): Promise<RunLabel | undefined> {
  const [oldest] = graph.dependOnPast.length > 0 ? state.runSlots.map(({ run }) => run).sort() : [];
  const run = oldest
    ? (await runRecords.read(reader.table, { dag: state.id, run: oldest }))?.value
    : undefined;
  return run && (await isBlockedForGood(reader, run)) ? labelOf(run, graph) : undefined;
}

export function scheduleText({ schedule, once, onUpdates }: DagSpec): string | null {
  if (onUpdates) return describeOnUpdates(onUpdates);
  return schedule ? describeRhythm(schedule) : once ? '@once' : null;
}
