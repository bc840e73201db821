/** What a refresh would run. */
import { atOnce, estimateDuration, type BackfillLoad } from '../../core/backfills/capacity.ts';
import { taskSetAt } from '../../core/backfills/refresh-plan.ts';
import { normalId } from '../../core/base/ids.ts';
import { itemAt } from '../../core/base/item-at.ts';
import type { Graph } from '../../core/graph/graph.ts';
import { refOf, runKey } from '../../core/run/run.ts';
import { describeRunsByDag } from '../../core/staleness/describe.ts';
import type { BackfillPreview } from '../../replies/backfills.ts';
import type { Reader } from '../context/engine.ts';
import { labelOf } from '../reads/labels.ts';
import { startedBy } from '../records/backfills.ts';
import type { Stale } from '../staleness/find-stale.ts';
import { historyOf } from '../staleness/history.ts';
import { outlineOfRefresh, planRefresh, type PlannedRefresh } from '../staleness/plan-refresh.ts';
import { selectStale, type StaleSelection } from '../staleness/select-stale.ts';
import type { PageQuery } from '../store/page.ts';
import { digestOf, tokenOf, type TokenOption } from '../store/token.ts';
import { routeOf } from '../store/workloads.ts';
import { readCapacity, type BackfillOptions } from './backfill-plan.ts';
import { atOnceView, pageOfInstances, recentDurations } from './backfill-preview.ts';
import { outlineView, refreshView, tasksOfRefresh } from './backfill-view.ts';
import { leftStaleOf, RUNS_FOLLOWED, runsOfStale } from './stale.ts';

export interface RefreshOptions
  extends StaleSelection, Pick<BackfillOptions, 'maxRuns' | 'workers' | 'note'> {}

export interface RefreshRequest extends PlannedRefresh {
  of?: string;
  maxRuns: number;
  workers: number;
  /** A hash of all that, so that a confirmation can tell whether it still holds. */
  digest: string;
}

export async function readRefresh(reader: Reader, options: RefreshOptions): Promise<RefreshRequest> {
  const capacity = readCapacity(reader, options);
  const { stale, isAsked } = await selectStale(historyOf(reader), options);
  const planned = planRefresh(stale, isAsked);
  const of = options.dag === undefined ? undefined : normalId(options.dag);
  return { ...planned, ...capacity, of, digest: digestOf([planned.plan, capacity]) };
}

export async function previewRefresh(
  reader: Reader,
  options: RefreshOptions & PageQuery & TokenOption,
): Promise<BackfillPreview> {
  const now = reader.clock.now();
  const request = await readRefresh(reader, options);
  const { plan, runs, upstream, heldBack, of, maxRuns, workers } = request;
  const dag = of ?? plan.runs[0]?.dag ?? '';
  const loads = loadsOf(reader, request);
  const limits = loads.flatMap((load) => atOnce(load).limits).sort((a, b) => a.tasks - b.tasks);
  const distinct = limits.filter(({ what }, at) => limits.findIndex((one) => one.what === what) === at);
  const [needed, barred] = [runsOfStale(upstream), runsOfStale(heldBack)];
  // With a DAG, the search went no further than that DAG.
  const others = of === undefined ? request.left : await leftBy(reader, request);
  const left = leftStaleOf('', runsOfStale(others), false);
  const { tasks, taskInstances } = leftStaleOf('', needed, false);
  return {
    ...outlineView({ ...outlineOfRefresh(request, now), dag, maxRuns, workers }, tasksOfRefresh(plan)),
    refresh: refreshView(plan, { of }),
    state: 'preview',
    token: tokenOf(reader, now, request.digest, options.token),
    started: await startedBy(reader.table, options.token),
    release: null,
    ends: [runs[0], runs.at(-1)].flatMap((one) => (one ? labelOf(one.known.run, one.known.graph) : [])),
    upstream: { tasks, taskInstances },
    stale: left,
    leftAlone: 0,
    notEnded: 0,
    skippedDates: 0,
    atOnce: atOnceView({ runs: Math.min(runs.length, maxRuns), limits: distinct }),
    estimateSeconds: await estimateOf(reader, loads),
    notes: [
      runs.length === 0 &&
        heldBack.length === 0 &&
        'There is nothing to run: nothing that was asked for is stale.',
      runs.length > 0 && 'A task whose inputs turn out to have kept their fingerprints is not run.',
      needed.length > 0 && `It also takes the stale results that those need: ${describeRunsByDag(needed)}.`,
      barred.length > 0 && `Left out, as they need a DAG that is not deployed: ${describeRunsByDag(barred)}.`,
      left.runs.length > 0 && `These stay stale: ${describeRunsByDag(left.runs)}.`,
    ].filter((note) => typeof note === 'string'),
    instances: await pageOfInstances(
      plan.runs.length,
      (at) => {
        const { run, graph } = itemAt(runs, at).known;
        return { ...labelOf(run, graph), tasks: taskSetAt(plan, at).ids };
      },
      options,
    ),
  };
}

async function leftBy(reader: Reader, { runs }: PlannedRefresh): Promise<Stale[]> {
  const planned = new Map(runs.map(({ known, tasks }) => [runKey(refOf(known.run)), new Set(tasks)]));
  const { stale, isAsked } = await selectStale(historyOf(reader), {}, runs.length + RUNS_FOLLOWED);
  return stale.filter(
    (one) => !one.isHidden && isAsked(one) && !planned.get(runKey(refOf(one.known.run)))?.has(one.task),
  );
}

function loadsOf(reader: Reader, { runs, maxRuns, workers }: RefreshRequest): BackfillLoad[] {
  const loads = new Map<Graph, BackfillLoad & { instances: Map<number, number> }>();
  const slots = (onWorkers: boolean): number => reader.backfillSlots(routeOf({ onWorkers }), workers);
  for (const {
    known: { graph },
    tasks,
  } of runs) {
    const load = loads.get(graph) ?? {
      graph,
      instances: new Map<number, number>(),
      runs: 0,
      maxRuns,
      settings: reader.settings,
      slots,
    };
    for (const task of tasks) load.instances.set(task, (load.instances.get(task) ?? 0) + 1);
    loads.set(graph, { ...load, runs: load.runs + 1 });
  }
  return [...loads.values()];
}

/** As if the DAGs went one after another. */
async function estimateOf(reader: Reader, loads: readonly BackfillLoad[]): Promise<number | null> {
  let total = 0;
  for (const load of loads) {
    const durations = await recentDurations(reader, load.graph, [...load.instances.keys()]);
    if (!durations) return null;
    total += estimateDuration(load, durations);
  }
  return Math.ceil(total / 1000);
}
