/**
 * Usage: node test/fuzz/main.js [INPUTS [SEED [MOST_MS]]]. Gives each parser that many mutated inputs, in a thread
 * with little memory. With MOST_MS, an input that takes more CPU than that is a failure too.
 */
import { writeSync } from 'node:fs';
import { isMainThread, Worker } from 'node:worker_threads';
import { randomOf } from '../faults/random.js';

const HEAP_MB = 128;
const LONGEST = 100_000;
const PIECES = [
  ...' \t\n\r\0"\'`\\/.,:;*#%@<>{}[]()+-=_09aLWZ\u00a0\u2212\uff11\ufeff\ud800😀',
  '99999999999999999999',
  '1e999',
  '__proto__',
];
const [inputs = 20_000, seed = 1, mostMs = Infinity] = process.argv.slice(2).map(Number);

function mutated(random, samples) {
  let text = random.pick(samples);
  for (let edits = random.between(1, 3); edits > 0; edits--) {
    const from = random.between(0, text.length);
    const to = Math.min(from + random.between(0, 4), text.length);
    const own = text.slice(from, to);
    const piece = random.chance(0.01)
      ? (own + random.pick(['', ...PIECES])).repeat(random.between(100, 20_000))
      : random.pick([
          '',
          own + own,
          random.pick(PIECES),
          String(random.between(0, 70)),
          random.pick(samples).slice(from),
        ]);
    text = (text.slice(0, from) + piece + text.slice(to)).slice(0, LONGEST);
  }
  return text;
}

async function fuzz() {
  const { InputError } = await import('../../dist/src/core/base/errors.js');
  for (const [name, [samples, parse]] of Object.entries((await import('./parsers.js')).parsers)) {
    const [random, counted] = [randomOf(seed), { taken: 0, refused: 0, faults: [] }];
    for (let at = 0; at < inputs; at++) {
      const [text, began] = [mutated(random, samples), process.cpuUsage()];
      const fault = (what) =>
        counted.faults.push(`${JSON.stringify(text.slice(0, 80))} (${text.length}): ${what.slice(0, 200)}`);
      try {
        parse(text);
        counted.taken++;
      } catch (error) {
        if (error instanceof InputError) counted.refused++;
        else fault(String(error));
      }
      const ms = process.cpuUsage(began).user / 1000;
      if (ms > mostMs) fault(`It took ${Math.round(ms)} ms.`);
      if (counted.faults.length >= 3) break;
    }
    writeSync(1, `${JSON.stringify({ name, ...counted })}\n`);
    if (counted.faults.length > 0) process.exitCode = 1;
  }
}

if (isMainThread) {
  const options = { argv: process.argv.slice(2), resourceLimits: { maxOldGenerationSizeMb: HEAP_MB } };
  new Worker(new URL(import.meta.url), options).on('exit', (code) => (process.exitCode = code));
} else await fuzz();
