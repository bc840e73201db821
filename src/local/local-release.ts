/** A release on one machine pins the bundles and the Python files. Commands run in the project's folder, and packages stay where they are. */
import { existsSync, mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { DamageError } from '../core/base/errors.ts';
import { DEFAULT_PROJECT, type Layer, type Release } from '../core/releases/release.ts';
import type { Site } from '../runner/process/process-sandbox.ts';
import type { BlobReader } from '../engine/ports/blobs.ts';
import { idOfRelease, layerKey, loadRelease, type NewRelease } from '../engine/records/releases.ts';
import { graphFor } from '../engine/records/specs.ts';
import { hashOf } from '../engine/store/format.ts';
import { gitCommit } from '../runner/project/git-commit.ts';
import type { Project } from '../runner/project/project.ts';
import { packPython, pythonFilesIn, unpackPython } from './python-layers.ts';

const OWN_CODE = fileURLToPath(new URL('..', import.meta.url)).slice(0, -1);

export interface LocalRelease extends NewRelease {
  /** The Python files in it. An edit of one makes another release. */
  python: string[];
}

export interface LocalReleases {
  /** The release of a project as it was just loaded. */
  of(project: Project): LocalRelease;
  /** The code of a DAG in any release, stored or just made. */
  open(blobs: BlobReader, release: string, dag: string): Promise<Pick<Site, 'bundle' | 'pinned'> | undefined>;
}

/** `folder` holds this process's bundles, each under its version. `written` gives the folders that runs write to. */
export function localReleases(root: string, folder: string, written: () => string[]): LocalReleases {
  const target = { millrace: OWN_CODE, root };
  const pathOf = (version: string): string => join(folder, `${version}.mjs`);
  const sites = new Map<string, ReturnType<LocalReleases['open']>>();
  const copies = new Map<string, Promise<string>>();

  async function restoreBundle(blobs: BlobReader, version: string, from: Release['target']): Promise<void> {
    let text = await readLayer(blobs, version);
    // A bundle names files by their whole paths, and the project or Millrace may have moved since.
    for (const [name, now] of Object.entries(target)) text = moved(text, from[name] ?? now, now);
    if (!existsSync(pathOf(version))) writeFileSync(pathOf(version), text);
  }

  async function restorePython(blobs: BlobReader, hashes: readonly string[]): Promise<string> {
    const into = mkdtempSync(join(folder, 'python-'));
    for (const hash of hashes) unpackPython(await readLayer(blobs, hash), into);
    return into;
  }

  async function open(blobs: BlobReader, id: string, dag: string): ReturnType<LocalReleases['open']> {
    const { dags, layers, target: from } = await loadRelease(blobs, id);
    const version = dags.find((one) => one.id === dag)?.bundle;
    if (version === undefined) return undefined;
    if (!existsSync(pathOf(version))) await restoreBundle(blobs, version, from);
    const python = layers.filter(({ kind }) => kind === 'python').map(({ hash }) => hash);
    const pinned =
      python.length > 0 ? await once(copies, python.join(), () => restorePython(blobs, python)) : undefined;
    return { bundle: { path: pathOf(version), version }, pinned };
  }

  return {
    of(project) {
      const all = [...project.dags.values()].sort((a, b) => (a.spec.id < b.spec.id ? -1 : 1));
      const dags = all.map(({ spec, bundle }) => ({
        id: spec.id,
        spec: graphFor(spec).hash,
        bundle: bundle.version,
      }));
      const usesPython = all.some(({ inputs }) => inputs.some((file) => file.endsWith('.py')));
      const python = usesPython ? pythonFilesIn(root, written()) : [];
      const texts = new Map(packPython(root, python).map((text) => [hashOf(text), text]));
      const layerOf = (kind: string, hash: string, bytes: number): Layer => ({
        kind,
        hash,
        bytes,
        storedBytes: bytes,
      });
      const layers = [
        ...[...new Set(dags.map(({ bundle }) => bundle))].map((hash) =>
          layerOf('bundles', hash, statSync(pathOf(hash)).size),
        ),
        ...[...texts].map(([hash, text]) => layerOf('python', hash, text.length)),
      ];
      const release = { project: DEFAULT_PROJECT, target, dags, layers };
      return {
        id: idOfRelease(release),
        release,
        python,
        commit: () => gitCommit(root),
        read: async ({ hash }) => texts.get(hash) ?? readFile(pathOf(hash), 'utf8'),
      };
    },
    open: (blobs, release, dag) => once(sites, `${release} ${dag}`, () => open(blobs, release, dag)),
  };
}

/** A failure is not remembered. */
function once<T>(known: Map<string, Promise<T>>, key: string, make: () => Promise<T>): Promise<T> {
  let made = known.get(key);
  if (!made) {
    known.set(key, (made = make()));
    made.catch(() => known.delete(key));
  }
  return made;
}

async function readLayer(blobs: BlobReader, hash: string): Promise<string> {
  const text = await blobs.get(layerKey(hash));
  if (text !== undefined && hashOf(text).startsWith(hash)) return text;
  throw new DamageError(
    `The stored code ${layerKey(hash)} is missing or was changed. Clear the task, to run the current code.`,
  );
}

function moved(text: string, from: string, to: string): string {
  if (from === to) return text;
  return text
    .replaceAll(`"${pathToFileURL(from).href}/`, () => `"${pathToFileURL(to).href}/`)
    .replaceAll(`"${from}/`, () => `"${to}/`);
}
