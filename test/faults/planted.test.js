import { afterAll, expect, test } from 'vitest';
import { planted } from './planted.js';
import { startPlayer } from './start-player.js';

/** A seed may have nothing that the fault touches, or may break another guarantee first. */
const MOST_SEEDS = 150;

/** Where the search begins for a fault that few seeds show. It goes round all of them, so an outdated entry only costs time. */
const FIRST_SEEDS = {
  'the schedule passes over intervals that it owes': 24,
  'a DAG that should run once has no schedule': 7,
  'a wait for a duration is cut short': 28,
  'a trigger does not wait for its run': 8,
  'history is kept for a tenth of its retention': 12,
  "retention cannot delete a task's record": 12,
  'tasks go out without asking their pools': 9,
  'a backfill runs again what has succeeded': 11,
  'a job is started under a key that was never stored': 12,
  'a message loses its release, so its task takes the newest': 8,
  'a teardown is an ordinary task': 49,
  'an item is given the value of another': 7,
  'a mapped task tolerates every failure': 8,
  'a mark reaches the wrong item': 15,
  'items take no heed of maxActiveTasks': 7,
  'a teardown does not wait for the items': 38,
  'items go out without asking their pools': 15,
  "a mapped task's deadline is not watched": 11,
  "a mapped task's callback is not called": 8,
  'fingerprints are ignored': 18,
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
