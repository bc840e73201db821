import { enforceLimit, limits } from '../../core/limits.ts';
import { comingIntervals } from '../../core/schedule.ts';
import type { Catchup } from '../../core/spec.ts';
import { dateOf, keyAt } from '../../core/time/timeline.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { Engine } from '../engine.ts';
import type { KnownDag } from '../known-dag.ts';
import { positionOf, runRecords, runsOf } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import {
  intervalView,
  type IntervalView,
  labelOf,
  type RunLabel,
  type RunSummary,
  summaryOf,
} from './run-view.ts';

export interface ComingRun extends RunLabel {
  /** When the interval ends. A time in the past means that the run is owed. */
  runsAt: string;
  /** Its date is among `skipDates`. */
  skipped: boolean;
}

export interface DagView {
  dag: string;
  schedule: string | null;
  timezone: string;
  catchup: Catchup | null;
  paused: boolean;
  /** Why its code is not deployed. */
  absent?: string;
  owner?: string;
  description?: string;
  tags: string[];
  tasks: number;
  next: ComingRun | null;
  /** The latest stretches that the schedule passed over. */
  gaps: IntervalView[];
  /** Newest first. */
  runs: RunSummary[];
}

export interface RunPage {
  /** Newest first. */
  runs: RunSummary[];
  /** Where the next page begins. */
  next?: string;
}

/** What the schedule will run next, beginning with anything that it owes and nobody has run by hand. */
export async function comingRuns(
  { clock, table }: Engine,
  { state, graph }: KnownDag,
  count: number,
): Promise<ComingRun[]> {
  enforceLimit(count, limits.intervalsPerRequest, 'intervals', 'Ask for fewer.');
  const coming: ComingRun[] = [];
  for (const interval of comingIntervals(state, graph.spec, clock.now())) {
    if (coming.length >= count) break;
    const [dag, run] = [state.id, keyAt(interval.start)];
    const mayExist = interval.end <= (state.horizon ?? -Infinity);
    if (mayExist && (await runRecords.read(table, { dag, run }))?.value.whole) continue;
    const date = dateOf(interval, graph.spec.datedBy);
    const label = labelOf({ dag, id: run, date, interval }, graph);
    coming.push({ ...label, runsAt: isoOf(interval.end), skipped: graph.spec.skipDates.includes(date) });
  }
  return coming;
}

export async function listRuns(
  { table, blobs }: Engine,
  dag: string,
  limit: number,
  from?: string,
): Promise<RunPage> {
  const runs: RunSummary[] = [];
  for await (const run of runsOf(table, dag, { to: from, newestFirst: true, page: Math.min(limit, 500) })) {
    if (runs.length === limit) return { runs, next: positionOf(run) };
    runs.push(summaryOf(run, await loadGraph(blobs, run.spec)));
  }
  return { runs };
}

export async function viewDag(engine: Engine, dag: KnownDag, recentRuns: number): Promise<DagView> {
  const { state } = dag;
  const { schedule, timezone, owner, description, tags, tasks } = dag.graph.spec;
  return {
    dag: state.id,
    schedule: schedule?.cron ?? null,
    timezone,
    catchup: schedule?.catchup ?? null,
    paused: state.paused,
    absent: state.absent,
    owner,
    description,
    tags,
    tasks: tasks.length,
    next: (state.absent ? undefined : (await comingRuns(engine, dag, 1))[0]) ?? null,
    gaps: state.gaps.map(intervalView),
    runs: (await listRuns(engine, state.id, recentRuns)).runs,
  };
}
