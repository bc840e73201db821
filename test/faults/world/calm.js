import assert from 'node:assert/strict';
import { HOUR, MINUTE } from '../product.js';
import { noFaults } from './faults.js';

/** Long enough for every late message and stalled call to arrive. */
export const SHORTEST_CALM = 20 * MINUTE;
const PATIENCE = 48 * HOUR;

/** The faults stop, and everything that can end must do so. A stalled request may yet undo what `restore` has done. */
export async function calm(world, restore) {
  world.faults = noFaults;
  world.note('the faults stop');
  const since = world.clock.now();
  const calmFor = () => world.clock.now() - since;
  while (calmFor() < SHORTEST_CALM || world.outstanding().length > 0) {
    if (calmFor() >= PATIENCE)
      assert.fail(`Two days after the faults stopped:\n${world.outstanding().join('\n')}`);
    await world.runFor(5 * MINUTE);
    restore?.(world);
  }
  world.check('ended');
  world.throwIfBroken();
}
