/** A layer is a gzipped tar archive, named by its SHA-256. The same files give the same bytes, whenever they were written. */
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, readdirSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { pack, type Pack } from 'tar-stream';
import { InputError, messageOf } from '../../core/base/errors.ts';
import { staysInside } from '../install/safe-paths.ts';

/** Twice as fast as the default, for a tenth more bytes. */
const GZIP_LEVEL = 3;

/** One file or link of a layer. */
export interface Entry {
  /** From the top of the release. */
  path: string;
  bytes: number;
  /** It changes whenever the content does. */
  stamp: string;
  isExecutable?: boolean;
  from: { file: string } | { text: string } | { link: string };
}

export function fileEntry(path: string, file: string): Entry {
  const { size, mode, ino, mtimeMs, ctimeMs } = statSync(file);
  const stamp = [ino, size, mtimeMs, ctimeMs].join();
  return { path, bytes: size, stamp, isExecutable: (mode & 0o100) !== 0, from: { file } };
}

/** All that a folder holds, to be unpacked at `path`. Links stay links, and must lead to somewhere in the layer. */
export function entriesIn(folder: string, path: string): Entry[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((found) => {
    const [file, inner] = [join(folder, found.name), `${path}/${found.name}`];
    if (found.isDirectory()) return entriesIn(file, inner);
    if (!found.isSymbolicLink()) return fileEntry(inner, file);
    const link = readlinkSync(file);
    if (!staysInside(inner, link))
      throw new InputError(`${inner} is a link to ${link}, which no runner has.`);
    return { path: inner, bytes: 0, stamp: link, from: { link } };
  });
}

/** Resolves to the archive's hash. */
export async function packLayer(entries: readonly Entry[], archive: string): Promise<string> {
  const [tar, hash] = [pack(), createHash('sha256')];
  const gzip = createGzip({ level: GZIP_LEVEL }).on('data', (chunk: Buffer) => hash.update(chunk));
  const ends = await Promise.allSettled([
    addEntries(tar, entries).catch((error: unknown) => {
      tar.destroy();
      throw error;
    }),
    pipeline(tar as unknown as Readable, gzip, createWriteStream(archive)),
  ]);
  for (const end of ends) if (end.status === 'rejected') throw end.reason;
  return hash.digest('hex');
}

async function addEntries(tar: Pack, entries: readonly Entry[]): Promise<void> {
  for (const { path, bytes, isExecutable, from } of entries.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    const header = { name: path, mode: isExecutable ? 0o755 : 0o644, mtime: new Date(0) };
    if ('link' in from) tar.entry({ ...header, type: 'symlink', linkname: from.link });
    else if ('text' in from) tar.entry(header, from.text);
    else
      await pipeline(
        createReadStream(from.file),
        tar.entry({ ...header, size: bytes }) as unknown as Writable,
      ).catch((error: unknown) => {
        throw new InputError(`${path} could not be read, or changed meanwhile: ${messageOf(error)}`);
      });
  }
  tar.finalize();
}
