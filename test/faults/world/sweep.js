/** Retention, in a time of faults. */
import { HOUR, MINUTE, SECOND } from '../product.js';
import { randomFaults } from './faults.js';

const FAULTS_LAST = 8 * MINUTE;

/**
 * A config allows none under a day, so that no step outlives what it has read. These outlast any step of a seed.
 * Workers that never leave would only poll for those hours.
 */
export function withRetention(random, settings, chance) {
  if (!random.chance(chance)) return settings;
  const retention = random.pick([80 * MINUTE, 2 * HOUR, 3 * HOUR]);
  return { ...settings, retention, workers: { ...settings.workers, min: 0 } };
}

/** Waits for the first pass that can delete what has happened since `start`, and has it meet faults and `people`. */
export async function disturbSweep(world, start, people) {
  const { clock, random, settings } = world;
  while (!(world.sweepDue > Math.max(start + settings.retention * 1.2, clock.now() + MINUTE)))
    await world.runFor(5 * MINUTE);
  await world.runFor(world.sweepDue - clock.now() - random.between(0, 20 * SECOND));
  world.hindsight = clock.now() - start - 20 * MINUTE;
  world.faults = randomFaults(random);
  world.note('the faults begin again', world.faults);
  world.count('seeds', 'with retention');
  world.atNextSweep.push(people);
  await world.runFor(FAULTS_LAST);
  world.atNextSweep.length = 0;
}
