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

test('a seed replays write for write, whatever its process played before', async () => {
  const fresh = startPlayer();
  const [first, again] = await Promise.all([player, fresh].map((one) => one.play(2, true)));
  fresh.stop();
  expect(first.trace.length).toBeGreaterThan(100);
  expect(again.trace).toEqual(first.trace);
});
