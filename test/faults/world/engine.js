/** The engine as one process sees it, wired as on AWS. */
import { timing, wakingScaler } from '../product.js';
import { eventOf } from '../reader/views.js';
import { injectedFault } from './faults.js';

const owners = { isGone: () => false, interrupt: () => undefined };

export function engineFor(world, process) {
  const { random, clock, table, blobs, strikes } = world;
  const { read, change, sender } = process.network;
  const skew = Math.trunc(random.between(-world.faults.skew, world.faults.skew) / 2);
  if (skew !== 0) world.count('faults', 'skewedClock');

  const ownTable = {
    get: (key) => read(() => table.get(key)),
    // DynamoDB reads a batch item by item, not as a snapshot.
    getMany: (keys) => Promise.all(keys.map(ownTable.get)),
    range: (range) => read(() => table.range(range)),
    put: (row) => change(() => world.put(row, process), true),
    delete: (key, version) => change(() => world.delete(key, version, process), true),
    due: (by) =>
      read(() => {
        if (world.faults.lag > 0) world.count('faults', 'laggingIndex');
        return world.dueIndex.read(by, () => random.between(0, world.faults.lag));
      }),
  };
  return {
    table: ownTable,
    // Reads take no time: the caches before them outlive a seed, and must not alter its course.
    blobs: {
      get: blobs.get,
      put: (key, text) => change(() => blobs.put(key, text)),
      deleteIn: (folder, most) => change(() => blobs.deleteIn(folder, most)),
    },
    clock: {
      now: () => clock.now() + skew,
      yield: clock.yield,
      after: (ms, callback) => clock.after(ms, () => process.alive && callback()),
    },
    nudges: sender(world.deliverNudge),
    work: wakingScaler(sender(world.deliverWork), ownTable, sender(world.workers.onWake)),
    alerts: {
      publish: (event) =>
        strikes('alertRefused')
          ? Promise.reject(injectedFault)
          : change(() => world.check('alerted', eventOf(event))),
    },
    launcher: world.launcher?.portFor(process),
    supports: () => true,
    backfillSlots: () => 1,
    owners,
    random: () => random.between(0, 999) / 1000,
    timing,
    schedules: true,
    settings: world.settings,
    actor: process.role,
    newId: world.newId,
  };
}
