import { atOnce, estimateDuration, type AtOnce, type BackfillLoad } from '../../core/backfills/capacity.ts';
import type { IntervalPlan } from '../../core/backfills/plan.ts';
import { itemAt } from '../../core/base/item-at.ts';
import { countOf, listOf } from '../../core/base/words.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import { traitsOf } from '../../core/graph/spec.ts';
import { anyIn } from '../../core/run/phase.ts';
import { hasEnded } from '../../core/run/status.ts';
import { describeRunsByDag } from '../../core/staleness/describe.ts';
import { formatDuration } from '../../core/time/duration.ts';
import { dateOf, keyAt } from '../../core/time/timeline.ts';
import type { BackfillPreview } from '../../replies/backfills.ts';
import type { RunLabel, TaskTally } from '../../replies/parts.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { labelOf } from '../reads/labels.ts';
import { targetAt } from '../reads/select-runs.ts';
import { startedBy } from '../records/backfills.ts';
import { linksTo } from '../records/links.ts';
import { newestRuns } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { readTasks } from '../records/tasks.ts';
import { idsWithin, PAGE_SIZES, pageOf, readCursor, type PageQuery } from '../store/page.ts';
import { digestOf, tokenOf, type TokenOption } from '../store/token.ts';
import { routeOf } from '../store/workloads.ts';
import {
  planBackfill,
  type BackfillOptions,
  type BackfillPlan,
  type PlannedInterval,
} from './backfill-plan.ts';
import { outlineView } from './backfill-view.ts';
import { leftStaleBy } from './stale.ts';

/** The estimate takes durations from the newest of this many runs that has any. */
const RUNS_SAMPLED = 10;

/** A hash of all that was previewed, so that a confirmation can tell whether it still holds. */
export function digestOfBackfill(
  dag: KnownDag,
  { plan, conf, outline, maxRuns, workers }: BackfillPlan,
): string {
  return digestOf([dag.state.id, plan, conf, outline.asked.ignoreDependencies, maxRuns, workers]);
}

export async function previewBackfill(
  reader: Reader,
  dag: KnownDag,
  options: BackfillOptions & PageQuery & TokenOption,
): Promise<BackfillPreview> {
  const { graph } = dag;
  const now = reader.clock.now();
  const planned = await planBackfill(reader, dag, options, now);
  const { intervals, outline, maxRuns, workers, notEnded, conf } = planned;
  const repeats = new Map<IntervalPlan, number>();
  for (const { plan } of intervals) repeats.set(plan, (repeats.get(plan) ?? 0) + 1);
  const count = (part: 'runs' | 'upstream' | 'stale'): Map<number, number> => {
    const counts = new Map<number, number>();
    for (const [plan, times] of repeats)
      for (const task of plan[part]) counts.set(task, (counts.get(task) ?? 0) + times);
    return new Map([...counts].sort(([a], [b]) => a - b));
  };
  const tally = (counts: Map<number, number>): TaskTally => ({
    tasks: idsWithin([...counts.keys()].map((task) => taskAt(graph, task).id)),
    taskInstances: [...counts.values()].reduce((sum, times) => sum + times, 0),
  });

  const instances = count('runs');
  const runs = intervals.filter(({ plan }) => plan.runs.length > 0).length;
  const load: BackfillLoad = {
    graph,
    instances,
    runs,
    maxRuns,
    settings: reader.settings,
    slots: (onWorkers) => reader.backfillSlots(routeOf({ onWorkers }), workers),
  };
  const durations = await recentDurations(reader, graph, [...instances.keys()]);
  const labelFor = ({ interval }: PlannedInterval): RunLabel =>
    labelOf(
      { dag: graph.spec.id, id: keyAt(interval.start), date: dateOf(interval, graph.spec.datedBy), interval },
      graph,
    );
  const facts = {
    ...outlineView(
      { ...outline, dag: graph.spec.id, maxRuns, workers },
      tally(instances).tasks,
      JSON.parse(conf ?? 'null'),
    ),
    state: 'preview' as const,
    release: dag.state.release ?? null,
    token: tokenOf(reader, now, digestOfBackfill(dag, planned), options.token),
    started: await startedBy(reader.table, options.token),
    ends: [intervals[0], intervals.at(-1)].filter((one) => one !== undefined).map(labelFor),
    upstream: tally(count('upstream')),
    stale: await leftStale(reader, dag, intervals, tally(count('stale'))),
    leftAlone: [...repeats].reduce((sum, [plan, times]) => sum + plan.leftAlone * times, 0),
    notEnded,
    skippedDates: intervals.filter(({ holiday }) => holiday).length,
    atOnce: atOnceView(atOnce(load)),
    estimateSeconds: durations ? Math.ceil(estimateDuration(load, durations) / 1000) : null,
  };
  return {
    ...facts,
    notes: [
      ...notesOn(facts, intervals.filter(({ expired }) => expired).length),
      ...noteOnLatestOnly(graph, instances),
    ],
    instances: await pageOfInstances(
      intervals.length,
      (at) => {
        const one = itemAt(intervals, at);
        const { run, name, date } = labelFor(one);
        return { run, name, date, tasks: one.plan.runs.map((task) => taskAt(graph, task).id) };
      },
      options,
    ),
  };
}

