import { expect, test } from 'vitest';
import { runRecords } from '../../src/engine/records/runs.ts';
import { keptLooks } from '../../src/local/drive/kept-looks.ts';
import { memoryTable } from '../../src/testing/memory-table.ts';

test('a costly look is repeated only when its blocker has moved, when it has none, or after long', async () => {
  const [table, blocker] = [memoryTable(), { dag: 'minutely', run: '20240101T0000Z' }];
  let [now, count, blockers] = [0, 0, [blocker]];
  const looks = keptLooks({ table, clock: { now: () => now } });
  const costly = async () => ((now += 1000), ++count);
  async function looksInTenPolls() {
    const before = count;
    for (let poll = 0; poll < 10; poll++, now += 1000) await looks('wait', costly, () => [blockers]);
    return count - before;
  }
  expect([await looksInTenPolls(), await looksInTenPolls()]).toEqual([2, 0]);
  await table.put({ ...runRecords.keyOf(blocker), version: 1, body: '' });
  expect(await looksInTenPolls()).toBe(1);
  [now, blockers] = [now + 3_600_000, []];
  expect(await looksInTenPolls()).toBe(10);
});
