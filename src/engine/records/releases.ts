/** A release's manifest and layers are blobs. Its record says who made it, and when it was last needed. */
import { LRUCache } from 'lru-cache';
import { limits } from '../../core/base/limits.ts';
import type { Projects } from '../../core/releases/projects.ts';
import type { Layer, Provenance, Release } from '../../core/releases/release.ts';
import type { BlobReader } from '../ports/blobs.ts';
import type { TableReader } from '../ports/table.ts';
import { decode, encode, hashOf } from '../store/format.ts';
import { blobPrefixes, keyOfTarget, NO_DAG, partitions } from '../store/keys.ts';
import { storeOf, type Stored } from '../store/store.ts';
import { loadChecked } from './payloads.ts';

export interface ReleaseRecord {
  project: string;
  /** Retention counts from here. */
  neededAt: number;
  /** Set once it has been current. */
  provenance?: Provenance;
  /** Retention has begun to delete it, and perhaps its layers. One sweep may go on with that, `until` this time. */
  expired?: { until: number };
}

export function isBeingDeleted({ expired }: ReleaseRecord, now: number): boolean {
  return expired !== undefined && now < expired.until;
}

/** A release that is at hand, and may not be stored yet. */
export interface NewRelease {
  id: string;
  release: Release;
  commit?: () => Promise<string | undefined>;
  /** Gives what one of its layers holds. */
  read?: (layer: Layer) => Promise<string>;
}

export const releaseRecords = storeOf<string, ReleaseRecord>((id) => ({
  partition: partitions.releases,
  sort: id,
}));

export const PROJECTS = { kind: 'projects', dag: NO_DAG, id: '' } as const;
export const projectRecords = storeOf<typeof PROJECTS, Projects>(keyOfTarget);

export async function readProjects(table: TableReader): Promise<Projects | undefined> {
  return (await projectRecords.read(table, PROJECTS))?.value;
}

export async function allReleases(table: TableReader): Promise<[id: string, Stored<ReleaseRecord>][]> {
  const rows = await table.range({ partition: partitions.releases });
  return rows.map((row) => [row.sort, releaseRecords.fromRow(row)]);
}

/** Blobs are deleted by the folder, so each manifest and each layer has its own. */
export const manifestFolder = (id: string): string => `${blobPrefixes.releases}manifests/${id}/`;
export const layerFolder = (hash: string): string => `${blobPrefixes.releases}layers/${hash}/`;
export const manifestKey = (id: string): string => `${manifestFolder(id)}${id}.json`;
export const layerKey = (hash: string): string => `${layerFolder(hash)}layer`;

export function idOfRelease(release: Release): string {
  return hashOf(encode(release));
}

const manifests = new LRUCache<string, Release>({
  maxSize: 4 * limits.dags,
  sizeCalculation: ({ dags }) => dags.length + 10,
});

export async function loadRelease(blobs: BlobReader, id: string): Promise<Release> {
  const release = manifests.get(id) ?? decode<Release>(await loadChecked(blobs, manifestKey(id), 'release'));
  manifests.set(id, release);
  return release;
}
