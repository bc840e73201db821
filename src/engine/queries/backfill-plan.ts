/** From a request and the history of its range to what it would run. It writes nothing. */
import type { Outline } from '../../core/backfills/backfill.ts';
import {
  EMPTY_PLAN,
  planInterval,
  type BackfillSelection,
  type IntervalPlan,
  type StoredPlan,
} from '../../core/backfills/plan.ts';
import { checking, InputError } from '../../core/base/errors.ts';
import { limits } from '../../core/base/limits.ts';
import { withCommas } from '../../core/base/words.ts';
import { isSkippedDate } from '../../core/graph/skipped-dates.ts';
import { onGraph } from '../../core/run/move.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import { lackOfIntervals } from '../../core/schedule/once.ts';
import { mayHaveExpired } from '../../core/schedule/retention.ts';
import { dateOf, keyAt, type Interval } from '../../core/time/timeline.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { Reader } from '../context/engine.ts';
import { collect } from '../ports/clock.ts';
import { acceptConf } from '../reads/accept-conf.ts';
import { requireDeployed, type KnownDag } from '../reads/known-dag.ts';
import { noSuchRun, requireEnded, selectTargets } from '../reads/select-runs.ts';
import { requireTasks } from '../reads/select-tasks.ts';
import type { NoteOption } from '../records/audit.ts';
import { runsOf } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';

const USUAL_RUNS = 16;
const READ_AT_ONCE = 1_000;

export interface BackfillOptions extends NoteOption {
  from: string | Date;
  to: string | Date;
  /** An id, or else a regular expression over the whole id. Default: every task. */
  tasks?: string | readonly string[];
  /** Run only the selection, in its own order. Otherwise upstream tasks that have not succeeded run too. */
  ignoreDependencies?: boolean;
  downstream?: boolean;
  /** Also run what has succeeded. */
  rerun?: boolean;
  /** Only the intervals that have a run. */
  existing?: boolean;
  conf?: unknown;
  /** Runs at once. Default: 16. */
  maxRuns?: number;
  /** On AWS: workers to borrow beyond the pool's `max`. */
  workers?: number;
}

export interface PlannedInterval {
  interval: Interval;
  plan: IntervalPlan;
  /** Its date is in `skipDates` or `skipDays`: it runs nothing, and is recorded as skipped if it has no run. */
  holiday?: boolean;
  hasRun: boolean;
  /** It has no run, but may once have had one. */
  expired?: boolean;
}

export interface BackfillPlan {
  outline: Outline;
  intervals: PlannedInterval[];
  /** Intervals of the range that have not ended. */
  notEnded: number;
  plan: StoredPlan;
  conf: string | undefined;
  maxRuns: number;
  workers: number;
}

function requireCount(value: number, what: string, least: number, most: number, hint = ''): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new InputError(
    `${what} must be a whole number from ${least} to ${withCommas(most)}, and is ${value}.${hint}`,
  );
}

export function requireMaxRuns(maxRuns: number): number {
  return checking('maxRuns', () => requireCount(maxRuns, 'Runs at once', 1, limits.activeRuns));
}

export function readCapacity(
  { settings }: Reader,
  { maxRuns = USUAL_RUNS, workers = 0 }: Pick<BackfillOptions, 'maxRuns' | 'workers'>,
): { maxRuns: number; workers: number } {
  return {
    maxRuns: requireMaxRuns(maxRuns),
    workers: requireCount(
      workers,
      'Workers',
      0,
      settings.workers.lendable,
      ' The ceiling is workers.lendable in the config.',
    ),
  };
}

