/** A mapped task's items, as they stand once their slices have caught up with the run. It changes nothing. */
import { NotFoundError } from '../../core/base/errors.ts';
import { itemAt } from '../../core/base/item-at.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { itemTaskId, sliceHash } from '../../core/graph/slice-graph.ts';
import { blankSlice, followOwner, type Owner } from '../../core/items/follow.ts';
import { itemMistake } from '../../core/items/names.ts';
import { itemPhases } from '../../core/items/result.ts';
import { closeDraft, openDraft, type Draft } from '../../core/run/draft.ts';
import { mappingOf, placeOfItem, sliceCount, sliceRef } from '../../core/run/mapping.ts';
import { isUnfinished, type Phase } from '../../core/run/phase.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import type { RunReader } from '../context/engine.ts';
import { runRecords } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';

/** The run as its slices see it, unless it no longer has that mapped task. */
export async function ownerIn({ blobs }: RunReader, draft: Draft, map: string): Promise<Owner | undefined> {
  const mapping = mappingOf(draft.run, map);
  const list = mapping?.list;
  if (!list || !draft.graph.mapped.has(map)) return undefined;
  const graph = await loadGraph(blobs, sliceHash(draft.graph, { map, size: list.sliceSize }));
  return { draft, map, mapping, list, graph };
}

/** Some of the slices of a map, or else all. */
export async function readSlices(
  reader: RunReader,
  owner: Owner,
  some?: readonly number[],
): Promise<Draft[]> {
  const { draft, mapping } = owner;
  const indexes = some ?? [...Array(sliceCount(mapping)).keys()];
  const refs = indexes.map((index) => sliceRef(draft.run, mapping, index));
  const slices: Draft[] = [];
  for (const [at, stored] of (await runRecords.readMany(reader.table, refs)).entries()) {
    const run = stored?.value ?? blankSlice(owner, itemAt(indexes, at));
    const slice = openDraft(run, await loadGraph(reader.blobs, run.spec), draft.now, 0);
    const isCurrent =
      stored &&
      run.spec === owner.graph.hash &&
      (!mapping.walk || run.slice?.report.walk === mapping.walk.version);
    slices.push(isCurrent ? slice : followOwner(slice, owner));
  }
  return slices;
}

/** Gives the phases of a mapped task's items, or undefined for a task that has none. It reads each map's slices once. */
export function itemReader(
  reader: RunReader,
  run: Run,
  graph: Graph,
): (task: number) => Promise<Phase[] | undefined> {
  const read = new Map<string, Draft[] | undefined>();
  return async (task) => {
    const { id, map } = taskAt(graph, task);
    if (map === undefined) return undefined;
    if (!read.has(map)) {
      const owner = await ownerIn(reader, openDraft(run, graph, reader.clock.now(), 0), map);
      read.set(map, owner && (await readSlices(reader, owner)));
    }
    const waits = isUnfinished(phaseAt(run, task));
    return read
      .get(map)
      ?.flatMap((slice) => itemPhases(slice, id))
      .map((phase) =>
        phase === 'none' && waits ? 'pending' : phase === 'none' ? phaseAt(run, task) : phase,
      );
  };
}

/** An item, as a task of the slice that holds it. */
export interface FoundItem {
  run: Run;
  graph: Graph;
  id: string;
}

/** It reads each of their slices once. */
export async function findItems(
  reader: RunReader,
  run: Run,
  graph: Graph,
  task: number,
  items: readonly number[],
): Promise<FoundItem[]> {
  const { id, map = '' } = taskAt(graph, task);
  const mistake = items.map((item) => itemMistake(run, taskAt(graph, task), item)).find(Boolean);
  const owner = await ownerIn(reader, openDraft(run, graph, reader.clock.now(), 0), map);
  if (!owner || mistake) throw mistake ?? new NotFoundError(`${id} has no items.`);
  const places = items.map((item) => placeOfItem(owner.list, item));
  const indexes = [...new Set(places.map(({ slice }) => slice))];
  const slices = (await readSlices(reader, owner, indexes)).map((slice) => ({
    run: closeDraft(slice),
    graph: slice.graph,
  }));
  return places.map(({ slice, at }) => ({
    ...itemAt(slices, indexes.indexOf(slice)),
    id: itemTaskId(id, at),
  }));
}

export async function findItem(
  reader: RunReader,
  run: Run,
  graph: Graph,
  task: number,
  item: number,
): Promise<FoundItem> {
  return itemAt(await findItems(reader, run, graph, task, [item]), 0);
}
