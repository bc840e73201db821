/** From what a person typed to the stale results that it names. */
import { DamageError, damageOf, InputError } from '../../core/base/errors.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import type { Run } from '../../core/run/run.ts';
import { DAY } from '../../core/time/duration.ts';
import { parseMoment, spanOf } from '../../core/time/moment.ts';
import { intervalAt } from '../../core/time/timeline.ts';
import { spanOfRun } from '../../core/waits/awaited.ts';
import { timeOfRun } from '../../core/waits/coverage.ts';
import type { Reader } from '../context/engine.ts';
import { readDag } from '../reads/known-dag.ts';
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
  const { end } = spanOfRun(run);
  const { stale } = await findStale(history, { scope: await scopeOf(history, dag, end, end) });
  const own = stale.filter(
    ({ known, isHidden }) => !isHidden && known.run.dag === run.dag && known.run.id === run.id,
  );
  return new Map(own.map((one) => [idIn(graph, taskAt(one.known.graph, one.task).id, one.known.graph), one]));
}

export function describeBecause({ because, isIndirect }: Pick<Stale, 'because' | 'isIndirect'>): string {
  if ('dataset' in because) return `${because.dataset} was touched for ${because.date}`;
  const { dag, name, task } = because;
  return `${task === undefined ? dag : `${task} in ${dag}`} (${name}) ${isIndirect ? 'is stale' : 'has changed'}`;
}
