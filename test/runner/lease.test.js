import { expect, test } from 'vitest';
import { timing } from '../../src/aws/timing.ts';
import { taskRecords } from '../../src/engine/records/tasks.ts';
import { createRunner } from '../../src/runner/runner.ts';
import { memoryBlobs } from '../../src/testing/memory-blobs.ts';
import { memoryTable } from '../../src/testing/memory-table.ts';
import { virtualClock } from '../../src/testing/virtual-clock.ts';

test.each([
  ['in time starts its task', timing.lease / 2, 1, 'succeeded'],
  ['after its lease has run out starts nothing', timing.lease, 0, 'lost'],
])('a claim whose reply comes %s', async (_, delay, expectedStarts, outcome) => {
  const [clock, table] = [virtualClock(0), memoryTable()];
  const put = (row) => table.put(row).finally(() => clock.stepTowards(delay));
  const nudges = { send: async () => undefined };
  let starts = 0;
  const sandbox = {
    start: () => (starts++, { result: Promise.resolve({ kind: 'succeeded' }), stop: () => undefined }),
  };
  const runner = createRunner(
    { clock, table: { ...table, put }, blobs: memoryBlobs(), nudges, timing, settings: {} },
    { owner: 'runner', sandbox, secrets: {}, onError: expect.unreachable },
  );
  const ref = { dag: 'd', run: 'r', task: 't' };
  await runner.run(
    { ref, claimRequest: { fence: 1 }, request: ref, timeout: 1000, report: ref },
    () => undefined,
  );

  expect(starts).toBe(expectedStarts);
  expect((await taskRecords.read(table, ref)).value.tries).toMatchObject([{ outcome: { kind: outcome } }]);
});
