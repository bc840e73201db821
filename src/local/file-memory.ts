/**
 * What each DAG file held when it was last loaded. With it, a command about one DAG need not run the files that
 * export another DAG. Nothing that is recalled is ever run: it only fills in the rest of the release.
 */
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { memoize } from 'es-toolkit/function';
import { omit } from 'es-toolkit/object';
import { hashOf } from '../engine/store/format.ts';
import type { LoadedFile } from '../runner/project/file-loader.ts';
import { filesUnder, isSource } from '../runner/project/find-files.ts';
import { fixedIdOf, spellsOut } from '../runner/project/fixed-id.ts';
import type { Paths } from './workspace.ts';

/** Reading a larger bundle back would cost about as much as loading its file. */
const LARGEST_BUNDLE = 128 * 1024;
const OWN_ENTRY = fileURLToPath(new URL('../index.js', import.meta.url));

/** A loaded file, with the secrets that it is known to use. */
export type NamingFile = LoadedFile & { secretNames: string[] };

interface Remembered {
  loaded: Omit<NamingFile, 'bundle'>;
  /** Of its inputs. */
  digest: string;
  /** Of the files in the DAGs' folder that are not source, as any DAG may read those while it loads. */
  data: string;
  bundle: { version: string; text: string };
}

export interface FileMemory {
  /** Only a file whose one id is written out in it, and whose inputs are as they were. */
  recall(file: string): NamingFile | undefined;
  /** Whether the data in the DAGs' folder is as it was when this file was loaded. */
  hasSameData: (file: string) => boolean;
  remember(loaded: NamingFile): void;
  save(): void;
}

/** For one load of these DAG files, which has not yet begun. A recalled bundle is written to `bundlesFolder`. */
export function openFileMemory(
  { root, dags, home }: Paths,
  files: readonly string[],
  bundlesFolder: string,
): FileMemory {
  const path = join(home, 'loaded-files.json');
  const madeBy = [root, OWN_ENTRY, statSync(OWN_ENTRY).ctimeMs, process.version].join();
  const before = read(path, madeBy);
  const known = new Map(files.map((file) => [file, before[file]]));
  const hashOfFile = memoize((file: string) => hashOf(textOf(file)));
  const digestOf = (inputs: string[]): string => inputs.map(hashOfFile).join();
  // Taken now, so that an edit during the load shows as a change the next time.
  for (const file of files) hashOfFile(file);
  const data = stampOf(filesUnder(dags).filter((file) => !isSource(file)));
  let hasNews = false;

  return {
    recall(file) {
      const kept = known.get(file);
      if (!kept || kept.digest !== digestOf(kept.loaded.inputs)) return undefined;
      const { version, text } = kept.bundle;
      const bundle = { version, path: join(bundlesFolder, `${version}.mjs`) };
      // A child may be reading the same bundle.
      if (!existsSync(bundle.path)) writeFileSync(bundle.path, text);
      return { ...kept.loaded, bundle };
    },
    hasSameData: (file) => known.get(file)?.data === data,
    remember(file) {
      const { bundle } = file;
      // Its Python has been checked, and that list holds the tasks' variables, which are stored nowhere.
      const loaded = omit(file, ['bundle', 'python']);
      const text = bundle && loaded.mistakes.length === 0 ? textOf(bundle.path) : '';
      const [spec, ...others] = loaded.specs;
      const isFixed =
        spec &&
        others.length === 0 &&
        text !== '' &&
        text.length <= LARGEST_BUNDLE &&
        (file.file.endsWith('.py') ? spellsOut(textOf(file.file), spec.id) : fixedIdOf(text) === spec.id);
      const now =
        bundle && isFixed
          ? { loaded, digest: digestOf(loaded.inputs), data, bundle: { version: bundle.version, text } }
          : undefined;
      hasNews ||= JSON.stringify(now) !== JSON.stringify(known.get(loaded.file));
      known.set(loaded.file, now);
    },
    save() {
      if (!hasNews) return;
      const draft = `${path}.${process.pid}`;
      try {
        writeFileSync(draft, JSON.stringify({ madeBy, files: Object.fromEntries(known) }));
        renameSync(draft, path);
        hasNews = false;
      } catch {
        // With no state folder, or no room in it, every file is loaded again.
        if (existsSync(draft)) rmSync(draft);
      }
    },
  };
}

function stampOf(files: readonly string[]): string {
  return hashOf(files.map((file) => [file, statSync(file, { throwIfNoEntry: false })?.ctimeMs]).join());
}

function read(path: string, madeBy: string): Partial<Record<string, Remembered>> {
  try {
    const kept = JSON.parse(textOf(path)) as { madeBy: string; files: Record<string, Remembered> };
    return kept.madeBy === madeBy ? kept.files : {};
  } catch {
    return {};
  }
}

/** A file that cannot be read counts as empty. */
function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
