/** The scenario of `seeds.test.js`, with sensors, waits, jobs, pools and callbacks. It takes `SEEDS` and `TRACE` too. */
import { test } from 'vitest';
import { playSeed } from './scenario.js';
import { waitingMix } from './waiting/mix.js';

const [from, to = from] = (process.env.SEEDS ?? '1-30').split('-').map(Number);

test.each(Array.from({ length: to - from + 1 }, (_, at) => from + at))(
  'the guarantees hold with waiting work under seed %i',
  async (seed) => {
    await playSeed(seed, waitingMix);
  },
);
