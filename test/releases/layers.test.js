import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { afterAll, describe, expect, test } from 'vitest';
import { DamageError } from '../../src/core/base/errors.ts';
import { idOfRelease, layerKey, manifestKey } from '../../src/engine/records/releases.ts';
import { encode } from '../../src/engine/store/format.ts';
import { openShelf } from '../../src/releases/build/layer-shelf.ts';
import { splitEntries } from '../../src/releases/build/split-entries.ts';
import { openReleaseCache } from '../../src/releases/install/release-cache.ts';
import { unpackLayer } from '../../src/releases/install/unpack-layer.ts';
import { memoryBlobs } from '../../src/testing/memory-blobs.ts';
import { openScratch } from '../aws/bed/project.js';

const scratch = openScratch();
afterAll(scratch.remove);
const textEntry = (path, text) => ({ path, bytes: text.length, stamp: text, from: { text } });

test('one file more, less or edited changes one small layer of a large project', () => {
  const entries = Array.from({ length: 3000 }, (_, at) => ({
    path: `sql/${at}.sql`,
    bytes: at < 5 ? 9e8 : 5000,
  }));
  const layersOf = (some) => new Set(splitEntries(some).map((layer) => JSON.stringify(layer)));
  const before = layersOf(entries);
  expect(before.size).toBeLessThan(100);
  for (const changed of [
    entries.slice(0, -1),
    [...entries, { path: 'new.sql', bytes: 10 }],
    entries.with(9, { ...entries[9], bytes: 1 }),
  ]) {
    const sent = [...layersOf(changed)]
      .filter((layer) => !before.has(layer))
      .flatMap((layer) => JSON.parse(layer));
    expect(sent.reduce((sum, { bytes }) => sum + bytes, 0)).toSatisfy(
      (bytes) => bytes > 0 && bytes < 600_000,
    );
  }
});

describe('a layer is refused', () => {
  async function unpack(headers, change = {}) {
    const tar = pack();
    for (const header of headers) tar.entry(header, header.type ? undefined : 'text');
    tar.finalize();
    const archive = gzipSync(await buffer(tar));
    const layer = { hash: createHash('sha256').update(archive).digest('hex'), bytes: 100, ...change };
    const around = scratch.folder();
    const error = await unpackLayer(
      Readable.from([archive.subarray(0, change.cut)]),
      layer,
      join(around, 'in/layer'),
    ).catch((thrown) => thrown);
    expect(readdirSync(around, { recursive: true }).filter((path) => !/^in($|.layer)/.test(path))).toEqual(
      [],
    );
    return error;
  }
  const link = (name, linkname) => ({ name, linkname, type: 'symlink' });

  test.each([
    ['for a path that climbs', [{ name: '../out' }], {}, 'no file inside'],
    ['for a link that leads out', [link('a/up', '../../out')], {}, 'no file inside'],
    [
      'for a link that leads out through another',
      [link('a/b/top', '../../a'), link('a/b/up', 'top/../..')],
      {},
      'no file inside',
    ],
    ['for a file below a link', [link('a', 'b'), { name: 'a/file' }], {}, 'EEXIST'],
    ['for a hard link', [{ name: 'a', linkname: '../out', type: 'link' }], {}, 'no file inside'],
    ['for more bytes than its release says', [{ name: 'a' }], { bytes: 3 }, 'holds more'],
    ['for another hash', [{ name: 'a' }], { hash: 'f'.repeat(64) }, 'was changed'],
    ['if it is cut short', [{ name: 'a' }], { cut: 40 }, 'cannot be unpacked'],
  ])('%s', async (_, headers, change, words) => {
    const error = await unpack(headers, change);
    expect(error).toBeInstanceOf(DamageError);
    expect(error.message).toContain(words);
  });

  test('and a sound one is not', async () => {
    expect(
      await unpack([{ name: 'bin/3.13' }, link('bin/3', '3.13'), link('lib/up', '../bin')]),
    ).toHaveLength(3);
  });
});

test('a cache fetches each layer once, and makes room by deleting only what no try uses', async () => {
  const [shelf, blobs, archives, fetched, evicted] = [
    openShelf(scratch.folder()),
    memoryBlobs(),
    new Map(),
    [],
    [],
  ];
  async function release(own) {
    const shared = { ...textEntry('packages/tool', 'x'.repeat(1000)), isExecutable: true };
    const layers = [
      await shelf.layer({ kind: 'node', folder: 'packages' }, 1, () => [shared]),
      await shelf.layer({ kind: 'files' }, own, () => [textEntry('dir/name', own.repeat(1000))]),
    ];
    for (const { hash, archive } of layers) archives.set(layerKey(hash), archive);
    const manifest = { dags: [], layers };
    await blobs.put(manifestKey(idOfRelease(manifest)), encode(manifest));
    return idOfRelease(manifest);
  }
  let isDown = true;
  const folder = scratch.folder({ 'left/over': '' });
  const cache = openReleaseCache({
    folder,
    bytes: 3000,
    blobs,
    async open(key) {
      if (isDown) throw new Error('S3 is down.');
      fetched.push(key);
      return createReadStream(archives.get(key));
    },
    onEvict: async (root) => void evicted.push(root),
  });
  const [a, b, c] = [await release('a'), await release('b'), await release('c')];
  await expect(cache.use(a)).rejects.toThrow('S3 is down');
  isDown = false;
  const [first, again] = await Promise.all([cache.use(a), cache.use(a)]);
  again.leave();
  const second = await cache.use(b);
  second.leave();
  const third = await cache.use(c);
  expect([fetched.length, evicted, existsSync(second.root)]).toEqual([4, [second.root], false]);
  expect([first, third].map(({ root }) => readFileSync(join(root, 'dir/name'), 'utf8')[0])).toEqual([
    'a',
    'c',
  ]);
  expect(statSync(join(third.root, 'packages/tool')).mode & 0o777).toBe(0o555);
  const files = readdirSync(folder, { recursive: true })
    .map((path) => statSync(join(folder, path)))
    .filter((one) => one.isFile());
  expect(new Set(files.map(({ ino }) => ino)).size).toBe(3);
});
