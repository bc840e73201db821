/** Unpacks a layer as it arrives, so that its archive takes no room on disk. Nothing may use the folder unless this resolves. */
import { createHash } from 'node:crypto';
import { closeSync, mkdirSync, openSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract, type Extract } from 'tar-stream';
import { DamageError, messageOf } from '../../core/base/errors.ts';
import type { Layer } from '../../core/releases/release.ts';
import { layerKey } from '../../engine/records/releases.ts';
import { isBelowTop, staysInside } from './safe-paths.ts';

const CHUNK_BYTES = 256 * 1024;

/** Resolves to the paths of its files and links. Files are read-only, as releases share them. */
export async function unpackLayer(archive: Readable, layer: Layer, folder: string): Promise<string[]> {
  const damage = (what: string): DamageError =>
    new DamageError(
      `Its stored layer ${layerKey(layer.hash)} ${what}. Delete that object from the bucket, and push again.`,
    );
  const [hash, tar] = [createHash('sha256'), extract()];
  archive.on('data', (chunk: Buffer) => hash.update(chunk));
  const [paths] = await Promise.all([
    writeEntries(tar, layer, folder),
    pipeline(archive, createGunzip({ chunkSize: CHUNK_BYTES }), tar as unknown as Writable),
  ]).catch((error: unknown) => {
    tar.destroy();
    throw isOfSystem(error) ? error : damage(`cannot be unpacked: ${messageOf(error)}`);
  });
  if (hash.digest('hex') !== layer.hash) throw damage('was changed after it was written');
  return paths;
}

/** A broken connection or a full disk is no fault of the layer, and another try may get past it. */
function isOfSystem(error: unknown): boolean {
  const { code = '', name } = error as NodeJS.ErrnoException;
  return (
    name === 'TimeoutError' || (code.startsWith('E') && !['EEXIST', 'ENOTDIR', 'ENAMETOOLONG'].includes(code))
  );
}

async function writeEntries(tar: Extract, layer: Layer, folder: string): Promise<string[]> {
  const paths: string[] = [];
  const links: [path: string, target: string][] = [];
  const folders = new Set<string>();
  let room = layer.bytes;
  for await (const entry of tar) {
    const { name, type, size, mode, linkname } = entry.header;
    const isLink = type === 'symlink' && staysInside(name, linkname);
    if (!isBelowTop(name) || !(isLink || type === 'file')) throw new Error(`"${name}" is no file inside it`);
    if ((room -= size) < 0) throw new Error('it holds more than its release says');
    const path = join(folder, name);
    if (!folders.has(dirname(path))) mkdirSync(dirname(path), { recursive: true });
    folders.add(dirname(path));
    paths.push(name);
    if (isLink) {
      links.push([path, linkname]);
      entry.resume();
      continue;
    }
    const file = openSync(path, 'wx', mode & 0o100 ? 0o555 : 0o444);
    try {
      for await (const chunk of entry) writeFileSync(file, chunk as Buffer);
    } finally {
      closeSync(file);
    }
  }
  // Links come last, so that nothing is written through one.
  for (const [path, target] of links) symlinkSync(target, path);
  return paths;
}
