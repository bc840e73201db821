import { SECOND } from '../../../src/core/time/duration.ts';
import { runDriver } from '../../../src/engine/backfills/run-driver.ts';
import { superviseBackfill } from '../../../src/engine/backfills/supervise.ts';
import { serveNudge } from '../../../src/engine/scheduler/tick.ts';

const POLL = 20 * SECOND;
const RESTARTS = 3;

/** Backfills are stepped by the scheduler, as locally, or by drivers of their own. Either writes in the role `backfill`. */
export function chooseDrivers(world) {
  const launches = new Map();

  function start(launch, restartsLeft) {
    const name = JSON.stringify(launch);
    launches.set(name, undefined);
    const died = () =>
      restartsLeft > 0
        ? world.clock.after(POLL, () => start(launch, restartsLeft - 1))
        : launches.set(name, 'It kept dying.');
    world.spawn('backfill', async (engine, process) => {
      const { crash } = process;
      process.crash = () => (died(), crash());
      try {
        await runDriver(engine, launch, POLL);
        launches.set(name, 'It left.');
      } catch (error) {
        died();
        throw error;
      }
    });
  }

  async function ensure(launch) {
    if (!launches.has(JSON.stringify(launch))) start(launch, RESTARTS);
    return launches.get(JSON.stringify(launch));
  }

  const drivers = world.random.chance(0.5)
    ? { supervise: (engine, id) => superviseBackfill(engine, { ensure }, id) }
    : undefined;
  world.deliverNudge = (nudge) =>
    world.spawn(nudge.subject?.kind === 'backfill' ? 'backfill' : 'scheduler', (engine) =>
      serveNudge({ ...engine, drivers }, nudge),
    );
}
