/** The other DAGs that a wait or a read leads to, and the runs there that it needs. */
import { hasBackfillEnded } from '../../core/backfills/backfill.ts';
import type { Graph } from '../../core/graph/graph.ts';
import {
  dagsBehind,
  awaitedReads,
  type AwaitedDag,
  type Coverage,
  type Read,
  type TaskSpec,
} from '../../core/graph/spec.ts';
import type { Run } from '../../core/run/run.ts';
import type { DagState } from '../../core/schedule/dag-state.ts';
import { ONCE_RUN } from '../../core/schedule/once.ts';
import { firstExpired } from '../../core/schedule/retention.ts';
import { firstScheduled } from '../../core/schedule/schedule.ts';
import type { Interval } from '../../core/time/timeline.ts';
import { coveredIntervals, timeOfRun, type RunTime } from '../../core/waits/coverage.ts';
import type { Reader } from '../context/engine.ts';
import { backfillRecords } from '../records/backfills.ts';
import { firstRunOf } from '../records/runs.ts';
import type { KnownDag } from './known-dag.ts';
import type { Lookup } from './lookup.ts';
import { targetAt, type Target } from './select-runs.ts';

export interface Source extends Coverage {
  dag: KnownDag;
  /** With none, it is the whole run. */
  task?: string;
  /** Set for a read. */
  dataset?: string;
}

function canBeAwaited({ state, graph }: KnownDag): boolean {
  return state.timeline.length > 0 || graph.spec.once !== undefined;
}

export async function sourcesOfRead(lookup: Lookup, read: Read): Promise<Source[]> {
  const writers = await lookup.writers(read.dataset);
  return writers.filter(({ dag }) => canBeAwaited(dag)).map((writer) => ({ ...read, ...writer }));
}

export async function sourceOfWait(lookup: Lookup, awaited: AwaitedDag): Promise<Source | undefined> {
  const dag = await lookup.dag(awaited.dag);
  return dag && canBeAwaited(dag) ? { ...awaited, dag } : undefined;
}

/** Only the waits and reads that are `wanted` are looked up. */
export async function sourcesOf(
  lookup: Lookup,
  task: TaskSpec,
  wanted: (input: AwaitedDag | Read) => boolean = () => true,
): Promise<Source[]> {
  const sources: Source[] = [];
  for (const awaited of dagsBehind(task).filter(wanted))
    sources.push(...[(await sourceOfWait(lookup, awaited)) ?? []].flat());
  for (const read of awaitedReads(task).filter(wanted)) sources.push(...(await sourcesOfRead(lookup, read)));
  return sources;
}

/** The runs that a run covers, newest first, whether or not they exist. */
export function* coveredTargets(own: RunTime, source: Source): Generator<Target> {
  const { state, graph } = source.dag;
  const { once, datedBy } = graph.spec;
  if (once) yield { run: ONCE_RUN };
  else
    for (const one of coveredIntervals(own, source, { timeline: state.timeline, datedBy }))
      yield targetAt(one);
}

/** Those that are waited for. A read, a window or an offset leaves out the intervals that the other DAG will never run. */
export async function* awaitedTargets(
  lookup: Lookup,
  run: Run,
  graph: Graph,
  source: Source,
): AsyncGenerator<Target> {
  const targets = coveredTargets(timeOfRun(run, graph.spec), source);
  if (source.dag.graph.spec.once || (source.dataset ?? source.window ?? source.offset) === undefined) {
    yield* targets;
    return;
  }
  const { state, graph: theirs } = source.dag;
  const { schedule, datedBy } = theirs.spec;
  // A dataset may have passed from one writer to another.
  const others = source.dataset === undefined ? [] : await lookup.writers(source.dataset);
  const retired = others.some(({ dag }) => !dag.state.absent) ? state.absentSince : undefined;
  const isOver = (interval: Interval): boolean =>
    interval.end > (state.horizon ?? -Infinity) &&
    (interval[datedBy] > (schedule?.end ?? Infinity) || interval.end > (retired ?? Infinity));
  // Whatever started this run on its schedule is about to see the other DAG's too.
  const firstSeen =
    state.firstSeen ?? (run.request.origin === 'schedule' ? lookup.reader.clock.now() : undefined);
  const scheduled = firstScheduled({ ...state, firstSeen }, theirs.spec);
  let first: number | undefined;
  for (const target of targets) {
    const { interval } = target;
    if (interval && interval.start < (scheduled ?? Infinity)) {
      first ??= await firstStart(lookup.reader, state, scheduled);
      if (interval.start < first) return;
    }
    if (!interval || !isOver(interval)) yield target;
  }
}

/** The start of the earliest interval that the DAG's schedule, a backfill or a person has asked for. If there is none yet, any may be. */
async function firstStart(
  { table }: Reader,
  state: DagState,
  scheduled: number | undefined,
): Promise<number> {
  const backfills = await backfillRecords.readMany(table, state.backfills?.map(({ id }) => id) ?? []);
  const asked = backfills.flatMap((one) =>
    one && !one.value.refresh && !hasBackfillEnded(one.value) ? one.value.first : [],
  );
  const earliest = (await firstRunOf(table, state.id, {}))?.interval?.start;
  const first = Math.min(scheduled ?? Infinity, earliest ?? Infinity, firstExpired(state), ...asked);
  return first === Infinity ? -Infinity : first;
}
