/** The local engine, as users run it: the real command, real child processes, and synced writes. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { chain, copies, makefileOf, mono } from './graphs.js';
import { familyOf, inProject, median, megabytes, MILLRACE, timed } from './project.js';

const ROUNDS = 5;

function runOnce(tasks, body) {
  return inProject(tasks, { body }, async (root) => {
    const { ms, stdout, peakMb } = await timed(
      process.execPath,
      [MILLRACE, 'run', 'bench', '--slots', '4', '--json'],
      root,
    );
    const results = Object.values(JSON.parse(stdout).tasks);
    if (results.filter(({ state }) => state === 'success').length !== tasks.length)
      throw new Error('A task did not succeed.');
    const times = (field) => results.map((task) => Date.parse(task[field]));
    return {
      processMs: ms,
      tasksMs: Math.max(...times('endedAt')) - Math.min(...times('startedAt')),
      peakMb,
      results,
    };
  });
}

function makeOnce(tasks) {
  return inProject(tasks, {}, async (root) => {
    writeFileSync(join(root, 'Makefile'), makefileOf(tasks));
    return (await timed('make', ['-j4'], root)).ms;
  });
}

async function graphs() {
  const [small, large, make] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    small.push(await runOnce(mono));
    large.push(await runOnce(copies(mono, 10)));
    make.push(await makeOnce(mono));
  }
  const of = (runs, field) => median(runs.map((run) => run[field]));
  return {
    'mono-1400, first task to last (ms)': of(small, 'tasksMs'),
    'mono-1400, whole process (ms)': of(small, 'processMs'),
    'mono-1400, make -j4 (ms)': median(make),
    'mono-1400, first task to last / make': of(small, 'tasksMs') / median(make),
    'mono-1400, whole process / make': of(small, 'processMs') / median(make),
    '14,000 tasks, first task to last (ms)': of(large, 'tasksMs'),
    '14,000 / 1,400, first task to last': of(large, 'tasksMs') / of(small, 'tasksMs'),
    '14,000 / 1,400, whole process': of(large, 'processMs') / of(small, 'processMs'),
    '14,000 tasks, engine peak (MB)': Math.max(...large.map((run) => run.peakMb)),
  };
}

/** Each task reads the clock itself, so a gap is all that lies between one task's code and the next's. */
async function gap() {
  const medians = [];
  for (let round = 0; round < ROUNDS; round++) {
    const { results } = await runOnce(chain(50), '() => Number(process.hrtime.bigint()) / 1e6');
    medians.push(median(results.slice(1).map((task, at) => task.output - results[at].output)));
  }
  return { 'chain-50, median gap (ms)': median(medians) };
}

/** `millrace dev` runs mono-1400's latest interval, idles for a minute, and is then watched for 30 s. */
function idle() {
  return inProject(mono, { options: { schedule: '0 0 29 2 *' } }, async (root) => {
    const dev = spawn(process.execPath, [MILLRACE, 'dev'], { cwd: root });
    let said = '';
    await new Promise((resolve, reject) => {
      dev.stderr.on('data', (chunk) => /: success/.test((said = said.slice(-200) + chunk)) && resolve());
      dev.on('exit', () => reject(new Error(said)));
    });
    await delay(60_000);
    const ticks = () =>
      familyOf(dev.pid).reduce((sum, { fields }) => sum + Number(fields[11]) + Number(fields[12]), 0);
    const pss = familyOf(dev.pid).reduce((sum, { pid }) => sum + megabytes(pid, 'smaps_rollup', 'Pss'), 0);
    const before = ticks();
    await delay(30_000);
    const percent = (ticks() - before) / 30;
    dev.kill();
    await once(dev, 'exit');
    return { 'idle dev, summed PSS (MB)': pss, 'idle dev, share of a core (%)': percent };
  });
}

async function year() {
  const { dag } = await import('millrace');
  const { simulate } = await import('millrace/testing');
  const daily = dag('daily', { schedule: '30 17 * * *', timezone: 'America/New_York' }, (d) => {
    for (const { id, after } of chain(4)) d.task(id, { after }, (ctx) => ctx.date);
  });
  const began = performance.now();
  const sim = await simulate([daily], { now: '2023-01-01' });
  await sim.until('2024-01-01');
  const succeeded = (await sim.runs('daily')).filter(({ state }) => state === 'success');
  if (succeeded.length !== 366) throw new Error(`${succeeded.length} runs succeeded.`);
  return { 'a simulated year of 4 daily tasks (ms)': performance.now() - began };
}

export const benchmarks = { graphs, gap, year, idle };
