/** `SEEDS=1000-3000` plays other seeds, `SEEDS=7` one, and `TRACE=1` prints every write. */
import { expect, test } from 'vitest';
import { playSeed } from './scenario.js';

const [from, to = from] = (process.env.SEEDS ?? '1-60').split('-').map(Number);
if (!(from <= to)) throw new Error('Write SEEDS like 1000-3000.');

test.each(Array.from({ length: to - from + 1 }, (_, at) => from + at))(
  'the guarantees hold under seed %i',
  async (seed) => {
    await playSeed(seed);
  },
);

// A seed tells the same story only while the random choices stay as they are, so each fault also has a test in `engine/`.
test.each([
  [148, 'a try that is being stopped counts towards maxActiveTasks'],
  [228, 'the same, in the run of an interval'],
  [845, 'a run that takes a newer graph still says that it timed out'],
  [895, 'an edit soon after first sight skips no interval'],
])('seed %i, which once failed: %s', async (seed) => {
  await playSeed(seed);
});

test('a seed replays write for write', async () => {
  const { trace } = await playSeed(2);
  expect(trace.length).toBeGreaterThan(20);
  expect((await playSeed(2)).trace).toEqual(trace);
});
