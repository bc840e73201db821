/** A child process that plays the seeds that it is sent, one at a time. */
import { plantedInDatasets } from './datasets/planted.js';
import { playDatasets } from './datasets/scenario.js';
import { plantedInItems } from './items/planted.js';
import { playItems } from './items/scenario.js';
import { planted } from './planted.js';
import { playSeed } from './scenario.js';

function scenarioOf(seed, plant) {
  if (plant ? plant in plantedInItems : seed % 4 === 0) return playItems;
  return (plant ? plant in plantedInDatasets : seed % 16 === 2) ? playDatasets : playSeed;
}

process.on('message', async ({ seed, traced, plant }) => {
  const trace = [];
  const before = process.cpuUsage();
  const play = scenarioOf(seed, plant);
  const outcome = await play(seed, traced ? (line) => trace.push(line) : undefined, planted[plant]).then(
    (totals) => ({ totals }),
    (error) => ({ failure: error.code === 'ERR_ASSERTION' ? error.message : error.stack }),
  );
  const { user, system } = process.cpuUsage(before);
  process.send({ ...outcome, trace, cpuMs: (user + system) / 1000 });
});
