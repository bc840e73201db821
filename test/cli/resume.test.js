import { expect, test } from 'vitest';
import { createProject, dagFile, isAlive, tasksOf, until } from '../support/project.js';

const TASKS = `
  const first = d.task('first', () => { note('first'); return 7; });
  d.task('slow', { after: first }, async (ctx) => { note('pids', process.pid); await gate('go'); return ctx.output(first); });
  d.shell('shell', { after: first }, 'if [ ! -e go ]; then setsid sleep 600 & echo $! >> pids; wait; fi');`;

test.each([
  ['a schedule', `{ schedule: '@daily' }`, ['--date', '2023-09-19']],
  ['--id', '{}', ['--id', 'mine']],
  ['neither', '{}', []],
])('after kill -9, with %s, no child is left and the same command resumes', async (_what, options, args) => {
  const project = createProject({ 'dags/main.ts': dagFile('main', TASKS, options) });
  const killed = project.start('run', 'main', ...args);
  const pids = await project.noted('pids', 2);
  killed.kill('SIGKILL');
  await until(() => !pids.some(isAlive));
  project.write('go');

  const { code, value, stderr } = await project.json('run', 'main', ...args);
  expect(stderr).toContain('Resuming main');
  expect(tasksOf(value, 'tries')).toEqual({ first: 1, slow: 2, shell: 2 });
  expect(value.tasks.slow.output).toBe(7);
  expect(project.lines('first')).toHaveLength(1);
  expect(code).toBe(0);
});

test('Ctrl-C hands the tasks back; the run then resumes, and once finished runs again', async () => {
  const project = createProject({ 'dags/main.ts': dagFile('main', TASKS) });
  const args = ['run', '--id', 'mine'];
  const interrupted = project.start(...args, '--json');
  const pids = await project.noted('pids', 2);
  interrupted.kill('SIGINT');
  const { code, stdout } = await interrupted.ended;
  expect([code, JSON.parse(stdout).state]).toEqual([130, 'running']);
  expect(pids.filter(isAlive)).toEqual([]);

  project.write('go');
  expect((await project.run(...args)).code).toBe(0);
  expect(project.lines('first')).toHaveLength(1);
  expect((await project.run(...args)).code).toBe(0);
  expect(project.lines('first')).toHaveLength(2);
});

test('two engines on one folder run each task once', async () => {
  const tasks = `
    const held = d.task('held', () => { note('ran', 'held'); return gate('go'); });
    for (let i = 0; i < 30; i++) d.task('t' + i, { after: held }, (ctx) => note('ran', ctx.task));`;
  const project = createProject({ 'dags/main.ts': dagFile('main', tasks) });
  const engines = [1, 2].map(() => project.start('run', '--id', 'shared', '--slots', '2'));
  await Promise.all(engines.map((engine) => engine.said('main shared')));
  project.write('go');
  for (const engine of engines) expect((await engine.ended).code).toBe(0);
  expect(project.lines('ran')).toHaveLength(31);
  expect(new Set(project.lines('ran')).size).toBe(31);
});
