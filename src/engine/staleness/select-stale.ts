/** From what a person typed to the stale results that it names. */
import { addTo } from '../../core/base/add-to.ts';
import { DamageError, damageOf, InputError } from '../../core/base/errors.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { idIn, matchOf } from '../../core/graph/renames.ts';
import type { Run } from '../../core/run/run.ts';
import { DAY } from '../../core/time/duration.ts';
import { parseMoment, spanOf } from '../../core/time/moment.ts';
import { intervalAt } from '../../core/time/timeline.ts';
import { spanOfRun } from '../../core/waits/awaited.ts';
import { timeOfRun } from '../../core/waits/coverage.ts';
import type { Reader } from '../context/engine.ts';
import { readDag, type KnownDag } from '../reads/known-dag.ts';
import { lookupOf } from '../reads/lookup.ts';
import { allChanges } from '../records/changes.ts';
import { findStale, type FoundStale, type Stale } from './find-stale.ts';
import { historyOf, type History } from './history.ts';
import { scopeOf } from './scope.ts';

export interface StaleSelection {
  /** Default: every DAG. */
  dag?: string;
  /** Only runs that are dated from one to the other, both included. Either may be left out. */
  from?: string | Date;
  to?: string | Date;
}

export interface SelectedStale extends FoundStale {
  /** Whether a result is among those that were asked for. The others lie upstream of them, or beside them. */
  isAsked: (stale: Stale) => boolean;
}

export async function selectStale(
  history: History,
  selection: StaleSelection,
  mostRuns?: number,
): Promise<SelectedStale> {
  const [from, to] = [selection.from, selection.to].map((typed) =>
    typed === undefined ? typed : parseMoment(typed),
  );
  const [first, last] = [
    from ? spanOf(from, 'UTC').first : -Infinity,
    to ? spanOf(to, 'UTC').last : Infinity,
  ];
  if (from && to && first > last && (from.offset === undefined) === (to.offset === undefined))
    throw new InputError(`The range is reversed: ${from.text} is after ${to.text}.`);
  const dag = selection.dag === undefined ? undefined : await readDag(history.reader, selection.dag);
  // A date is within a day of its time in UTC, in any zone.
  const lastEnd =
    dag?.graph.spec.schedule && to ? intervalAt(dag.state.timeline, last + DAY).end : last + DAY;
  const scope = dag && (await scopeOf(history, dag, first - DAY, lastEnd));
  function isAsked({ known: { run, graph, dag: own } }: Stale): boolean {
    const time = timeOfRun(run, graph.spec);
    const at = time[time.datedBy];
    if ((from && at < spanOf(from, time.zone).first) || (to && at > spanOf(to, time.zone).last)) return false;
    return dag ? run.dag === dag.state.id : !own.state.absent;
  }
  return { ...(await findStale(history, { scope, mostRuns })), isAsked };
}

/** The stale results of one run, by their tasks' ids in the run's own graph. */
export async function staleInRun(reader: Reader, run: Run, graph: Graph): Promise<Map<string, Stale>> {
  const history = historyOf(reader);
  const dag = (await allChanges(reader.table, 1)).length > 0 && (await history.dag(run.dag).catch(damageOf));
  if (!dag || dag instanceof DamageError) return new Map();
  const stale = await staleAround(history, dag, [run]);
  const own = stale.filter(
    ({ known, isHidden }) => !isHidden && known.run.dag === run.dag && known.run.id === run.id,
  );
  return new Map(own.map((one) => [idIn(graph, taskAt(one.known.graph, one.task).id, one.known.graph), one]));
}

/** The stale results of some runs of a DAG, among those that lie upstream of them or between them. */
async function staleAround(history: History, dag: KnownDag, runs: readonly Run[]): Promise<Stale[]> {
  const ends = runs.map((run) => spanOfRun(run).end);
  const scope = await scopeOf(history, dag, Math.min(...ends), Math.max(...ends));
  return (await findStale(history, { scope })).stale;
}

/** For one of some runs, the change at the root of each stale result, in words, by the task's index in a graph. */
export async function staleCauses(
  reader: Reader,
  dag: KnownDag,
  runs: readonly Run[],
): Promise<(run: Run, graph: Graph) => Map<number, string>> {
  const byRun = new Map<string, [task: number, cause: string][]>();
  if (runs.length > 0 && (await allChanges(reader.table, 1)).length > 0) {
    const causes = new Map<Stale | undefined, string>();
    // An indirect one is listed after the first of its needs, by way of which it was found.
    for (const one of await staleAround(historyOf(reader, lookupOf(reader, dag)), dag, runs)) {
      const [need] = one.isIndirect ? one.needs : [];
      const cause = causes.get(need) ?? describeBecause(one);
      causes.set(one, cause);
      const { run } = one.known;
      if (one.isHidden || run.dag !== dag.state.id) continue;
      addTo(byRun, run.id, [one.task, cause]);
    }
  }
  return ({ id }, graph) =>
    new Map(
      byRun.get(id)?.flatMap(([task, cause]) => {
        const index = matchOf(dag.graph, graph)[task];
        return index === undefined ? [] : [[index, cause] as const];
      }),
    );
}

export function describeBecause({ because, isIndirect }: Pick<Stale, 'because' | 'isIndirect'>): string {
  if ('dataset' in because) return `${because.dataset} was touched for ${because.date}`;
  const { dag, name, task } = because;
  return `${task === undefined ? dag : `${task} in ${dag}`} (${name}) ${isIndirect ? 'is stale' : 'has changed'}`;
}
