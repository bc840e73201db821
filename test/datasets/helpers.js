import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';

export const ok = () => undefined;
export const SINCE = { start: '2024-01-01', catchup: 'all' };

/** A daily DAG with the one task `t`. */
export const oneTask = (id, task, run = ok, options = {}) =>
  dag(id, { schedule: '@daily', ...SINCE, ...options }, (d) => d.task('t', task, run));

/** Does what is due by a time. `work()` then does what has been asked for since, and takes an hour. */
export async function simulateTo(now, dags, options) {
  const sim = await simulate(dags, { now, ...options });
  await sim.until(now);
  return { ...sim, work: () => sim.until(new Date(sim.now().getTime() + 3_600_000)) };
}

export const stateOn = async (sim, id, date, task = 't') =>
  (await sim.runs(id)).find((run) => run.date === date)?.tasks[task].state;
