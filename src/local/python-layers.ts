/** The Python files of a release on one machine. A function may import any of them while it runs, so it holds them all. */
import { accessSync, constants, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { groupBy } from 'es-toolkit/array';
import { hashOf } from '../engine/store/format.ts';
import { filesUnder } from '../runner/project/find-files.ts';

/** Any bytes pass through it unchanged, whatever encoding a file declares. */
const AS_BYTES = 'latin1';

/** `skipped` are folders that runs write to. */
export function pythonFilesIn(root: string, skipped: readonly string[]): string[] {
  const isSkipped = (folder: string): boolean =>
    skipped.includes(folder) ||
    existsSync(join(folder, 'pyvenv.cfg')) ||
    basename(folder) === 'site-packages' ||
    !isReadable(folder);
  return filesUnder(root, isSkipped).filter((file) => file.endsWith('.py'));
}

/** Such as a database's volume, which belongs to another user. */
function isReadable(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The text of each layer. There are up to sixteen, so that an edit stores only a part of the project again. */
export function packPython(root: string, files: readonly string[]): string[] {
  const read = files.flatMap((file) => {
    try {
      return [[relative(root, file), readFileSync(file, AS_BYTES)] as const];
    } catch {
      // It has just been removed, or cannot be read. Whatever imports it will say so.
      return [];
    }
  });
  return Object.values(groupBy(read, ([path]) => hashOf(path).charAt(0))).map((some) => JSON.stringify(some));
}

export function unpackPython(layer: string, folder: string): void {
  for (const [path, text] of JSON.parse(layer) as [string, string][]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, AS_BYTES);
  }
}
