import { expect, test } from 'vitest';
import { createProject, dagFile, isAlive, tasksOf } from '../support/project.js';

const projectOf = (tasks, env) =>
  createProject({ 'dags/main.ts': `import cp from 'node:child_process';${dagFile('main', tasks)}` }, env);

test('a task that loops, exits, runs out of memory or drops a rejection fails alone', async () => {
  const project = projectOf(
    `const pid = () => note('pids', process.pid);
    const bad = [
      d.task('loops', { timeout: '200ms' }, () => { pid(); for (;;); }),
      d.task('exits', () => { pid(); process.exit(0); }),
      d.task('hoards', () => { pid(); for (const all = []; ; ) all.push(new Array(1e5).fill(0.5)); }),
      d.task('rejects', () => { pid(); Promise.reject(new Error('dropped')); }),
      d.task('sleeps', { timeout: '200ms' }, (ctx) => ctx.sleep('1h')),
    ];
    d.task('beside', () => gate('after'));
    d.task('after', { after: bad, rule: 'all_done' }, () => note('after'));`,
    { NODE_OPTIONS: '--max-old-space-size=96' },
  );
  const { code, value } = await project.json('run');
  const failed = (text) => ({ state: 'failed', tries: 1, reason: expect.stringContaining(text) });
  expect(value.tasks).toMatchObject({
    loops: failed('timed out after 200ms'),
    exits: failed('exited with code 0'),
    hoards: failed('ran out of memory'),
    rejects: failed('dropped'),
    beside: { state: 'success', tries: 1 },
    after: { state: 'success', tries: 1 },
  });
  expect(code).toBe(1);
  expect((await project.run('logs', 'main', 'sleeps')).stdout).toBe('It timed out after 200ms.\n');
  expect(project.lines('pids').map(isAlive)).toEqual([false, false, false, false]);
});

test('what a task leaves running is gone before the next task starts, and a process that had to be killed fails it', async () => {
  const ways = {
    timer: `d.task('timer', o, () => { setInterval(() => {}, 1000); note('pids', process.pid); })`,
    background: `d.shell('background', o, 'sleep 600 & echo $! >> pids')`,
    setsid: `d.shell('setsid', o, 'setsid sleep 600 & echo $! >> pids')`,
    bare: `d.shell('bare', o, 'env -i setsid sleep 600 & until [ $(ps -o sid= -p $!) = $! ]; do :; done; echo $! >> pids')`,
    detached: `d.task('detached', o, () => {
      const child = cp.spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
      child.unref();
      note('pids', child.pid);
    })`,
    sync: `d.task('sync', o, () => { cp.execSync('sleep 600 & echo $! >> pids', { stdio: 'ignore' }); })`,
  };
  const pairs = Object.entries(ways).map(
    ([id, task]) =>
      `d.task('after_${id}', { after: ${task.replaceAll('pids', `${id}.pid`)}, rule: 'all_done' }, () => { note('${id}.at'); return gate('go'); });`,
  );
  const project = projectOf(`const o = {}; ${pairs.join('\n')}`);
  const run = project.start('run', '--slots', '6', '--json');
  await Promise.all(
    Object.keys(ways).map(async (id) => {
      await project.noted(`${id}.at`);
      expect(project.read(`${id}.pid`)).toMatch(/^\d+\n$/);
      expect(isAlive(project.read(`${id}.pid`).trim()), id).toBe(false);
    }),
  );
  project.write('go');
  const { tasks } = JSON.parse((await run.ended).stdout);
  const killed = {
    state: 'failed',
    reason: expect.stringContaining('left "sleep" running, which was killed'),
  };
  expect(tasks).toMatchObject({
    timer: { state: 'success' },
    background: killed,
    setsid: killed,
    bare: killed,
    detached: killed,
    sync: killed,
  });
});

test('a flood of output is cut, and keeps its start and its end', async () => {
  const project = projectOf(`d.task('floods', () => {
    console.log('first');
    for (let i = 0; i < 300; i++) console.log('x'.repeat(100_000));
    console.log('last');
  });`);
  const { code, stderr } = await project.run('run');
  expect(code).toBe(0);
  expect(stderr).toContain('The rest is in "millrace logs"');
  const { stdout } = await project.run('logs', 'main', 'floods');
  expect(stdout.replace(/(x+\n)+/g, '…')).toMatch(
    /^first\n…\[The log is too long: [\d,]+ characters are cut here.]\n…last\n$/,
  );
});

test('one warm process serves task after task, even those that start a process and leave none', async () => {
  const project = projectOf(`
    const a = d.task('a', () => (cp.execFileSync('true'), process.pid));
    const b = d.shell('b', { after: a }, 'echo $PPID > "$MILLRACE_OUTPUT"');
    const c = d.task('c', { after: b }, () => new Promise((resolve) => cp.exec('true', () => resolve(process.pid))));
    const helped = d.task('helped', { after: c }, () => {
      const helper = cp.spawn('cat');
      for (const handle of [helper, ...helper.stdio]) handle.unref();
      return process.pid;
    });
    d.task('last', { after: helped }, () => process.pid);`);
  const { a, b, c, helped, last } = tasksOf((await project.json('run', '--slots', '1')).value, 'output');
  expect(a).toBeTypeOf('number');
  expect([b, c, helped]).toEqual([a, a, a]);
  expect(last).not.toBe(a);
});

test.runIf(process.platform === 'linux')(
  'a command is started with no shell before it, and yet under the guard',
  async () => {
    const project = projectOf(`
    const [channels, fs] = ['diagnostics_channel', 'fs'].map(process.getBuiltinModule);
    const started = [];
    channels.subscribe('child_process', (message) => started.push(message.process));
    const a = d.shell('a', ['cp', '/proc/self/limits', '/proc/self/oom_score_adj', '.']);
    d.task('b', { after: a }, () => [started.map((one) => one.spawnfile), fs.readFileSync('/proc/self/limits', 'utf8')]);`);
    const [programs, limits] = (await project.json('run', '--slots', '1')).value.tasks.b.output;
    expect(programs).toEqual(['cp']);
    expect(limits).toMatch(/file locks +2\d{14} /);
    expect([project.read('limits'), project.read('oom_score_adj')]).toEqual([limits, '1000\n']);
  },
);

test('--slots tasks run at once, and no more', async () => {
  const project = projectOf(`for (let i = 0; i < 8; i++) d.task('t' + i, async () => {
    note('steps', 1);
    await gate('go');
    note('steps', -1);
  });`);
  const run = project.start('run', '--slots', '2', '--id', 'wide');
  await project.noted('steps', 2);
  const states = Object.values(tasksOf((await project.json('status', 'main', '--id', 'wide')).value));
  expect(states.filter((state) => state === 'running')).toHaveLength(2);
  project.write('go');
  expect((await run.ended).code).toBe(0);
  let atOnce = 0;
  expect(Math.max(...project.lines('steps').map((step) => (atOnce += Number(step))))).toBe(2);
});
