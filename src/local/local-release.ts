/** A release on one machine pins the bundles. Commands run in the project's folder, and packages stay where they are. */
import { existsSync, statSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { memoize } from 'es-toolkit/function';
import { DamageError } from '../core/base/errors.ts';
import { DEFAULT_PROJECT, type Release } from '../core/releases/release.ts';
import type { BlobReader } from '../engine/ports/blobs.ts';
import { idOfRelease, layerKey, loadRelease, type NewRelease } from '../engine/records/releases.ts';
import { graphFor } from '../engine/records/specs.ts';
import { hashOf } from '../engine/store/format.ts';
import type { Bundle } from '../runner/process/process-sandbox.ts';
import { gitCommit } from '../runner/project/git-commit.ts';
import type { Project } from '../runner/project/project.ts';

const OWN_CODE = fileURLToPath(new URL('..', import.meta.url)).slice(0, -1);

export interface LocalReleases {
  /** The release of a project as it was just loaded. */
  of(project: Project): NewRelease;
  /** The bundle of a DAG in any release, stored or just made. */
  bundleOf(blobs: BlobReader, release: string, dag: string): Promise<Bundle | undefined>;
}

/** `folder` holds this process's bundles, each under its version. */
export function localReleases(root: string, folder: string): LocalReleases {
  const target = { millrace: OWN_CODE, root };
  const pathOf = (version: string): string => join(folder, `${version}.mjs`);
  const opened = new Map<string, Promise<Bundle | undefined>>();
  let latest: NewRelease | undefined;

  const restore = memoize(
    async ({ blobs, version, from }: { blobs: BlobReader; version: string; from: Release['target'] }) => {
      let text = await blobs.get(layerKey(version));
      if (text === undefined || !hashOf(text).startsWith(version))
        throw new DamageError(
          `The stored bundle ${layerKey(version)} is missing or was changed. Clear the task, to run the current code.`,
        );
      // A bundle names files by their whole paths, and the project or Millrace may have moved since.
      for (const [name, now] of Object.entries(target)) text = moved(text, from[name] ?? now, now);
      await writeFile(`${pathOf(version)}.restored`, text);
      await rename(`${pathOf(version)}.restored`, pathOf(version));
    },
    { getCacheKey: ({ version }) => version },
  );

  async function open(blobs: BlobReader, id: string, dag: string): Promise<Bundle | undefined> {
    const release = latest?.id === id ? latest.release : await loadRelease(blobs, id);
    const version = release.dags.find((one) => one.id === dag)?.bundle;
    if (version === undefined) return undefined;
    if (!existsSync(pathOf(version))) await restore({ blobs, version, from: release.target });
    return { path: pathOf(version), version };
  }

  return {
    of(project) {
      const dags = [...project.dags.values()]
        .map(({ spec, bundle }) => ({ id: spec.id, spec: graphFor(spec).hash, bundle: bundle.version }))
        .sort((a, b) => (a.id < b.id ? -1 : 1));
      const layers = [...new Set(dags.map(({ bundle }) => bundle))].map((hash) => {
        const { size } = statSync(pathOf(hash));
        return { kind: 'bundles', hash, bytes: size, storedBytes: size };
      });
      const release = { project: DEFAULT_PROJECT, target, dags, layers };
      return (latest = {
        id: idOfRelease(release),
        release,
        commit: () => gitCommit(root),
        read: ({ hash }) => readFile(pathOf(hash), 'utf8'),
      });
    },
    bundleOf(blobs, release, dag) {
      const key = `${release} ${dag}`;
      let bundle = opened.get(key);
      if (!bundle) {
        opened.set(key, (bundle = open(blobs, release, dag)));
        bundle.catch(() => opened.delete(key));
      }
      return bundle;
    },
  };
}

function moved(text: string, from: string, to: string): string {
  if (from === to) return text;
  return text
    .replaceAll(`"${pathToFileURL(from).href}/`, () => `"${pathToFileURL(to).href}/`)
    .replaceAll(`"${from}/`, () => `"${to}/`);
}
