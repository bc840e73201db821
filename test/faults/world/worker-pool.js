/** The real scaler and workers, with their queues, on a scripted fleet. */
import { memoryQueue, MINUTE, runWorker, stepWorkers, tiers } from '../product.js';
import { noFaults } from './faults.js';
import { createFleet } from './fleet.js';
import { scriptedRunner } from './sandbox.js';

const SCALER_TIMEOUT = MINUTE;
/** After this many calm steps in a row with no work, no worker and no write, the scaler has nothing more to show. */
const IDLE_STEPS = 4;

/** `poll` is the time between a worker's looks at an empty queue. A test may replace any method. */
export function createWorkerPool(world, poll) {
  const queues = Object.values(tiers).map(() => memoryQueue(world.clock));
  const fleet = createFleet(world, boot);
  let idleSteps = 0;

  function boot(machine) {
    const { id, interruption } = machine;
    async function work(engine, process) {
      const runner = scriptedRunner(world, engine, Object.assign(process, { machine }));
      const queue = { receive: (...limits) => process.network.change(() => pool.receive(...limits)) };
      const { onError } = world;
      await runWorker(engine, { id, runner, queue, interrupted: interruption.signal, poll, onError });
      fleet.kill(machine, 'It exited.');
    }
    return world.spawn('worker', work, { longLived: true, onCrash: () => fleet.kill(machine) });
  }

  const pool = {
    fleet,
    isIdle: () => idleSteps >= IDLE_STEPS && fleet.alive().length === 0,
    stir: () => void (idleSteps = 0),
    enqueue(body, tier) {
      pool.stir();
      void queues[tier].send([{ body, tier, key: world.newId() }]);
    },
    async receive(most, lastTier) {
      for (const queue of queues) {
        const messages = await queue.receive(most, lastTier);
        if (messages.length > 0) return messages;
      }
      return [];
    },
    async backlog() {
      const depths = await Promise.all(queues.map((queue) => queue.depth()));
      const all = depths.reduce((sum, depth) => sum + depth);
      const wanted = all + fleet.alive().length + world.records.workers().length + world.settings.workers.min;
      idleSteps = wanted === 0 && world.faults === noFaults ? idleSteps + 1 : 0;
      return { all, background: depths[tiers.background] };
    },
    onMinute: () => pool.scale(),
    onWake: (arrived) => pool.scale(arrived),
    scale(arrived) {
      const { version } = fleet;
      function main(engine, { network: { read, change } }) {
        const compute = {
          version,
          launch: (member) => change(() => fleet.launch(member, version)),
          list: (handles) => read(() => fleet.list(handles)),
          stop: (handle) => change(() => fleet.stop(handle)),
        };
        return stepWorkers(engine, { compute, backlog: () => read(pool.backlog) }, arrived);
      }
      world.spawn('scaler', main, { timeout: SCALER_TIMEOUT });
    },
  };
  return pool;
}
