import { afterAll, expect, test } from 'vitest';
import { startPlayer } from './start-player.js';

const QUICK_SEEDS = Array.from({ length: 100 }, (_, at) => at + 1);

const player = startPlayer();
afterAll(player.stop);

async function expectClean(seed) {
  const { failure } = await player.play(seed);
  expect(failure, `Replay: npm run soak -- ${seed} --trace`).toBeUndefined();
}

test.each(QUICK_SEEDS)('the guarantees hold under seed %i', expectClean);

// A seed tells the same story only while the code stays as it is, so each fault also has a direct test.
test.each([
  [116, 'a claim that is answered after its lease has run out starts nothing'],
  [206, 'an interval that ended before its DAG was removed keeps its deadline'],
  [3112, 'a run that holds no place takes a signal that a deploy has removed'],
  [602, 'an executor that is woken while full goes on afterwards'],
])('seed %i, which once failed: %s', expectClean);

test('a seed replays write for write, whatever its process played before', async () => {
  const fresh = startPlayer();
  const [first, again] = await Promise.all([player, fresh].map((one) => one.play(2, true)));
  fresh.stop();
  expect(first.trace.length).toBeGreaterThan(100);
  expect(again.trace).toEqual(first.trace);
});
