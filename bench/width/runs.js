/** Runs that hold much, and many runs at once. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { median, MILLRACE } from '../project.js';
import { cpuSeconds } from '../scale/usage.js';
import { millrace, withDags } from './measure.js';

const FIRST = Date.UTC(2020, 3, 1);
const [MINUTE, DAY] = [60_000, 86_400_000];
const moment = (time) => `${new Date(time).toISOString().slice(0, 16)}Z`;
const range = (count, period, from = FIRST) => [
  '--from',
  moment(from),
  '--to',
  moment(from + (count - 1) * period),
];

const MINUTELY = `const minutely = dag('minutely', { schedule: '* * * * *' }, (d) => void d.task('t', () => {}));`;

export function largeOutputs(scaled) {
  return withDags(
    `export default dag('bench', {}, (d) => {
      const after = Array.from({ length: ${scaled(300)} }, (_, at) => d.task('t' + at, () => String(at).padEnd(900_000, 'x')));
      d.shell('last', { after }, 'test $(wc -c < "$MILLRACE_INPUTS") -gt ${scaled(300) * 900_000}');
    });`,
    async (root) => ({
      'run, peak (MB)': (await millrace(root, 'run', 'bench', '--id', 'r', '--slots', '4')).peakMb,
      'status, peak (MB)': (await millrace(root, 'status', 'bench', '--id', 'r')).peakMb,
      'status --json, peak (MB)': (await millrace(root, 'status', 'bench', '--id', 'r', '--json')).peakMb,
    }),
  );
}

async function shareWhileWaiting(root, watchMs) {
  const run = spawn(process.execPath, [MILLRACE, 'run', 'monthly', '--date', '2020-04-01'], { cwd: root });
  const exited = once(run, 'exit');
  let said = '';
  await new Promise((resolve, reject) => {
    run.stderr.on('data', (chunk) => /It waits for minutely/.test((said += chunk)) && resolve());
    void exited.then(() => reject(new Error(said)));
  });
  await delay(watchMs / 3);
  const before = cpuSeconds(run.pid);
  await delay(watchMs);
  const share = (cpuSeconds(run.pid) - before) / (watchMs / 1000);
  run.kill();
  await exited;
  return 100 * share;
}

export function waiting(scaled) {
  return withDags(
    `${MINUTELY}
    export default [minutely, dag('monthly', { schedule: '@monthly' }, (d) => void d.wait('all', { dag: 'minutely' }))];`,
    async (root) => {
      const mark = (count) =>
        millrace(
          root,
          'mark',
          'minutely',
          'success',
          ...range(count, MINUTE, FIRST + 30 * DAY - count * MINUTE),
          '--yes',
        );
      await millrace(root, 'run', 'minutely', '--date', moment(FIRST - MINUTE));
      const none = await shareWhileWaiting(root, scaled(60_000));
      await mark(scaled(43_199));
      return {
        'for every run, share of a core (%)': none,
        'for an early run, share of a core (%)': await shareWhileWaiting(root, scaled(60_000)),
      };
    },
  );
}

export async function poolLine(scaled) {
  const cpuMs = (atOnce) =>
    withDags(
      `export default dag('bench', { schedule: '@daily' }, (d) => void d.task('t', { pools: { db: 1 } }, () => {}));`,
      async (root) => {
        const args = [...range(scaled(1_000), DAY), '--max-runs', String(atOnce), '--slots', '4', '--yes'];
        return (await millrace(root, 'backfill', 'bench', ...args)).cpuMs;
      },
      { 'millrace.config.ts': 'export default { pools: { db: { slots: 2 } } };' },
    );
  const [few, all] = [[], []];
  for (let round = 0; round < 3; round++) {
    few.push(await cpuMs(16));
    all.push(await cpuMs(scaled(1_000)));
  }
  return { '16 runs at once, CPU (ms)': median(few), 'all at once / 16, CPU': median(all) / median(few) };
}

export async function marks(scaled) {
  const mark = (count) =>
    withDags(`${MINUTELY} export default minutely;`, (root) =>
      millrace(root, 'mark', 'minutely', 'success', ...range(count, MINUTE), '--yes'),
    );
  const [tenth, all] = [await mark(scaled(4_320)), await mark(scaled(43_200))];
  return {
    'runs a second': scaled(43_200) / (all.ms / 1000),
    'CPU (ms)': all.cpuMs,
    'CPU / that of a tenth of the runs': all.cpuMs / tenth.cpuMs,
  };
}