/** `now` decides which intervals have ended. */
export async function planBackfill(
  reader: Reader,
  dag: KnownDag,
  options: BackfillOptions,
  now: number,
): Promise<BackfillPlan> {
  const { graph } = dag;
  const {
    from,
    to,
    tasks,
    ignoreDependencies = false,
    downstream = false,
    rerun = false,
    existing,
  } = options;
  requireDeployed(dag);
  if (!graph.spec.schedule)
    throw new InputError(
      `${graph.spec.id} ${lackOfIntervals(graph.spec)}, so it has no intervals to backfill. Use "millrace run".`,
    );
  const { maxRuns, workers } = readCapacity(reader, options);
  const conf = await acceptConf(graph.spec, options.conf);
  const selection: BackfillSelection = {
    selected: await requireTasks(reader.clock, graph, { tasks, downstream }),
    ignoreDependencies,
    rerun,
  };

  const targets = await selectTargets(reader.clock, dag, { from, to });
  if (!targets?.[0]) throw new InputError('A backfill needs both --from and --to.');
  requireEnded(dag, targets[0], now);
  const ended = targets.flatMap(({ interval }) => (interval && interval.end <= now ? interval : []));
  const intervals = (await planEach(reader, dag, selection, ended)).filter(
    ({ hasRun }) => hasRun || !existing,
  );
  if (intervals.length === 0) throw noSuchRun(dag, targets);
  const plan = storedPlanOf(intervals, graph.hash, rerun ? selection.selected : []);
  const text = (typed: string | Date): string =>
    typeof typed === 'string' ? typed.trim() : isoOf(typed.getTime());
  const outline: Outline = {
    intervals: intervals.length,
    first: intervals[0]?.interval.start ?? 0,
    last: intervals.at(-1)?.interval.start ?? 0,
    taskInstances: intervals.reduce((sum, one) => sum + one.plan.runs.length, 0),
    runs: plan.intervals.length,
    asked: {
      from: text(from),
      to: text(to),
      tasks: tasks === undefined ? undefined : [tasks].flat(),
      ignoreDependencies,
      downstream,
      rerun,
      ...(existing && { existing }),
    },
  };
  return { outline, intervals, notEnded: targets.length - ended.length, plan, conf, maxRuns, workers };
}

/** Runs whose tasks are in the same phases share one plan, so the work grows with the intervals and not with their tasks. */
async function planEach(
  { table, blobs, clock }: Reader,
  { state, graph }: KnownDag,
  selection: BackfillSelection,
  intervals: Interval[],
): Promise<PlannedInterval[]> {
  const alike = new Map<string, IntervalPlan>();
  const planFor = async (run: Run): Promise<IntervalPlan> => {
    const key = run.spec + run.phases;
    let plan = alike.get(key);
    if (!plan) {
      const moved = run.spec === graph.hash ? run : onGraph(run, await loadGraph(blobs, run.spec), graph);
      alike.set(key, (plan = planInterval(graph, selection, (task) => phaseAt(moved, task))));
    }
    return plan;
  };
  const known = new Map<string, IntervalPlan>();
  const range = {
    from: keyAt(intervals[0]?.start ?? 0),
    to: keyAt(intervals.at(-1)?.start ?? 0),
    page: READ_AT_ONCE,
  };
  for await (const run of runsOf(table, graph.spec.id, range)) known.set(run.id, await planFor(run));

  const fresh = planInterval(graph, selection, () => 'none');
  return collect(clock, intervals, (interval): PlannedInterval => {
    const plan = known.get(keyAt(interval.start));
    const hasRun = plan !== undefined;
    if (isSkippedDate(graph.spec, dateOf(interval, graph.spec.datedBy)))
      return { interval, plan: EMPTY_PLAN, hasRun, holiday: true };
    return { interval, plan: plan ?? fresh, hasRun, expired: !hasRun && mayHaveExpired(state, interval) };
  });
}

/** Sets are told apart by their tasks alone, so a change in the history that does not alter the work does not alter the plan. */
function storedPlanOf(
  planned: readonly PlannedInterval[],
  spec: string,
  forced: readonly number[],
): StoredPlan {
  const sets: number[][] = [];
  const byTasks = new Map<string, number>();
  const byPlan = new Map<IntervalPlan, number>();
  const setOf = ({ runs }: IntervalPlan): number => {
    const key = runs.join();
    const set = byTasks.get(key) ?? sets.push(runs) - 1;
    byTasks.set(key, set);
    return set;
  };
  const intervals = planned.flatMap(({ interval, plan, hasRun, holiday }): StoredPlan['intervals'] => {
    if (plan.runs.length === 0 && (hasRun || !holiday)) return [];
    const set = byPlan.get(plan) ?? setOf(plan);
    byPlan.set(plan, set);
    return [[interval.start, set]];
  });
  return { spec, sets, forced: [...forced], intervals };
}
