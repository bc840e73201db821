/** Where a task's wait leads: to another DAG's run, or to an earlier interval of its own. */
import { countOf, withCommas } from '../../core/base/words.ts';
import { findTask, taskAt, type Graph } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import { awaitedDagOf } from '../../core/graph/spec.ts';
import { verdictOfPast } from '../../core/run/past.ts';
import { isUnfinished } from '../../core/run/phase.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import { runName } from '../../core/time/names.ts';
import { localTime } from '../../core/time/zone.ts';
import type { Reader } from '../context/engine.ts';
import { runsOf } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { awaitedRuns, describeAwaited, type AwaitedRun } from './awaited-runs.ts';
import type { KnownDag } from './known-dag.ts';
import { unmetReadOf } from './look-at-reads.ts';
import { lookupOf } from './lookup.ts';
import { readPast } from './read-past.ts';
import { selectTarget, type Target } from './select-runs.ts';
import { sourceOfWait } from './sources.ts';

export interface Link {
  dag: KnownDag;
  target: Target;
  task?: string;
  /** How much is missing there. */
  reason: string;
}

/** The oldest interval that a wait for another DAG, or a read, lacks, with the count and range of them all. */
export async function linkToOtherDag(
  reader: Reader,
  run: Run,
  graph: Graph,
  task: number,
): Promise<Link | undefined> {
  const lookup = lookupOf(reader);
  const awaited = phaseAt(run, task) === 'watching' ? awaitedDagOf(taskAt(graph, task)) : undefined;
  const source = awaited
    ? await sourceOfWait(lookup, awaited)
    : (await unmetReadOf(lookup, run, graph, task))?.source;
  if (!source) return undefined;
  let [all, missing] = [0, 0];
  let newest: AwaitedRun | undefined;
  let oldest: AwaitedRun | undefined;
  for await (const one of awaitedRuns(lookup, run, graph, source)) {
    all++;
    if (one.short === undefined) continue;
    missing++;
    newest ??= one;
    oldest = one;
  }
  if (!newest || !oldest) return undefined;
  const [first, last] = [oldest.target.interval, newest.target.interval];
  const range =
    first && last && `from ${localTime(first.zone, first.start)} to ${localTime(first.zone, last.end)}`;
  const count =
    range && all > 1 ? ` It lacks ${withCommas(missing)} of ${countOf(all, 'interval')}, ${range}.` : '';
  return {
    dag: source.dag,
    target: oldest.target,
    task: source.task,
    reason: describeAwaited(source, oldest) + count,
  };
}

/** For a task that `dependsOnPast` holds back: the interval in which the chain of waits began. */
export async function linkToPast(
  reader: Reader,
  dag: KnownDag,
  run: Run,
  graph: Graph,
  task: number,
): Promise<Link | undefined> {
  const { id } = taskAt(graph, task);
  const blocker = (
    await readPast(reader, run, graph, (one) => (one === task ? phaseAt(run, task) : 'none'))
  ).get(task);
  if (!blocker || blocker.replacedBy) return undefined;
  let first = blocker.earlier?.run;
  if (!first)
    return {
      dag,
      target: selectTarget(dag, { id: blocker.id }) ?? { run: blocker.id },
      task: id,
      reason: '',
    };
  let [count, end] = [0, first.interval?.end];
  const lastName = runName(first, graph.spec);
  for await (const earlier of runsOf(reader.table, run.dag, { to: first.id, newestFirst: true })) {
    const own = await loadGraph(reader.blobs, earlier.spec);
    const verdict = verdictOfPast(earlier, own, idIn(own, id, graph), false);
    if (earlier.interval?.end !== end || verdict === 'passes') break;
    end = earlier.interval?.start;
    if (verdict === 'skipped') continue;
    [first, count] = [earlier, count + 1];
    if (!isUnfinished(phaseAt(earlier, findTask(own, idIn(own, id, graph))))) break;
  }
  const reason =
    count > 1
      ? `${id} has not succeeded in ${countOf(count, 'interval')} in a row, from ${runName(first, graph.spec)} to ${lastName}.`
      : '';
  return { dag, target: { run: first.id, interval: first.interval }, task: id, reason };
}
