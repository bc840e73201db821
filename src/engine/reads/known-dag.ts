import { InputError, NotFoundError } from '../../core/base/errors.ts';
import { normalId } from '../../core/base/ids.ts';
import { limits } from '../../core/base/limits.ts';
import { suggest } from '../../core/base/words.ts';
import type { Graph } from '../../core/graph/graph.ts';
import type { DagCode } from '../../core/run/pins.ts';
import { currentCode, deployed, type DagState } from '../../core/schedule/dag-state.ts';
import type { Engine, Reader } from '../context/engine.ts';
import { allDags, dagRecords } from '../records/dags.ts';
import type { NewRelease } from '../records/releases.ts';
import { isSaved, loadGraph } from '../records/specs.ts';
import { pageOf, type Page, type Paging } from '../store/page.ts';

/** The DAG that a request or a query is about. */
export interface KnownDag {
  state: DagState;
  graph: Graph;
  /** The release of one that is fresh from its file. It is deployed only when a request for it proves good, so bad input changes nothing. */
  undeployed?: NewRelease;
}

export function unknownDag(id: string, known: readonly string[]): NotFoundError {
  return new NotFoundError(`There is no DAG "${id}". ${suggest(id, known)}`);
}

export async function findDag({ table, blobs }: Reader, id: string): Promise<KnownDag | undefined> {
  const stored =
    id && id.length <= 2 * limits.idCharacters ? await dagRecords.read(table, normalId(id)) : undefined;
  return stored && { state: stored.value, graph: await loadGraph(blobs, stored.value.spec) };
}

export async function readDag(reader: Reader, id: string): Promise<KnownDag> {
  const dag = await findDag(reader, id);
  if (dag) return dag;
  const ids = (await allDags(reader.table)).map((state) => state.id);
  throw unknownDag(id, ids);
}

export async function knownDags(
  { table, blobs }: Engine,
  { cursor, limit }: Paging,
): Promise<Page<KnownDag>> {
  const { items, next } = await pageOf(
    await allDags(table, { from: cursor, limit: limit + 1 }),
    limit,
    ({ id }) => id,
  );
  return {
    items: await Promise.all(
      items.map(async (state) => ({ state, graph: await loadGraph(blobs, state.spec) })),
    ),
    next,
  };
}

/** The DAG as it would be if this graph of a release were deployed now. */
export async function asIfDeployed(
  { table, blobs, clock }: Reader,
  graph: Graph,
  fresh: NewRelease,
): Promise<KnownDag> {
  const before = (await dagRecords.read(table, graph.spec.id))?.value;
  const isDeployed =
    before?.spec === graph.hash &&
    before.release === fresh.id &&
    !before.absent &&
    (await isSaved(blobs, graph));
  const state = deployed(before, { release: fresh.id, graph }, clock.now());
  return { state, graph, undeployed: isDeployed ? undefined : fresh };
}

/** What a request runs: the code that it has stored, or else the DAG's current code. */
export async function loadCode(
  { blobs }: Reader,
  dag: KnownDag,
  stored = currentCode(dag.state),
): Promise<DagCode | undefined> {
  if (!stored) return undefined;
  const { release, spec } = stored;
  if (spec === dag.graph.hash) return { release, graph: dag.graph };
  const current = currentCode(dag.state);
  const newer = current?.spec === dag.graph.hash ? { release: current.release, graph: dag.graph } : undefined;
  return { release, graph: await loadGraph(blobs, spec), newer };
}

export function requireDeployed({ state }: KnownDag): void {
  if (state.absent) throw new InputError(`${state.id} cannot run. ${state.absent}`);
}
