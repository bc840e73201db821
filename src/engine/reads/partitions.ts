/** A dataset's partitions: the runs in which its writers have succeeded. */
import type { Graph } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import { stateOf } from '../../core/run/phase.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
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
