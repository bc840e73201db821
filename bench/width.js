/**
 * What users call, at sizes that were once slow. `CASES=commands,pool` chooses among the cases, and `SCALE=0.1` shrinks them.
 * A case takes a function that scales a count, and resolves to its figures. To add one, list it here.
 */
import { manyFiles } from './width/files.js';
import { largeOutputs, marks, poolLine, waiting } from './width/runs.js';
import { commands, spawns } from './width/processes.js';

const cases = {
  files: manyFiles,
  commands,
  spawns,
  outputs: largeOutputs,
  waiting,
  pool: poolLine,
  mark: marks,
};

async function width() {
  const scaled = (count) => Math.ceil(count * Number(process.env.SCALE ?? 1));
  const figures = {};
  for (const name of process.env.CASES?.split(',') ?? Object.keys(cases)) {
    if (!Object.hasOwn(cases, name))
      throw new Error(`There is no case "${name}". Choose from ${Object.keys(cases).join(', ')}.`);
    for (const [what, value] of Object.entries(await cases[name](scaled)))
      figures[`${name}: ${what}`] = value;
  }
  return figures;
}

export const benchmarks = { width };
