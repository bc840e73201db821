import { taskSetAt, type RefreshPlan } from '../../core/backfills/refresh-plan.ts';
import type { Graph } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import { withScopes } from '../../core/graph/scopes.ts';
import type { BlobReader } from '../ports/blobs.ts';
import { loadGraph } from '../records/specs.ts';

/** The tasks that a refresh plans for a run, in any of its DAG's graphs, with the setups and teardowns around them. */
export async function refreshedTasks(
  blobs: BlobReader,
  plan: RefreshPlan,
  position: number,
  graph: Graph,
): Promise<number[]> {
  const { ids, spec } = taskSetAt(plan, position);
  const namedIn = await loadGraph(blobs, spec);
  const tasks = ids.flatMap((id) => graph.indexOf.get(idIn(graph, id, namedIn)) ?? []);
  return [...withScopes(graph, tasks)];
}
