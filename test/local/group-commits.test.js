import { expect, test, vi } from 'vitest';
import { groupCommits } from '../../src/local/group-commits.ts';

test('a turn shares one synced commit, unless some of it needs no sync', async () => {
  const commit = vi.fn((changes) => changes.map((change) => change !== 'stale'));
  const write = groupCommits(commit);
  expect(await Promise.all([write('result'), write('stale')])).toEqual([true, false]);
  await Promise.all([write('result'), write('claim', true)]);
  expect(commit.mock.calls).toEqual([
    [['result', 'stale'], true],
    [['claim'], false],
    [['result'], true],
  ]);
});

test('a commit that fails rejects its own changes, and no others', async () => {
  const write = groupCommits((changes, synced) => {
    if (!synced) throw new Error('Full.');
    return changes.map(() => true);
  });
  expect(await Promise.allSettled([write('result'), write('claim', true)])).toEqual([
    { status: 'fulfilled', value: true },
    { status: 'rejected', reason: new Error('Full.') },
  ]);
});
