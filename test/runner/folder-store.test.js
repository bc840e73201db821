import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseTarget, shadowTarget } from '../../src/runner/data/data-store.ts';
import { folderStore } from '../../src/runner/data/folder-store.ts';
import { createProject } from '../support/project.js';

function setUp() {
  const project = createProject({ stale: 'stale', fresh: 'fresh', 'data/day/rows': 'old' });
  const store = folderStore(project.path('data'));
  const publish = (file, confirm) => store.publish('day/rows', project.path(file), { slug: 'load', confirm });
  return { project, store, publish };
}

test('a try that has lost its task publishes nothing', async () => {
  const { project, publish } = setUp();
  await expect(publish('stale', () => Promise.reject(new Error('lost')))).rejects.toThrow('lost');
  expect(project.read('data/day/rows')).toBe('old');
  expect(readdirSync(project.path('data/.staging'))).toEqual([]);
});

test('a try that stalls once its lease is confirmed cannot overwrite a newer one', async () => {
  const { project, store, publish } = setUp();
  const overtaken = async () => {
    store.fence('load');
    await publish('fresh', async () => undefined);
  };
  await expect(publish('stale', overtaken)).rejects.toThrow('ENOENT');
  expect(project.read('data/day/rows')).toBe('fresh');
});

test.each(['../rows', 'a/../../rows', '/rows', 'day/', '', 's3://bucket/'])('"%s" is no target', (target) => {
  expect(() => parseTarget(target)).toThrow('is no target');
});

test("a shadow's prefix goes inside the bucket", () => {
  expect(shadowTarget('s3://lake/day/rows')).toBe('s3://lake/_shadow/day/rows');
});
