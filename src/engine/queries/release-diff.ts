/** How one release differs from another. */
import { isDeepStrictEqual } from 'node:util';
import pMap from 'p-map';
import { allTasks, taskAt, type Graph } from '../../core/graph/graph.ts';
import { idIn, matchOf } from '../../core/graph/renames.ts';
import type { Release, ReleasedDag } from '../../core/releases/release.ts';
import type { DagChange, ReleaseDiff } from '../../replies/releases.ts';
import type { Reader } from '../context/engine.ts';
import type { BlobReader } from '../ports/blobs.ts';
import { loadRelease } from '../records/releases.ts';
import { loadGraph } from '../records/specs.ts';
import { scheduleText } from './dag-view.ts';
import { findCurrent, findRelease } from './releases.ts';

const READ_AT_ONCE = { concurrency: 32 };
const TASKS_LISTED = 20;

interface Side {
  dags: readonly ReleasedDag[];
  graphs: ReadonlyMap<string, Graph>;
}

export async function compareReleases(
  reader: Reader,
  typed: { from: string; to?: string },
): Promise<ReleaseDiff> {
  const { blobs } = reader;
  const from = await findRelease(reader, typed.from);
  const to = await (typed.to === undefined
    ? findCurrent(reader, from.project)
    : findRelease(reader, typed.to));
  const [older, newer] = [await loadRelease(blobs, from.release), await loadRelease(blobs, to.release)];
  const sideOf = async ({ dags }: Release): Promise<Side> => ({ dags, graphs: await graphsOf(blobs, dags) });
  return {
    from,
    to,
    dags: dagChanges(await sideOf(older), await sideOf(newer), scheduleChange),
    layers: differingKeys(hashesByKind(older), hashesByKind(newer)),
    settings: differingKeys(older.settings ?? {}, newer.settings ?? {}),
  };
}

/** The bundles are told of by DAG. */
function hashesByKind({ layers }: Release): Record<string, string[]> {
  const hashes: Record<string, string[]> = {};
  for (const { kind, hash } of layers) if (kind !== 'bundles') (hashes[kind] ??= []).push(hash);
  return hashes;
}

function differingKeys(one: object, other: object): string[] {
  const [a, b] = [new Map(Object.entries(one)), new Map(Object.entries(other))];
  return [...new Set([...a.keys(), ...b.keys()])].filter((key) => !isDeepStrictEqual(a.get(key), b.get(key)));
}

function scheduleChange(older: Graph | undefined, newer: Graph): DagChange['schedule'] {
  const outlookOf = ({ spec }: Graph): NonNullable<DagChange['schedule']>['to'] => ({
    schedule: scheduleText(spec),
    timezone: spec.timezone,
    next: [],
  });
  const [from, to] = [older && outlookOf(older), outlookOf(newer)];
  return !from || isDeepStrictEqual(from, to) ? undefined : { from, to };
}

export async function graphsOf(
  blobs: BlobReader,
  dags: readonly { id: string; spec: string }[],
): Promise<Map<string, Graph>> {
  return new Map(
    await pMap(dags, async ({ id, spec }) => [id, await loadGraph(blobs, spec)] as const, READ_AT_ONCE),
  );
}

export function dagChanges(
  older: Side,
  newer: Side,
  scheduleOf: (from: Graph | undefined, to: Graph) => DagChange['schedule'],
): DagChange[] {
  const bundles = new Map(older.dags.map(({ id, bundle }) => [id, bundle]));
  const changed = newer.dags.flatMap(({ id: dag, bundle }): DagChange[] => {
    const [from, to] = [older.graphs.get(dag), newer.graphs.get(dag)];
    if (!to || (from?.hash === to.hash && bundles.get(dag) === bundle)) return [];
    return [
      { dag, change: from ? 'changed' : 'added', ...taskChanges(from, to), schedule: scheduleOf(from, to) },
    ];
  });
  const removed = [...older.graphs.keys()].filter((dag) => !newer.graphs.has(dag));
  return [...changed, ...removed.map((dag) => ({ dag, change: 'removed' as const }))];
}

function taskChanges(from: Graph | undefined, to: Graph): Pick<DagChange, 'added' | 'removed' | 'renamed'> {
  const some = (ids: string[]): DagChange['added'] =>
    ids.length > 0 ? { count: ids.length, tasks: ids.slice(0, TASKS_LISTED) } : undefined;
  const idsIn = (graph: Graph, matches: (task: number) => boolean): string[] =>
    allTasks(graph)
      .filter(matches)
      .map((task) => taskAt(graph, task).id);
  if (!from) return { added: some(idsIn(to, () => true)) };
  const renamed = from.spec.tasks.flatMap(({ id }) =>
    idIn(to, id, from) === id ? [] : `${id} → ${idIn(to, id, from)}`,
  );
  return {
    added: some(idsIn(to, (task) => matchOf(to, from)[task] === undefined)),
    removed: some(idsIn(from, (task) => matchOf(from, to)[task] === undefined)),
    renamed: some(renamed),
  };
}
