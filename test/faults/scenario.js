import assert from 'node:assert/strict';
import { HOUR, MINUTE } from '../../src/core/time/duration.ts';
import { missesAreReported, withDeadlines } from './checkers/deadlines.js';
import { limitsHold } from './checkers/limits.js';
import { oneOwner } from './checkers/ownership.js';
import { endsAsPredicted } from './checkers/prediction.js';
import { nothingStalls } from './checkers/progress.js';
import { intervalsTile } from './checkers/tiling.js';
import { noFaults, randomFaults } from './faulty-ports.js';
import { actAtRandom, deployPlan, resumeAll } from './people.js';
import { randomPlan } from './random-dags.js';
import { randomOf } from './random.js';
import { createWorld } from './world.js';

/** New York's clocks go back 20 minutes later. */
const START = Date.parse('2024-11-03T05:40Z');
const FAULTS_LAST = 40 * MINUTE;
const PATIENCE = 12 * HOUR;

/** A time of faults, and then a calm in which everything must end. Throws at the first broken guarantee. */
export async function playSeed(seed, { checkers = [], begin, vary = (_random, plan) => plan, prepare } = {}) {
  const random = randomOf(seed);
  const world = createWorld(random, START, [
    intervalsTile,
    oneOwner,
    nothingStalls,
    limitsHold,
    endsAsPredicted,
    missesAreReported,
    ...checkers,
  ]);
  begin?.(world);
  try {
    for (const id of random.pick([['a'], ['a'], ['a', 'b']])) {
      const plain = randomPlan(random, id, START, START + FAULTS_LAST);
      const plan = withDeadlines(random, vary(random, plain));
      world.spawn('person', (engine) => deployPlan(world, engine, plan));
    }
    await world.runFor(1000);

    prepare?.(world, FAULTS_LAST);
    world.faults = randomFaults(random);
    for (let bursts = random.pick([0, 3, 8, 20]); bursts > 0; bursts--) {
      const at = random.between(0, FAULTS_LAST - MINUTE);
      for (let people = random.between(1, 3); people > 0; people--) {
        world.clock.after(at + random.between(0, random.pick([100, 30_000])), () => actAtRandom(world));
      }
    }
    await world.runFor(FAULTS_LAST);

    world.faults = noFaults;
    await world.runFor(5 * MINUTE);
    resumeAll(world);
    await world.runFor(15 * MINUTE);
    while (world.check('outstanding').length > 0 && world.clock.now() < START + PATIENCE)
      await world.runFor(5 * MINUTE);
    assert.deepEqual(world.check('outstanding'), [], 'G3: once faults stop, every run that can end does');
    world.check('ended');
    world.throwIfBroken();
    return world;
  } finally {
    if (process.env.TRACE)
      console.log(JSON.stringify([...world.code.values()]), `\n${world.trace.join('\n')}`);
  }
}
