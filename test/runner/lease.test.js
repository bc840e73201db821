import { expect, test, vi } from 'vitest';
import { claimTask } from '../../src/runner/lease.ts';
import { memoryTable } from '../../src/testing/memory-table.ts';
import { virtualClock } from '../../src/testing/virtual-clock.ts';

test.each([
  ['a task', undefined, [true, false, false]],
  ['a remote job', 'token', [false, false, false]],
])(
  'of the claim, the renewal and the result of %s, only what a power cut may undo is unsynced',
  async (_, job, unsynced) => {
    const table = memoryTable();
    const put = vi.spyOn(table, 'put');
    const engine = { table, clock: virtualClock(0), timing: { lease: 20_000 } };
    const ref = { dag: 'main', run: 'one', task: 'a' };
    const lease = await claimTask(engine, ref, { owner: 'me', token: 'me.1' }, { fence: 1, job });
    await lease.confirm();
    await lease.finish({ outcome: { kind: 'succeeded' }, endedAt: 1 });
    expect(put.mock.calls.map(([row]) => row.unsynced === true)).toEqual(unsynced);
  },
);
