import pMap from 'p-map';
import { DamageError, damageOf } from '../../core/base/errors.ts';
import type { Graph } from '../../core/graph/graph.ts';
import type { Engine } from '../context/engine.ts';
import { allDags } from '../records/dags.ts';
import { linkRecords, linksIn } from '../records/links.ts';
import { loadGraph } from '../records/specs.ts';

const WRITTEN_AT_ONCE = 16;

/** Comes before a graph is deployed. */
export async function addLinks({ table }: Engine, { spec }: Graph): Promise<void> {
  const links = linksIn(spec);
  const known = await linkRecords.readMany(table, links);
  const missing = links.filter((_, at) => !known[at]);
  await pMap(missing, (link) => linkRecords.add(table, link, link), { concurrency: WRITTEN_AT_ONCE });
}

/** The DAGs that were deployed before links were kept have none, and one of them may wait for the DAG that is about to change. */
export async function addOldLinks(engine: Engine): Promise<void> {
  for (const { spec } of await allDags(engine.table)) {
    const graph = await loadGraph(engine.blobs, spec).catch(damageOf);
    if (!(graph instanceof DamageError)) await addLinks(engine, graph);
  }
}
