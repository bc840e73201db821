/** A dataset's partitions: the runs in which its writers have succeeded. */
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import type { VersionRanges } from '../../core/run/basis.ts';
import { stateOf } from '../../core/run/phase.ts';
import { phaseAt, refOf, type Run } from '../../core/run/run.ts';
import { storedIdOf } from '../../core/run/stored-ids.ts';
import { versionOf } from '../../core/run/versions.ts';
import type { Update } from '../../core/schedule/updates.ts';
import { keyAt } from '../../core/time/timeline.ts';
import { spanOfRun } from '../../core/waits/awaited.ts';
import { eachDate, type Dates } from '../../core/waits/coverage.ts';
import type { Reader } from '../context/engine.ts';
import { runsOf } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import type { DatasetWriter } from './lookup.ts';

/** Newest first, among the latest `runs` of the writer's DAG. */
export async function* writtenRuns(
  { table, blobs }: Reader,
  { dag, task }: DatasetWriter,
  runs = Infinity,
): AsyncGenerator<{ run: Run; graph: Graph; task: number }> {
  let seen = 0;
  for await (const run of runsOf(table, dag.state.id, { newestFirst: true, page: 2 })) {
    const graph = await loadGraph(blobs, run.spec);
    const index = graph.indexOf.get(idIn(graph, task, dag.graph));
    if (index !== undefined && stateOf(phaseAt(run, index)) === 'success') yield { run, graph, task: index };
    if (++seen >= runs) return;
  }
}

/** The update that a writer's latest result is. A skip is none. */
export function updateOf(dataset: string, run: Run, graph: Graph, task: number): Update | undefined {
  const phase = phaseAt(run, task);
  const version = versionOf(run, task, phase);
  if (version === 0 || (run.revisions ? run.revisions.skipped[task] : stateOf(phase) === 'skipped'))
    return undefined;
  const { dag, id, date, interval, generation = 0 } = run;
  return {
    dataset,
    date,
    interval: interval && { start: interval.start, end: interval.end },
    partition: [
      keyAt(spanOfRun(run).end),
      dag,
      id,
      storedIdOf({ ...refOf(run), task: taskAt(graph, task).id }),
    ].join('/'),
    version: generation + version,
    by: { dag, run: id, task: taskAt(graph, task).id },
  };
}

/** The latest updates of an external dataset's dates, oldest first. */
export function touchedUpdates(dataset: string, touches: VersionRanges, within?: Dates): Update[] {
  return touches.flatMap(([first, last, version]) => {
    const dates = {
      first: within && within.first > first ? within.first : first,
      last: within && within.last < last ? within.last : last,
    };
    return [...eachDate(dates)].map((date) => ({ dataset, date, partition: date, version }));
  });
}
