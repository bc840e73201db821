import { afterAll, expect, test } from 'vitest';
import { planted } from './planted.js';
import { startPlayer } from './start-player.js';

/** A seed may have nothing that the fault touches, or may break another guarantee first. */
const MOST_SEEDS = 150;

/** Where the search begins for a fault that few seeds show. It goes round all of them, so an outdated entry only costs time. */
const FIRST_SEEDS = {
  'the schedule passes over intervals that it owes': 13,
  'a DAG that should run once has no schedule': 21,
  'a clear takes the tasks downstream unasked': 7,
  'a cancel is answered and not carried out': 11,
  'a trigger does not wait for its run': 8,
  'a backfill runs again what has succeeded': 37,
  'a job is started under a key that was never stored': 12,
  'deadlines are not watched': 6,
  'a mapped task tolerates every failure': 17,
  'a clear of one item takes them all': 17,
  'a mark reaches the wrong item': 92,
  'a teardown does not wait for the items': 42,
  'fingerprints are ignored': 15,
};

const player = startPlayer();
afterAll(player.stop);

test.each(Object.keys(planted))('the checkers notice if %s', async (plant) => {
  const { caught } = planted[plant];
  let failure = '';
  for (let tried = 0; tried < MOST_SEEDS && !caught.test(failure); tried++) {
    const seed = (((FIRST_SEEDS[plant] ?? 1) - 1 + tried) % MOST_SEEDS) + 1;
    failure = (await player.play(seed, { plant })).failure ?? '';
  }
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
