/**
 * A chain of tasks beside 10,000 sensors that check each minute, and the same chain alone. Two `millrace dev`
 * engines take turns, and the other is frozen while the lone chain runs, so both meet the same noise.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { chain } from './graphs.js';
import { inProject, median, megabytes, MILLRACE } from './project.js';

const SENSORS = 10_000;
const CHAIN = 200;
/** A whole period of the sensors, so that it holds 10,000 checks wherever they fall. */
const MEASURED_MS = 60_000;

const SENSOR_DAG = `import { dag } from 'millrace';
export default dag('sensors', (d) => {
  for (let at = 0; at < ${SENSORS}; at++) d.sensor('s' + at, () => false);
});`;

async function until(check) {
  for (; ; await delay(250)) {
    const value = await check();
    if (value) return value;
  }
}

function withEngine(files, measure) {
  return inProject(chain(CHAIN), {}, async (root) => {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(root, 'dags', name), text);
    const dev = spawn(process.execPath, [MILLRACE, 'dev', '--port', '0', '--slots', '4'], { cwd: root });
    const exited = once(dev, 'exit');
    let said = '';
    for (const stream of [dev.stdout, dev.stderr])
      stream.on('data', (chunk) => said.length < 1e4 && (said += chunk));
    try {
      const [url] = await until(() => {
        if (dev.exitCode !== null) throw new Error(said);
        return /http:\/\/127\.0\.0\.1:\d+/.exec(said);
      });
      const api = async (path, method) => (await fetch(`${url}/api/dags/${path}`, { method })).json();
      return await measure({ dev, api });
    } finally {
      dev.kill('SIGCONT');
      dev.kill();
      await exited;
    }
  });
}

async function chainMs({ api }) {
  const { run } = await until(() => api('bench/trigger', 'POST').then((reply) => reply.run && reply));
  await until(async () => (await api('bench')).runs.find((one) => one.run === run)?.state === 'success');
  const tasks = Object.values((await api(`bench/run?id=${run}`)).tasks);
  return Date.parse(tasks.at(-1).endedAt) - Date.parse(tasks[0].startedAt);
}

async function checksOf({ api }, task) {
  return (await api(`sensors/task?task=s${task}`)).tries?.[0]?.reschedules ?? -1;
}

async function compare(busy, quiet) {
  await until(async () => (await busy.api('sensors/trigger', 'POST')).run);
  await until(async () => (await checksOf(busy, SENSORS - 1)) >= 0);
  for (let warming = 0; warming < 3; warming++) for (const engine of [busy, quiet]) await chainMs(engine);
  await until(async () => (await checksOf(busy, 0)) >= 1);

  const sample = Array.from({ length: 100 }, (_, at) => (at * SENSORS) / 100);
  const checks = async () => mean(await Promise.all(sample.map((task) => checksOf(busy, task)))) * SENSORS;
  const [beside, alone] = [[], []];
  const [checksBefore, began] = [await checks(), performance.now()];
  while (performance.now() - began < MEASURED_MS) {
    for (let turn = 0; turn < 3; turn++) beside.push(await chainMs(busy));
    busy.dev.kill('SIGSTOP');
    alone.push(await chainMs(quiet));
    busy.dev.kill('SIGCONT');
  }
  return {
    [`chain-${CHAIN} alone, mean (ms)`]: mean(alone),
    [`chain-${CHAIN} beside 10,000 sensors, mean (ms)`]: mean(beside),
    'beside / alone, means': mean(beside) / mean(alone),
    'beside / alone, medians': median(beside) / median(alone),
    'checks a minute meanwhile': (((await checks()) - checksBefore) * 60_000) / (performance.now() - began),
    '10,000 sensors, engine peak (MB)': megabytes(busy.dev.pid, 'status', 'VmHWM'),
  };
}

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

export const benchmarks = {
  sensors: () =>
    withEngine({ 'sensors.ts': SENSOR_DAG }, (busy) => withEngine({}, (quiet) => compare(busy, quiet))),
};
