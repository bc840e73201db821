/** What is stale, and what a request would make so. */
import { addTo } from '../../core/base/add-to.ts';
import { indexNamed, taskAt } from '../../core/graph/graph.ts';
import { withoutItem } from '../../core/items/names.ts';
import { blankRun } from '../../core/run/run.ts';
import { runName } from '../../core/time/names.ts';
import { spanOfRun } from '../../core/waits/awaited.ts';
import type { DagView } from '../../replies/dags.ts';
import type { StaleResult } from '../../replies/datasets.ts';
import type { LeftStale } from '../../replies/parts.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { labelOf } from '../reads/labels.ts';
import { lookupOf } from '../reads/lookup.ts';
import type { Target } from '../reads/select-runs.ts';
import { allChanges } from '../records/changes.ts';
import { findStale, findWouldBeStale, staleInOrder, type Stale } from '../staleness/find-stale.ts';
import { historyOf, type KnownRun } from '../staleness/history.ts';
import { scopeOf } from '../staleness/scope.ts';
import { describeBecause, selectStale, type StaleSelection } from '../staleness/select-stale.ts';
import { idsWithin, pageWithin, readNumberCursor, type Page, type PageQuery } from '../store/page.ts';

/** A count and a preview follow staleness through this many runs, so that they stay quick. */
export const RUNS_FOLLOWED = 2_000;
const TASKS_FOLLOWED = 100_000;

/** In the order of their dependencies. */
export async function listStale(
  reader: Reader,
  { cursor = '0', ...selection }: StaleSelection & Pick<PageQuery, 'cursor'>,
): Promise<Page<StaleResult>> {
  const first = readNumberCursor(cursor, 'a list of stale results');
  const { stale, isAsked } = await selectStale(historyOf(reader), selection);
  const shown = staleInOrder(stale).filter((one) => !one.isHidden && isAsked(one));
  return pageWithin(shown.slice(first).map(resultOf), (_, at) => String(first + at));
}

function resultOf(stale: Stale): StaleResult {
  const { run, graph } = stale.known;
  const task = taskAt(graph, stale.task).id;
  return {
    dag: run.dag,
    run: run.id,
    name: runName(run, graph.spec),
    date: run.date,
    task,
    because: stale.because,
    reason: describeBecause(stale),
  };
}

/** For one DAG, or for all at once. */
export async function countStale(reader: Reader, dag?: KnownDag): Promise<Map<string, DagView['stale']>> {
  const history = historyOf(reader);
  const counts = new Map<string, DagView['stale']>();
  if ((await allChanges(reader.table, 1)).length === 0) return counts;
  const { stale, isCut } = await findStale(history, {
    scope: dag && (await scopeOf(history, dag)),
    mostRuns: RUNS_FOLLOWED,
  });
  const runs = [...new Set(stale.flatMap(({ known, isHidden }) => (isHidden ? [] : known)))];
  for (const { run, graph } of runs.sort((a, b) => spanOfRun(a.run).end - spanOfRun(b.run).end)) {
    const { runs: count = 0, oldest = labelOf(run, graph) } = counts.get(run.dag) ?? {};
    counts.set(run.dag, { runs: count + 1, more: isCut, oldest });
  }
  return counts;
}

/** What it leaves stale if some tasks of a DAG's runs get new results. Their ids are those of its newest graph, or earlier ones. */
export async function leftStaleBy(
  reader: Reader,
  dag: KnownDag,
  changed: readonly { target: Target; tasks: readonly string[] }[],
): Promise<LeftStale> {
  const history = historyOf(reader, lookupOf(reader, dag));
  const { graph } = dag;
  let count = 0;
  const some = changed
    .slice(0, RUNS_FOLLOWED)
    .filter(({ tasks }) => (count += tasks.length) - tasks.length < TASKS_FOLLOWED);
  const runs = await history.runs(
    dag,
    some.map(({ target }) => target.run),
  );
  const request = { id: '', origin: 'clear', at: reader.clock.now() } as const;
  const tasks = some.flatMap(({ target, tasks: ids }, at) => {
    const known = runs[at] ?? { dag, graph, run: blankRun(graph, target.run, target.interval, request) };
    return ids.flatMap((id) => indexNamed(graph, withoutItem(id)) ?? []).map((task) => ({ known, task }));
  });
  const { stale, isCut } = await findWouldBeStale(history, tasks, RUNS_FOLLOWED);
  const all = runsOfStale(stale);
  return leftStaleOf(dag.state.id, all, isCut || (some.length < changed.length && all.length > 0));
}

/** Oldest first. */
export function runsOfStale(stale: readonly Stale[]): LeftStale['runs'] {
  const byRun = new Map<KnownRun, string[]>();
  for (const { known, task, isHidden } of stale) {
    const { id } = taskAt(known.graph, task);
    if (!isHidden) addTo(byRun, known, id);
  }
  return [...byRun]
    .sort(([a], [b]) => spanOfRun(a.run).end - spanOfRun(b.run).end)
    .map(([{ run, graph }, tasks]) => ({
      dag: run.dag,
      run: run.id,
      name: runName(run, graph.spec),
      date: run.date,
      tasks,
    }));
}

export function leftStaleOf(own: string, runs: LeftStale['runs'], more: boolean): LeftStale {
  const names = runs.flatMap(({ dag, tasks }) =>
    tasks.map((task) => (dag === own ? task : `${dag}/${task}`)),
  );
  const { items, next } = pageWithin(runs, ({ run }) => run);
  return {
    tasks: idsWithin(new Set(names)),
    taskInstances: names.length,
    runs: items,
    more: more || next !== undefined || undefined,
  };
}
