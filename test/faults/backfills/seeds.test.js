/** The fault simulation with backfills in the mix. It takes `SEEDS` and `TRACE` as the plain one does. */
import { expect, test } from 'vitest';
import { backfillsKeepToPreviews } from '../checkers/backfills.js';
import { playSeed } from '../scenario.js';
import { chooseDrivers } from './drivers.js';
import { planBackfills } from './people.js';

const [from, to = from] = (process.env.SEEDS ?? '1-40').split('-').map(Number);
if (!(from <= to)) throw new Error('Write SEEDS like 1000-3000.');

const play = (seed) =>
  playSeed(seed, {
    checkers: [backfillsKeepToPreviews],
    prepare(world, faultsLast) {
      chooseDrivers(world);
      planBackfills(world, faultsLast);
    },
  });

test.each(Array.from({ length: to - from + 1 }, (_, at) => from + at))(
  'the guarantees hold with backfills under seed %i',
  async (seed) => {
    await play(seed);
  },
);

test('the seeds do start backfills', async () => {
  const runs = [];
  for (const seed of [1, 2, 3, 4]) runs.push(...(await play(seed)).records.runs('a'));
  expect(runs.filter(({ backfill }) => backfill).length).toBeGreaterThan(0);
});
