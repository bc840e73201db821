import { expect, onTestFinished, test } from 'vitest';
import { passingOverBacklog } from '../../src/local/passing-over-backlog.ts';
import { sqliteTable } from '../../src/local/sqlite-table.ts';
import { createProject } from '../support/project.js';

test('between two costly lists of what is due, a tick gets only what has come due lately', async () => {
  const table = sqliteTable(createProject().path('state.db'));
  onTestFinished(() => table.close());
  const put = (sort, due) => table.put({ partition: 'p', sort, version: 1, body: '', due });
  let now = 100_000;
  const slow = { due: (...times) => ((now += 100), table.due(...times)) };
  const timing = { lease: 20_000, recheck: { most: 600_000 } };
  const due = passingOverBacklog(slow, { clock: { now: () => now }, timing });
  const listed = async () => (await due(now)).map(({ sort }) => sort);
  await put('old', 0);
  expect(await listed()).toEqual(['old']);
  await put('late', 99_000);
  now += 30_000;
  expect(await listed()).toEqual(['late']);
  now += 30_000;
  expect(await listed()).toEqual(['old', 'late']);
});
