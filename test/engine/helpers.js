import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';

export const ok = () => undefined;
export const fail = () => {
  throw new Error('Broken.');
};
export const takes = (duration) => (ctx) => ctx.sleep(duration);

/** A daily DAG with the id `d`. */
export const daily = (options, build = (d) => void d.task('a', ok)) =>
  dag('d', { schedule: '@daily', ...options }, build);

/** Starts just as the interval of 1 January 2024 ends, and does what is then due. */
export async function begin(definition, options) {
  const sim = await simulate([definition], { now: '2024-01-02', ...options });
  await sim.until(sim.now());
  return sim;
}

export const statesIn = (run) =>
  Object.fromEntries(Object.entries(run.tasks).map(([id, { state }]) => [id, state]));
export const firstRun = async (sim) => (await sim.runs('d'))[0];
export const taskStates = async (sim) => statesIn(await firstRun(sim));
export const runStates = async (sim) => (await sim.runs('d')).map(({ state }) => state);
export const runDates = async (sim) => (await sim.runs('d')).map(({ date }) => date.slice(5));
export const timeOf = (ctx) => ctx.now().toISOString().slice(11, 16);
export const FIRST = { date: '2024-01-01' };
