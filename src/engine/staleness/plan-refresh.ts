/** From stale results to the runs that would refresh them. It writes nothing. */
import type { Outline } from '../../core/backfills/backfill.ts';
import type { RefreshPlan } from '../../core/backfills/refresh-plan.ts';
import { addTo } from '../../core/base/add-to.ts';
import { enforceLimit, limits } from '../../core/base/limits.ts';
import { taskAt } from '../../core/graph/graph.ts';
import { withScopes } from '../../core/graph/scopes.ts';
import { isUnfinished } from '../../core/run/phase.ts';
import { phaseAt } from '../../core/run/run.ts';
import { inDependencyOrder } from '../../core/staleness/order.ts';
import { spanOfRun } from '../../core/waits/awaited.ts';
import { staleInOrder, type Stale } from './find-stale.ts';
import type { KnownRun } from './history.ts';
import { wasRuledOut } from './judge-run.ts';

export interface PlannedRefresh {
  plan: RefreshPlan;
  /** The runs of the plan, in its order, each with its tasks. */
  runs: { known: KnownRun; tasks: number[] }[];
  /** The results that were not asked for, but are needed upstream. */
  upstream: Stale[];
  /** Those that were asked for and cannot be refreshed, as they or something that they need may not run. */
  heldBack: Stale[];
  /** Every stale result that it leaves so. */
  left: Stale[];
}

/** Plans the results that `isAsked`, and the stale ones that they need. */
export function planRefresh(
  all: readonly Stale[],
  isAsked: (stale: Stale) => boolean,
  mayRun: (stale: Stale) => boolean = () => true,
): PlannedRefresh {
  const ordered = staleInOrder(all);
  const barred = new Set<Stale>();
  for (const one of ordered) {
    const isBarred = !one.isHidden && (one.known.dag.state.absent !== undefined || !mayRun(one));
    if (isBarred || [...one.needs].some((need) => barred.has(need))) barred.add(one);
  }
  const asked = ordered.filter((one) => !one.isHidden && isAsked(one));
  const needed = new Set(asked.filter((one) => !barred.has(one)));
  for (const one of needed) for (const need of one.needs) needed.add(need);
  // A task that was skipped is judged again with its parent, which may now end otherwise.
  for (const one of ordered)
    if (one.isHidden && wasRuledOut(one.known, one.task) && [...one.needs].some((need) => needed.has(need)))
      needed.add(one);

  const byRun = new Map<KnownRun, Stale[]>();
  for (const one of ordered) if (needed.has(one)) addTo(byRun, one.known, one);
  const needsOf = (known: KnownRun): Set<KnownRun> =>
    new Set(byRun.get(known)?.flatMap(({ needs }) => [...needs].map((need) => need.known)));
  // What is being run again already is left to that request, and its dependents wait for it.
  const tasksIn = (known: KnownRun): number[] =>
    (byRun.get(known) ?? []).flatMap(({ task }) => (isUnfinished(phaseAt(known.run, task)) ? [] : task));

  const plan: RefreshPlan = { runs: [], sets: [] };
  const runs: PlannedRefresh['runs'] = [];
  const [positions, sets] = [new Map<KnownRun, number>(), new Map<string, number>()];
  for (const group of inDependencyOrder([...byRun.keys()], needsOf)) {
    const members = group.filter((known) => tasksIn(known).length > 0);
    const first = runs.length;
    for (const known of members) {
      const { run, graph } = known;
      const tasks = [...withScopes(graph, tasksIn(known))].sort((a, b) => a - b);
      const ids = tasks.map((task) => taskAt(graph, task).id);
      const key = [graph.hash, ...ids].join();
      const set = sets.get(key) ?? plan.sets.push({ ids, spec: graph.hash }) - 1;
      sets.set(key, set);
      const after = [...needsOf(known)].flatMap((need) => positions.get(need) ?? []).sort((a, b) => a - b);
      plan.runs.push({
        dag: run.dag,
        run: run.id,
        date: run.date,
        set,
        after,
        withPrevious: runs.length > first || undefined,
      });
      runs.push({ known, tasks });
    }
    for (const [at, known] of members.entries()) positions.set(known, first + at);
  }
  enforceLimit(
    runs.length,
    limits.intervalsPerRequest,
    'stale runs',
    'Refresh a part of them, with a DAG or with --from and --to.',
  );
  const shown = ordered.filter(({ isHidden }) => !isHidden);
  return {
    plan,
    runs,
    upstream: shown.filter((one) => needed.has(one) && !isAsked(one)),
    heldBack: asked.filter((one) => barred.has(one)),
    left: shown.filter((one) => !needed.has(one)),
  };
}

export function outlineOfRefresh({ runs }: PlannedRefresh, now: number): Outline {
  const byTime = runs.map(({ known }) => known.run).sort((a, b) => spanOfRun(a).start - spanOfRun(b).start);
  const [first, last] = [byTime[0], byTime.at(-1)];
  return {
    intervals: runs.length,
    runs: runs.length,
    first: first ? spanOfRun(first).start : now,
    last: last ? spanOfRun(last).start : now,
    taskInstances: runs.reduce((sum, { tasks }) => sum + tasks.length, 0),
    asked: {
      from: first?.date ?? '',
      to: last?.date ?? '',
      ignoreDependencies: false,
      downstream: false,
      rerun: true,
    },
  };
}
