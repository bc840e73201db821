import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sqliteTable } from '../../src/local/sqlite-table.ts';
import { createProject } from '../support/project.js';

/** Keeps in `disk/` what the state was at the latest sync, which is all that a power cut is sure to leave. */
const DISK = `import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
fs.fdatasyncSync = () => execSync('rm -rf next; cp -R .millrace next; rm next/*-shm; rm -rf disk; mv next disk');
syncBuiltinESMExports();`;

const CHAIN = `import { cpSync } from 'node:fs';
import { dag } from 'millrace';
export default dag('chain', (d) => {
  const second = d.task('second', { after: d.task('first', () => 1) }, () => 2);
  d.task('third', { after: second }, () => cpSync('disk', 'cut', { recursive: true }));
});`;

test("a power cut as a task begins loses neither its claim nor its parents' results", async () => {
  const env = {};
  const project = createProject({ 'disk.mjs': DISK, 'dags/chain.ts': CHAIN }, env);
  env.NODE_OPTIONS = `--import=${pathToFileURL(project.path('disk.mjs'))}`;
  expect((await project.run('run', 'chain', '--id', 'r')).code).toBe(0);
  delete env.NODE_OPTIONS;
  const runIn = async (home) => (await project.json('status', 'chain', '--id', 'r', '--home', home)).value;
  expect((await runIn('cut')).tasks).toMatchObject({
    second: { state: 'success' },
    third: { state: 'running' },
  });
  expect((await runIn('disk')).state).toBe('success');
});

test('a write is synced before it is confirmed, and one that goes ahead is synced soon after', async () => {
  const table = sqliteTable(createProject().path('state.db'));
  const syncs = vi.spyOn(fs, 'fdatasyncSync');
  syncBuiltinESMExports();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => {
    table.close();
    vi.useRealTimers();
    syncs.mockRestore();
    syncBuiltinESMExports();
  });
  const row = (sort) => ({ partition: 'p', sort, version: 1, body: '' });
  await Promise.all([table.put(row('a')), table.put(row('b'))]);
  expect(syncs).toHaveBeenCalledTimes(1);
  await table.delete(row('a'), 1);
  expect(syncs).toHaveBeenCalledTimes(2);
  await table.ahead.put(row('c'));
  expect(syncs).toHaveBeenCalledTimes(2);
  vi.runAllTimers();
  expect(syncs).toHaveBeenCalledTimes(3);
});
