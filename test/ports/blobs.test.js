import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { s3Blobs } from '../../src/aws/s3-blobs.ts';
import { folderBlobs } from '../../src/local/folder-blobs.ts';
import { memoryBlobs } from '../../src/testing/memory-blobs.ts';
import { startSqsAndS3 } from './stand-ins.js';

const adapters = {
  memory: async () => ({ blobs: memoryBlobs(), close: () => {} }),
  async files() {
    const folder = mkdtempSync(join(tmpdir(), 'millrace-blobs-'));
    return { blobs: folderBlobs(join(folder, 'blobs')), close: () => rmSync(folder, { recursive: true }) };
  },
  async S3() {
    const { s3, bucket, close } = await startSqsAndS3();
    return { blobs: s3Blobs(s3, bucket), close };
  },
};

describe.each(Object.keys(adapters))('blobs in %s', (adapter) => {
  let blobs, close;
  beforeAll(async () => void ({ blobs, close } = await adapters[adapter]()));
  afterAll(() => close());

  test('an absent blob is undefined', async () => {
    expect(await blobs.get('specs/absent.json')).toBeUndefined();
  });

  test.each(['', '\ufeff価格 😀\r\n\0'])('the text %j comes back as it went in', async (text) => {
    const warn = vi.spyOn(console, 'warn');
    await blobs.put(`logs/ab/${text.length}.log`, text);
    expect(await blobs.get(`logs/ab/${text.length}.log`)).toBe(text);
    expect(warn).not.toHaveBeenCalled();
  });

  test('a folder is deleted a few blobs at a time, and its neighbours stay', async () => {
    const keys = ['logs/one/a', 'logs/one/b', 'logs/one/c', 'logs/one-more/a'];
    for (const key of keys) await blobs.put(key, key);
    const deleted = [];
    for (let round = 0; round < 3; round++) deleted.push(await blobs.deleteIn('logs/one/', 2));
    expect(deleted).toEqual([2, 1, 0]);
    const left = await Promise.all(keys.map((key) => blobs.get(key)));
    expect(left.filter(Boolean)).toEqual(['logs/one-more/a']);
  });

  test('a reader beside writers sees one whole blob', async () => {
    const texts = ['a', 'b', 'c'].map((letter) => letter.repeat(500_000));
    await blobs.put('outputs/raced', texts[0]);
    const writes = Promise.all(texts.map((text) => blobs.put('outputs/raced', text)));
    for (let read = 0; read < 5; read++) expect(texts.includes(await blobs.get('outputs/raced'))).toBe(true);
    await writes;
  });
});
