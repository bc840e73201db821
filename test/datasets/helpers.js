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

/** Each stale result as `dag day task`, in the order given. */
export const staleIn = async (sim, selection) =>
  (await sim.stale(selection)).map(({ dag, date, task }) => `${dag} ${Number(date.slice(8))} ${task}`);
export const on = (day) => ({ date: `2024-01-${String(day).padStart(2, '0')}` });
export const daily = (id, build, options) => dag(id, { schedule: '@daily', ...SINCE, ...options }, build);

/** Clears tasks on a day of January, and lets them run. */
export async function redo(sim, id, day, options) {
  await sim.clear(id, { ...on(day), ...options });
  await sim.work();
}
