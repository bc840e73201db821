/** Tasks that start processes. */
import { chain, makefileOf, mono } from '../graphs.js';
import { median } from '../project.js';
import { measured, millrace, withDags } from './measure.js';

const ROUNDS = 3;

function runOnce(tasks, declare) {
  return withDags(
    `import { execFileSync } from 'node:child_process';
    export default dag('bench', {}, (d) => {
      for (const { id, after } of ${JSON.stringify(tasks)}) ${declare};
    });`,
    async (root) => {
      const run = await millrace(root, 'run', 'bench', '--slots', '4', '--json');
      const times = (field) =>
        Object.values(JSON.parse(run.stdout).tasks).map((task) => Date.parse(task[field]));
      return { ...run, tasksMs: Math.max(...times('endedAt')) - Math.min(...times('startedAt')) };
    },
  );
}

export async function commands(scaled) {
  const tasks = mono.slice(0, scaled(mono.length));
  const Makefile = `SHELL = bash\n${makefileOf(tasks, 'true')}`;
  const [ours, make] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await runOnce(tasks, `d.shell(id, { after }, 'true')`));
    make.push(await withDags('', (root) => measured('make', ['-j4'], root), { Makefile }));
  }
  const of = (runs, field) => median(runs.map((run) => run[field]));
  return {
    'first task to last (ms)': of(ours, 'tasksMs'),
    'make -j4 (ms)': of(make, 'ms'),
    'first task to last / make': of(ours, 'tasksMs') / of(make, 'ms'),
    'whole process / make': of(ours, 'ms') / of(make, 'ms'),
    'CPU of the whole process / make': of(ours, 'cpuMs') / of(make, 'cpuMs'),
  };
}

export async function spawns(scaled) {
  const run = (count) => runOnce(chain(count), `d.task(id, { after }, () => void execFileSync('true'))`);
  const [one, more] = [await run(1), await run(1 + scaled(500))];
  return { 'CPU for each further task (ms)': (more.cpuMs - one.cpuMs) / scaled(500) };
}
