/** Plays a range of seeds on every core. See README.md. */
import { availableParallelism } from 'node:os';
import { Command, InvalidArgumentError } from 'commander';
import { startPlayer } from './start-player.js';

const PROGRESS_EVERY = 500;

function parseRange(text) {
  const [, from, to = from] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(text) ?? [];
  if (!(Number(from) <= Number(to)))
    throw new InvalidArgumentError('Write one seed, or a range like 1-20000.');
  return [Number(from), Number(to)];
}

function parseCount(text) {
  if (!/^[1-9]\d{0,2}$/.test(text)) throw new InvalidArgumentError('Write a whole number from 1 to 999.');
  return Number(text);
}

const shown = (number) => Math.round(number).toLocaleString('en-US');

function printTotals(totals) {
  for (const [group, counts] of Object.entries(totals)) {
    console.log(`\n${group}`);
    for (const name of Object.keys(counts).sort())
      console.log(`${shown(counts[name]).padStart(14)}  ${name}`);
  }
}

async function soak([from, to], { processes, trace, bail }) {
  const [totals, failed] = [{}, []];
  let [next, played, cpuMs] = [from, 0, 0];
  const progress = () =>
    `${shown(played)} of ${shown(to - from + 1)} seeds, ${failed.length} failed, ` +
    `${shown(cpuMs / played)} ms of CPU each, ${shown(process.uptime())} s`;

  function takeIn(seed, result) {
    for (const line of result.trace) console.log(line);
    for (const [group, counts] of Object.entries(result.totals ?? {}))
      for (const [name, count] of Object.entries(counts))
        (totals[group] ??= {})[name] = (totals[group][name] ?? 0) + count;
    if (result.failure) {
      failed.push(seed);
      console.log(`Seed ${seed} failed. ${result.failure}\n  Replay: npm run soak -- ${seed} --trace`);
    }
    cpuMs += result.cpuMs;
    if (++played % PROGRESS_EVERY === 0) console.log(progress());
  }

  async function keepPlaying() {
    const player = startPlayer();
    while (next <= to && !(bail && failed.length > 0)) {
      const seed = next++;
      takeIn(seed, await player.play(seed, { traced: trace }));
    }
    player.stop();
  }

  await Promise.all(Array.from({ length: processes }, keepPlaying));
  printTotals(totals);
  console.log(`\n${progress()}`);
  if (failed.length === 0) return;
  console.log(`Failed: ${failed.sort((a, b) => a - b).join(' ')}`);
  process.exitCode = 1;
}

await new Command('npm run soak --')
  .argument('[seeds]', 'one seed, or a range', parseRange, [1, 100_000])
  .option('--processes <count>', 'how many play at once', parseCount, availableParallelism())
  .option('--trace', 'print every write, call and crash')
  .option('--bail', 'stop at the first failure')
  .action(soak)
  .parseAsync();
