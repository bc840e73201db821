/** Early warning: the real engine, on the virtual clock, over a real workflow's runtimes with noise and delays. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dag } from 'millrace';
import { simulate } from 'millrace/testing';

const DEADLINE_SECONDS = 548;
const LEAD_MS = 60_000;
const SIGMA = 0.2;
const HOUR_MS = 3_600_000;
const START = Date.parse('2030-01-01T00:00Z');

/** Mulberry32. */
function randomOf(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Each task's seconds in one run. */
function drawRun(tasks, random) {
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const seconds = tasks.map((task) => task.seconds * Math.exp(SIGMA * normal()));
  if (random() < 0.3) seconds[Math.floor(random() * tasks.length)] += 60 + 540 * random();
  return seconds;
}

/** Every run counts, even the first, which has no history to go by. */
async function warning() {
  const { GRAPHS, SEED = 1, RUNS = 1000 } = process.env;
  if (!GRAPHS) {
    console.log('warning is skipped: set GRAPHS to a folder that holds airrflow.json.');
    return {};
  }
  const { tasks } = JSON.parse(readFileSync(join(GRAPHS, 'airrflow.json'), 'utf8'));
  const random = randomOf(Number(SEED));
  const draws = Array.from({ length: Number(RUNS) }, () => drawRun(tasks, random));
  const options = {
    schedule: '@hourly',
    deadline: `${DEADLINE_SECONDS}s`,
    maxActiveTasks: tasks.length,
    defaults: { timeout: '30m' },
  };
  const definition = dag('airrflow', options, (d) => {
    for (const [at, { id, after }] of tasks.entries()) {
      const secondsIn = (ctx) => draws[(ctx.interval.end - START) / HOUR_MS][at];
      d.task(id, { after }, (ctx) => ctx.sleep(`${Math.max(Math.round(secondsIn(ctx) * 1000), 1)}ms`));
    }
  });
  const sim = await simulate([definition], { now: new Date(START) });
  await sim.until(new Date(START + draws.length * HOUR_MS - 1));

  const events = await sim.events();
  const timesOf = (type) =>
    new Map(events.filter((event) => event.type === type).map(({ run, at }) => [run, Date.parse(at)]));
  const [missed, warned] = [timesOf('deadline.missed'), timesOf('deadline.at_risk')];
  const leads = [...missed].map(([run, at]) => at - (warned.get(run) ?? at)).sort((a, b) => a - b);
  const falseWarnings = [...warned.keys()].filter((run) => !missed.has(run)).length;
  return {
    'early warning: runs': draws.length,
    'early warning: misses': missed.size,
    'early warning: misses warned of 60 s ahead (%)':
      (100 * leads.filter((lead) => lead >= LEAD_MS).length) / missed.size,
    'early warning: median lead (s)': (leads[leads.length >> 1] ?? NaN) / 1000,
    'early warning: punctual runs with a warning (%)': (100 * falseWarnings) / (draws.length - missed.size),
  };
}

export const benchmarks = { warning };