/** `within` counts the dependents in the backfill's own runs, however many those are. */
async function leftStale(
  reader: Reader,
  dag: KnownDag,
  intervals: readonly PlannedInterval[],
  within: TaskTally,
): Promise<BackfillPreview['stale']> {
  const { graph, state } = dag;
  const feedsOthers =
    graph.writers.length + graph.dependOnPast.length > 0 ||
    (await linksTo(reader.table, 'awaits', state.id)).length > 0;
  const idsOf = new Map<IntervalPlan, string[]>();
  const changed = intervals.flatMap(({ interval, plan }) => {
    if (plan.runs.length === 0 || (!feedsOthers && plan.stale.length === 0)) return [];
    const tasks = idsOf.get(plan) ?? plan.runs.map((task) => taskAt(graph, task).id);
    idsOf.set(plan, tasks);
    return { target: targetAt(interval), tasks };
  });
  const left = await leftStaleBy(reader, dag, changed);
  return left.more ? { ...left, taskInstances: Math.max(left.taskInstances, within.taskInstances) } : left;
}

function noteOnLatestOnly(graph: Graph, instances: ReadonlyMap<number, number>): string[] {
  const ids = graph.latestOnly.filter((task) => instances.has(task)).map((task) => taskAt(graph, task).id);
  return ids.length > 0
    ? [`Counted, but skipped in every interval except the latest, as latestOnly: ${listOf(ids)}.`]
    : [];
}

export function atOnceView({ runs, limits }: AtOnce): BackfillPreview['atOnce'] {
  const period = (per?: number): string | null => (per === undefined ? null : formatDuration(per));
  return { runs, limits: limits.map((limit) => ({ ...limit, per: period(limit.per) })) };
}

/** A task that did not succeed in the sampled run counts as the mean of those that did. */
export async function recentDurations(
  { table, blobs }: Reader,
  graph: Graph,
  tasks: readonly number[],
): Promise<((task: number) => number) | undefined> {
  if (tasks.length === 0) return undefined;
  const specs = tasks.map((task) => taskAt(graph, task));
  for (const run of (await newestRuns(table, graph.spec.id, { limit: RUNS_SAMPLED })).items) {
    if (!anyIn(run.phases, ['succeeded']) || !hasEnded(run.status)) continue;
    const own = await loadGraph(blobs, run.spec);
    const records = await readTasks(
      table,
      run,
      specs.map(({ id }) => ({ id: idIn(own, id, graph) })),
    );
    const known = new Map<number, number>();
    for (const [at, task] of tasks.entries()) {
      const { outcome, startedAt = 0, endedAt = 0 } = records[at]?.tries.at(-1) ?? {};
      // For a past interval, whatever a sensor or a wait needs is already there.
      if (outcome?.kind === 'succeeded')
        known.set(task, traitsOf(taskAt(graph, task)).onlyWaits ? 0 : endedAt - startedAt);
    }
    const mean = [...known.values()].reduce((sum, ms) => sum + ms, 0) / known.size;
    if (known.size > 0) return (task) => known.get(task) ?? mean;
  }
  return undefined;
}

function notesOn(preview: Omit<BackfillPreview, 'notes' | 'instances'>, expired: number): string[] {
  const { taskInstances, leftAlone, upstream, stale, notEnded, skippedDates } = preview;
  const instances = (amount: number): string => countOf(amount, 'task instance');
  return [
    taskInstances === 0 &&
      leftAlone > 0 &&
      'There is nothing to run: every selected task has already succeeded, or was skipped. Add --rerun to run them again.',
    taskInstances === 0 &&
      leftAlone === 0 &&
      'There is nothing to run, with or without --rerun: every date is among skipDates or skipDays.',
    taskInstances > 0 &&
      leftAlone > 0 &&
      `Left alone, as already succeeded or skipped: ${instances(leftAlone)}. --rerun includes them.`,
    upstream.taskInstances > 0 &&
      `It also takes upstream tasks that have not succeeded: ${listOf(upstream.tasks)} (${instances(upstream.taskInstances)}). --ignore-dependencies leaves them out.`,
    stale.taskInstances > 0 &&
      `It leaves these dependents stale: ${listOf(stale.tasks)} (${instances(stale.taskInstances)}), in ${stale.more ? 'at least ' : ''}${describeRunsByDag(stale.runs)}. "millrace refresh" repairs them afterwards.`,
    expired > 0 &&
      `Counted as never run, as their history is past the config's retention: ${countOf(expired, 'interval')}. What was published for them will be replaced.`,
    notEnded > 0 && `Left out, as not ended yet: ${countOf(notEnded, 'interval')}.`,
    skippedDates > 0 &&
      `Recorded as skipped, as among skipDates or skipDays: ${countOf(skippedDates, 'interval')}.`,
  ].filter((note) => note !== false);
}

export async function pageOfInstances(
  count: number,
  runAt: (at: number) => { dag?: string; run: string; name: string; date: string; tasks: readonly string[] },
  { cursor = '0.0', limit = PAGE_SIZES.usual }: PageQuery,
): Promise<BackfillPreview['instances']> {
  const [first = 0, skipped = 0] = readCursor(cursor, /^(\d+)\.(\d+)$/, 'a preview').map(Number);
  function* all(
    from: number,
  ): Generator<{ cursor: string; instance: BackfillPreview['instances']['items'][number] }> {
    for (let at = from; at < count; at++) {
      const { dag, run, name, date, tasks } = runAt(at);
      for (const [index, task] of tasks.entries())
        if (at > from || index >= skipped)
          yield { cursor: `${at}.${index}`, instance: { ...(dag && { dag }), run, name, date, task } };
    }
  }
  const { items, next } = await pageOf(all(first), limit, (one) => one.cursor);
  return { items: items.map(({ instance }) => instance), next };
}
