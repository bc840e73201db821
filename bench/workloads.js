/** Graphs under a standing engine, warmed by one small run. On `workloads`, Millrace is compared with other engines. */
import { runToEnd, SLOTS, withDev } from './dev.js';
import { chain, layers } from './graphs.js';
import { inProject, median, writeDag } from './project.js';

const ROUNDS = 3;
const IDEAL_MS = 2000;
const WORKLOADS = {
  'chain-200': chain(200),
  'layers-1400': layers(...Array(21).fill(64), 56),
  'fanout-10000': layers(10_000),
};

async function medianMs(engine, dag) {
  const times = [];
  while (times.length < ROUNDS) times.push(await runToEnd(engine, dag));
  return median(times);
}

function workloads() {
  return inProject(layers(20, 20), {}, (root) => {
    for (const [dag, tasks] of Object.entries(WORKLOADS)) writeDag(root, dag, tasks);
    return withDev(root, async (engine) => {
      const figures = {};
      await runToEnd(engine, 'bench');
      for (const dag of Object.keys(WORKLOADS))
        figures[`${dag}, request to end (ms)`] = await medianMs(engine, dag);
      return figures;
    });
  });
}

/** Tasks that wait on a timer. The ideal is what they would take if the engine took no time at all. */
function durations() {
  const cases = [10, 100].flatMap((ms) => {
    const turns = IDEAL_MS / ms;
    return [
      { dag: `chain-${ms}ms`, ms, tasks: chain(turns) },
      { dag: `layers-${ms}ms`, ms, tasks: layers(...Array(turns / 4).fill(4 * SLOTS)) },
    ];
  });
  return inProject(layers(20, 20), {}, (root) => {
    for (const { dag, ms, tasks } of cases)
      writeDag(root, dag, tasks, { body: `() => new Promise((resolve) => setTimeout(resolve, ${ms}))` });
    return withDev(root, async (engine) => {
      const figures = {};
      await runToEnd(engine, 'bench');
      for (const { dag } of cases) figures[`${dag} / its ideal`] = (await medianMs(engine, dag)) / IDEAL_MS;
      return figures;
    });
  });
}

export const benchmarks = { workloads, durations };
