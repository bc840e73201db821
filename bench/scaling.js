/** Three ways to size the worker pool, through the real scheduler, scaler and workers on the virtual clock. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const RUNS = 12;
const POOL = { max: 10, slots: 4 };

const policies = {
  'fixed at max': ({ settings }) => (settings.workers.min = POOL.max),
  'one each 5 minutes'(world) {
    let minutes = 0;
    world.pool.onWake = () => undefined;
    world.pool.onMinute = () => {
      if (minutes++ % 5 !== 0) return;
      world.settings.workers.max = Math.min(world.fleet.alive().length + 1, POOL.max);
      world.pool.scale();
    };
  },
  ours: () => undefined,
};

async function replay(tasks, policy) {
  const { createPoolWorld } = await import('../test/support/pool-world.js');
  const world = await createPoolWorld({ bwa: tasks }, POOL);
  const { api, clock, fleet } = world;
  policy(world);
  // The fixed pool is up before the day begins.
  await world.runFor('5m');
  const start = clock.now();
  const minutes = [];
  for (let count = 0; count < RUNS; count++) {
    const asked = clock.now();
    const { run } = await api.trigger({ dag: 'bwa' });
    await world.runFor('2h');
    const { state, endedAt } = await api.getRun({ dag: 'bwa', id: run });
    if (state !== 'success') throw new Error(`A run is ${state} after two hours.`);
    minutes.push((Date.parse(endedAt) - asked) / MINUTE);
  }
  const lives = fleet.machines.map(
    ({ launchedAt, endedAt = clock.now() }) => endedAt - Math.max(launchedAt, start),
  );
  const hours = lives.reduce((sum, life) => sum + life) / HOUR;
  return { minutes, hours, killed: world.tries.filter(({ finishedAt }) => !finishedAt).length };
}

async function scaling() {
  const file = join(process.env.GRAPHS ?? '', 'bwa.json');
  if (!process.env.GRAPHS || !existsSync(file)) {
    console.log('scaling is skipped: set GRAPHS to a folder that holds bwa.json.');
    return {};
  }
  const { tasks } = JSON.parse(readFileSync(file, 'utf8'));
  const figures = {};
  let fixed;
  for (const [name, policy] of Object.entries(policies)) {
    const result = await replay(tasks, policy);
    const { minutes, hours, killed } = result;
    fixed ??= result;
    Object.assign(figures, {
      [`bwa, ${name}: longest run (min)`]: Math.max(...minutes),
      [`bwa, ${name}: most behind the fixed pool (min)`]: Math.max(
        ...minutes.map((one, at) => one - fixed.minutes[at]),
      ),
      [`bwa, ${name}: worker-hours a day`]: hours,
      [`bwa, ${name}: of the fixed pool's (%)`]: (100 * hours) / fixed.hours,
      [`bwa, ${name}: tasks killed`]: killed,
    });
  }
  return figures;
}

export const benchmarks = { scaling };
