/** The releases that one runner has on its disk. Each layer is unpacked once, and a release's folder is made of links to its layers. */
import { linkSync, lstatSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import pLimit from 'p-limit';
import { DamageError } from '../../core/base/errors.ts';
import type { Layer, Release } from '../../core/releases/release.ts';
import type { BlobReader } from '../../engine/ports/blobs.ts';
import { layerKey, loadRelease } from '../../engine/records/releases.ts';
import { isBelowTop } from './safe-paths.ts';
import { unpackLayer } from './unpack-layer.ts';

const FETCHED_AT_ONCE = 16;
/** Each has a folder of links, and for a while its own processes. */
const RELEASES_KEPT = 8;

export interface CacheOptions {
  /** It is emptied first, as an earlier process may have left it full. */
  folder: string;
  /** Releases that no try uses are deleted, the least recently used first, to keep their layers within this. */
  bytes: number;
  blobs: BlobReader;
  /** Gives nothing if there is no such object. */
  open: (key: string) => Promise<Readable | undefined>;
  /** Comes before a release's folder is deleted. */
  onEvict?: (root: string) => Promise<void>;
}

export interface ReleaseInUse {
  root: string;
  release: Release;
  /** Until this is called, the release stays on disk. */
  leave: () => void;
}

export interface ReleaseCache {
  /** Where the first release will be, so that a process can start there before that is known. */
  firstRoot: string;
  /** Resolves once the layers that are `wanted` are in place. */
  use(id: string, wanted?: (layer: Layer) => boolean): Promise<ReleaseInUse>;
}

interface Installed {
  root: string;
  users: number;
  /** By the hash of each layer that is linked into it, or is about to be. */
  links: Map<string, Promise<void>>;
}

interface Unpacked {
  folder: string;
  bytes: number;
  paths: Promise<string[]>;
}

export function openReleaseCache({ folder, bytes, blobs, open, onEvict }: CacheOptions): ReleaseCache {
  /** The least recently used first. */
  const releases = new Map<string, Installed>();
  const layers = new Map<string, Unpacked>();
  const fetching = pLimit(FETCHED_AT_ONCE);
  let deleting: Promise<unknown> = Promise.resolve();
  let folders = 0;

  /** No name is used twice, so what is being deleted is never in the way. */
  function newFolder(): string {
    const path = join(folder, String(folders++));
    mkdirSync(path, { recursive: true });
    return path;
  }
  const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });
  rmSync(folder, { recursive: true, force: true });
  const firstRoot = newFolder();
  const spareRoots = [firstRoot];

  async function fetchInto(into: string, layer: Layer): Promise<string[]> {
    await deleting;
    try {
      const archive = await open(layerKey(layer.hash));
      if (!archive)
        throw new DamageError(
          `Its layer ${layerKey(layer.hash)} is missing. Push again, or clear the task to run the current release.`,
        );
      return await unpackLayer(archive, layer, into);
    } catch (error) {
      layers.delete(layer.hash);
      await remove(into);
      throw error;
    }
  }

  function unpacked(layer: Layer): Unpacked {
    const known = layers.get(layer.hash);
    if (known) return known;
    const into = newFolder();
    const fresh = { folder: into, bytes: layer.bytes, paths: fetching(() => fetchInto(into, layer)) };
    layers.set(layer.hash, fresh);
    return fresh;
  }

  async function link({ root, links }: Installed, layer: Layer): Promise<void> {
    const from = unpacked(layer);
    try {
      linkLayer(from.folder, await from.paths, layer, root);
    } catch (error) {
      links.delete(layer.hash);
      throw error;
    }
  }

  function makeRoom(): void {
    const isFull = (): boolean =>
      releases.size > RELEASES_KEPT || [...layers.values()].reduce((sum, one) => sum + one.bytes, 0) > bytes;
    for (const [id, { root, users }] of releases) {
      if (!isFull()) return;
      if (users > 0) continue;
      releases.delete(id);
      const spent = [...layers].filter(
        ([hash]) => ![...releases.values()].some(({ links }) => links.has(hash)),
      );
      for (const [hash] of spent) layers.delete(hash);
      const paths = [root, ...spent.map(([, one]) => one.folder)];
      deleting = deleting.then(() => onEvict?.(root)).then(() => Promise.allSettled(paths.map(remove)));
    }
  }

  return {
    firstRoot,
    async use(id, wanted = () => true) {
      const release = await loadRelease(blobs, id);
      const installed: Installed = releases.get(id) ?? {
        root: spareRoots.pop() ?? newFolder(),
        users: 0,
        links: new Map(),
      };
      releases.delete(id);
      releases.set(id, installed);
      installed.users++;
      const { root, links } = installed;
      const needed = release.layers.filter(wanted);
      const missing = needed.filter(({ hash }) => !links.has(hash));
      for (const layer of missing) links.set(layer.hash, link(installed, layer));
      if (missing.length > 0) makeRoom();
      const leave = (): void => {
        installed.users--;
      };
      const ends = await Promise.allSettled(needed.flatMap(({ hash }) => links.get(hash) ?? []));
      const failure = ends.find((end) => end.status === 'rejected');
      if (!failure) return { root, release, leave };
      leave();
      throw failure.reason;
    },
  };
}

function linkLayer(from: string, paths: readonly string[], { folder }: Layer, root: string): void {
  if (folder !== undefined && !isBelowTop(folder))
    throw new DamageError(`"${folder}" is no folder of a release.`);
  const linked = folder === undefined ? paths : [folder];
  for (const parent of new Set(linked.map(dirname))) mkdirSync(join(root, parent), { recursive: true });
  for (const path of linked) {
    const to = join(root, path);
    // An earlier attempt, or a task, may have left something there.
    if (lstatSync(to, { throwIfNoEntry: false })) rmSync(to, { recursive: true, force: true });
    (folder === undefined ? linkSync : symlinkSync)(join(from, path), to);
  }
}
