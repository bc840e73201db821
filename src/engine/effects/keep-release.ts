import pMap from 'p-map';
import type { Engine } from '../context/engine.ts';
import { update } from '../context/write.ts';
import { sleep } from '../ports/clock.ts';
import {
  allReleases,
  isBeingDeleted,
  layerKey,
  manifestKey,
  releaseRecords,
  type NewRelease,
  type ReleaseRecord,
} from '../records/releases.ts';
import { encode, hashOf } from '../store/format.ts';

const SAVED_AT_ONCE = 16;
const LOOK_AGAIN_AFTER = 250;

/**
 * Puts off a release's expiry, and resolves to false if it is being deleted. One that a sweep has left half deleted
 * counts as new. This comes before any look at its layers: retention marks what it deletes, and only then reads
 * which layers the other releases need. So either it sees this record, or `isDeletingLayers` sees its mark.
 */
export async function holdRelease(
  engine: Engine,
  id: string,
  facts: Pick<ReleaseRecord, 'project' | 'provenance'>,
): Promise<boolean> {
  const neededAt = engine.clock.now();
  const stored = await update(engine, releaseRecords, id, (known) =>
    known && isBeingDeleted(known, neededAt)
      ? undefined
      : { ...(known?.expired ? {} : known), ...facts, neededAt },
  );
  return !stored?.value.expired;
}

/** Whether retention is deleting layers, so that one which is there now may soon be gone. */
export async function isDeletingLayers({ table, clock }: Engine): Promise<boolean> {
  const now = clock.now();
  return (await allReleases(table)).some(([, { value }]) => isBeingDeleted(value, now));
}

/** For a request that wants an earlier release. Resolves to false if retention has deleted it. */
export async function reviveRelease(engine: Engine, id: string): Promise<boolean> {
  const neededAt = engine.clock.now();
  const stored = await update(engine, releaseRecords, id, (known) =>
    known && !known.expired ? { ...known, neededAt } : undefined,
  );
  return stored !== undefined && !stored.value.expired;
}

/** Whether the store still has all of a release, undamaged. */
export async function isStored({ blobs }: Engine, { id, release }: NewRelease): Promise<boolean> {
  const isSound = async (key: string, hash: string): Promise<boolean> =>
    hashOf((await blobs.get(key)) ?? '').startsWith(hash);
  const parts = [
    [manifestKey(id), id] as const,
    ...release.layers.map(({ hash }) => [layerKey(hash), hash] as const),
  ];
  return (await pMap(parts, ([key, hash]) => isSound(key, hash), { concurrency: SAVED_AT_ONCE })).every(
    Boolean,
  );
}

/** Stores a release that is made where the engine runs: on one machine, or in a simulation. */
export async function saveRelease(engine: Engine, { id, release, read, commit }: NewRelease): Promise<void> {
  const { blobs, clock, actor } = engine;
  const provenance = { at: clock.now(), who: actor, commit: await commit?.() };
  async function isSafeFromRetention(): Promise<boolean> {
    if (!(await holdRelease(engine, id, { project: release.project, provenance }))) return false;
    // The manifest tells retention which layers to keep.
    await blobs.put(manifestKey(id), encode(release));
    return release.layers.length === 0 || !(await isDeletingLayers(engine));
  }
  while (!(await isSafeFromRetention())) await sleep(clock, LOOK_AGAIN_AFTER);
  await pMap(
    release.layers,
    async (layer) => {
      const [key, text] = [layerKey(layer.hash), await read?.(layer)];
      if (text !== undefined && (await blobs.get(key)) !== text) await blobs.put(key, text);
    },
    { concurrency: SAVED_AT_ONCE },
  );
}
