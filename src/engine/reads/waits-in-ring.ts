/** DAGs can be made from each other, one of them from the other's past. A run may then wait for an earlier one of its own DAG by way of the others. */
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { tasksThatOnlyWait, type Run } from '../../core/run/run.ts';
import type { Lookup } from './lookup.ts';
import { sourcesOf } from './sources.ts';

/** Whether the run does nothing but wait, for a DAG that is itself made from the run's DAG. */
export async function waitsInRing(lookup: Lookup, run: Run, graph: Graph): Promise<boolean> {
  const toFollow = tasksThatOnlyWait(run, graph).map((task) => taskAt(graph, task));
  const seen = new Set<string>();
  for (const task of toFollow) {
    for (const { dag } of await sourcesOf(lookup, task)) {
      if (dag.state.id === run.dag) return true;
      if (seen.has(dag.state.id)) continue;
      seen.add(dag.state.id);
      toFollow.push(...dag.graph.withInputs.map((one) => taskAt(dag.graph, one)));
    }
  }
  return false;
}
