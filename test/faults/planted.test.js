import { afterAll, expect, test } from 'vitest';
import { planted } from './planted.js';
import { startPlayer } from './start-player.js';

/** A seed may have nothing that the fault touches, or may break another guarantee first. */
const MOST_SEEDS = 150;

const player = startPlayer();
afterAll(player.stop);

test.each(Object.keys(planted))('the checkers notice if %s', async (plant) => {
  const { caught } = planted[plant];
  let failure = '';
  for (let seed = 1; seed <= MOST_SEEDS && !caught.test(failure); seed++)
    failure = (await player.play(seed, { plant })).failure ?? '';
  expect(failure).toMatch(caught);
});

test('each guarantee has a planted fault', () => {
  const guarantees = Object.values(planted).map(({ caught }) => /G\d+/.exec(caught.source)[0]);
  expect([...new Set(guarantees)]).toEqual([
    'G1',
    'G2',
    'G3',
    'G4',
    'G5',
    'G6',
    'G7',
    'G8',
    'G9',
    'G11',
    'G10',
    'G12',
  ]);
});
