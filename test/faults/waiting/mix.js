/** What the scenario gains with sensors, "later", waits, signals, jobs, pools and callbacks. */
import { InputError } from '../../../src/core/input-error.ts';
import { defaultSettings } from '../../../src/core/settings.ts';
import { MINUTE } from '../../../src/core/time/duration.ts';
import { readDag } from '../../../src/engine/known-dag.ts';
import { signal } from '../../../src/engine/waits/signals.ts';
import { failuresAreTold } from '../checkers/failures.js';
import { jobsAreTracked } from '../checkers/jobs.js';
import { poolsHold } from '../checkers/pools.js';
import { waitsEndInTime } from '../checkers/waits.js';
import { pools, waitingPlan } from './plans.js';
import { waitingSandbox } from './sandbox.js';

/** Somebody signals most of the runs that have a wait for it, before or after that wait has begun. */
function sendSignals(world) {
  const { records, random, clock } = world;
  for (const run of records.dags().flatMap(({ id }) => records.runs(id))) {
    const isAwaited = records
      .tasksOf(run)
      .some((task) => task.signal && ['pending', 'waiting'].includes(task.state));
    if (!isAwaited || random.chance(0.3)) continue;
    world.spawn('signaller', async (engine) => {
      try {
        await signal(engine, await readDag(engine, run.dag), 'go', { id: run.id });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    });
  }
  clock.after(random.between(1, 6 * MINUTE), () => sendSignals(world));
}

export const waitingMix = {
  checkers: [poolsHold, jobsAreTracked, failuresAreTold, waitsEndInTime],
  vary: waitingPlan,
  begin(world) {
    world.jobs = new Map();
    world.settings = { ...defaultSettings, pools, on: ['run.failed'] };
    world.sandboxFor = waitingSandbox;
    sendSignals(world);
  },
};
