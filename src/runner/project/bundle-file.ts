/** Turns a user's file, with its helpers, into one module. Its hash is the code's version. */
import { randomUUID } from 'node:crypto';
import { rename, writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type BuildFailure, type Metafile, type Plugin } from 'esbuild';
import { itemAt } from '../../core/base/item-at.ts';
import { hashOf } from '../../engine/store/format.ts';
import type { Bundle } from '../process/process-sandbox.ts';
import type { Mistake } from '../inspect/inspection.ts';
import { keepLocations } from './keep-locations.ts';
import { isOwnEntry, linkByName, linkInPlace, namedAtRunTime } from './link-packages.ts';
import { callsDag } from './look-alikes.ts';

/** An ES module has no `require`, and the CommonJS code in a bundle needs one. */
export const REQUIRE_BANNER =
  "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);";

export interface Bundled {
  /** Absent for a file with mistakes, and for a helper, which can export no DAG. */
  bundle?: Bundle;
  /** The user's files that went into it. */
  inputs: string[];
  mistakes: Mistake[];
}

interface Built {
  contents: string;
  version: string;
  metafile: Metafile;
}

/** `urlOf` gives the URL of a user's file, as seen from a bundle in the folder `into`. */
async function bundle(
  file: string,
  root: string,
  into: string,
  link: Plugin,
  urlOf: (path: string) => string,
): Promise<Built> {
  const banner = REQUIRE_BANNER.replace(
    'import.meta.url',
    () => `new URL(${JSON.stringify(urlOf(file))}, import.meta.url)`,
  );
  const { outputFiles, metafile } = await build({
    entryPoints: [file],
    absWorkingDir: root,
    outfile: join(into, 'bundle.mjs'),
    bundle: true,
    write: false,
    metafile: true,
    platform: 'node',
    format: 'esm',
    target: `node${process.versions.node}`,
    conditions: [],
    sourcemap: 'inline',
    sourcesContent: false,
    logLevel: 'silent',
    banner: { js: `${banner} const __bundle = import.meta;` },
    plugins: [link, keepLocations(urlOf)],
  });
  const { text } = itemAt(outputFiles, 0);
  return { contents: text, version: versionOf(text), metafile };
}

function versionOf(contents: string): string {
  return hashOf(contents).slice(0, 12);
}

export async function saveBundle(contents: string, into: string): Promise<Bundle> {
  const version = versionOf(contents);
  const path = join(into, `${version}.mjs`);
  // The same bundle may be there already, and a child may be reading it.
  const staged = `${path}.${randomUUID()}`;
  await writeFile(staged, contents);
  await rename(staged, path);
  return { path, version };
}

/** A bundle for this machine, written to the folder `into`. */
export async function bundleFile(
  file: string,
  root: string,
  into: string,
  holds: 'dags' | 'config',
): Promise<Bundled> {
  // Files of other kinds are mostly scripts or a page's code. They are run, and their mistakes reported, only if they use Millrace.
  const isUsual = holds === 'config' || /\.m?[jt]s$/i.test(file);
  try {
    const { contents, metafile } = await bundle(
      file,
      root,
      into,
      linkInPlace,
      (path) => pathToFileURL(path).href,
    );
    const inputs = Object.keys(metafile.inputs).map((input) => resolve(root, input));
    const { exports, imports } = itemAt(Object.values(metafile.outputs), 0);
    const usesMillrace = imports.some(({ path }) => isOwnEntry(path));
    const mayExport = holds === 'config' || (isUsual && exports.includes('default'));
    if (!mayExport && !usesMillrace) return { inputs, mistakes: [] };
    return { bundle: await saveBundle(contents, into), inputs, mistakes: [] };
  } catch (error) {
    if (!(error instanceof Error && 'errors' in error)) throw error;
    if (!isUsual && !(await callsDag(file))) return { inputs: [file], mistakes: [] };
    const mistakes = (error as BuildFailure).errors.map(({ text, location }) => ({
      file: location ? resolve(root, location.file) : file,
      line: location?.line,
      message: text.startsWith('Could not resolve')
        ? `${text}. Mend the path, or install the package.`
        : text,
    }));
    return { inputs: [file, ...mistakes.map((mistake) => mistake.file)], mistakes };
  }
}

/**
 * A bundle that works in any copy of the project, in the place of `into`. `packages` are those that
 * must be installed beside it, each with a folder from which it resolves here.
 */
export async function bundlePortably(
  file: string,
  root: string,
  into: string,
): Promise<Built & { packages: Map<string, string> }> {
  const packages = new Map<string, string>();
  const urlOf = (path: string): string => relative(into, path).split('/').map(encodeURIComponent).join('/');
  const built = await bundle(file, root, into, linkByName(packages), urlOf);
  for (const input of Object.keys(built.metafile.inputs)) namedAtRunTime(resolve(root, input), packages);
  return { ...built, packages };
}
