import { expect, test } from 'vitest';
import { createProject, dagFile, isAlive, tasksOf } from '../support/project.js';

const CHAIN = `
  const step = (ctx) => note('ran', ctx.date.slice(-2) + ctx.task);
  d.task('a', step);
  d.task('b', { after: 'a' }, (ctx) => { if (fs.existsSync('broken')) throw new Error('broken'); step(ctx); });
  d.task('c', { after: 'b' }, step);`;
const daily = (tasks, more = '') => ({
  'dags/main.ts': dagFile('main', tasks, `{ schedule: '@daily', ${more} }`),
});
const DAY = ['--date', '2023-09-19'];

test('with no engine running, clear previews, and then runs what it cleared', async () => {
  const project = createProject({ ...daily(CHAIN), broken: '' });
  for (const date of ['2023-09-19', '2023-09-20']) await project.run('run', '--date', date);
  project.remove('broken');
  project.remove('ran');
  const clear = ['clear', 'main', '--from', '2023-09-19', '--to', '2023-09-20', '--failed'];
  expect((await project.run(...clear, '--dry-run')).stdout).toContain(
    'This would clear 4 tasks in 2 runs of main: b, c',
  );
  expect(project.lines('ran')).toEqual([]);

  const { code, value } = await project.json(...clear, '--yes');
  expect([code, ...value.results.map(({ state }) => state)]).toEqual([0, 'success', 'success']);
  expect(project.lines('ran').sort()).toEqual(['19b', '19c', '20b', '20c']);

  project.remove('ran');
  project.write('broken');
  expect((await project.run('clear', 'main', ...DAY, '--tasks', 'b', '--upstream', '-y')).code).toBe(1);
  expect(project.lines('ran')).toEqual(['19a']);
});

test('marking a failed task as a success lets its dependents run', async () => {
  const project = createProject({ ...daily(CHAIN), broken: '' });
  await project.run('run', ...DAY);
  expect((await project.json('mark', 'main', 'success', ...DAY, '--tasks', 'b', '-y')).code).toBe(0);
  expect(project.lines('ran')).toEqual(['19a', '19c']);
});

test('a trigger waits for an engine, and can be cancelled without one', async () => {
  const project = createProject(daily(CHAIN));
  expect((await project.json('trigger', 'main', ...DAY)).stderr).toContain('No engine is running');
  expect((await project.json('why', 'main', 'a', ...DAY)).value.reason).toContain('No engine is running');
  expect((await project.run('cancel', 'main', ...DAY)).stdout).toContain('Cancelled 3 tasks in 1 run');
  expect((await project.json('status', 'main', ...DAY)).value.state).toBe('cancelled');
  expect(project.lines('ran')).toEqual([]);
});

test('cancel ends the process of a task that another command is running', async () => {
  const project = createProject(daily(`d.shell('slow', 'echo $$ >> pids; sleep 600');`));
  const run = project.json('run', ...DAY);
  const [pid] = await project.noted('pids');
  expect((await project.json('cancel', 'main', ...DAY)).value.taskInstances).toBe(1);
  const { code, value } = await run;
  expect([code, tasksOf(value), isAlive(pid)]).toEqual([1, { slow: 'cancelled' }, false]);
});

test('a run that is stuck behind a failed past ends, and says what it waits for', async () => {
  const project = createProject({ ...daily(CHAIN, 'defaults: { dependsOnPast: true }'), broken: '' });
  await project.run('run', ...DAY);
  const { code, value, stderr } = await project.json('run', '--date', '2023-09-20');
  expect([code, tasksOf(value)]).toEqual([1, { a: 'success', b: 'pending', c: 'pending' }]);
  expect(stderr).toMatch(/b \(pending\): .*2023-09-19/);
});

test('a run that waits for a place first finishes the run that holds it', async () => {
  const tasks = `d.task('a', async (ctx) => { note('ran', ctx.date); await gate('go'); });`;
  const project = createProject(daily(tasks, 'maxActiveRuns: 1'));
  const holder = project.start('run', ...DAY);
  await project.noted('ran');
  holder.kill('SIGKILL');
  await holder.ended;
  project.write('go');
  expect((await project.run('run', '--date', '2023-09-20')).code).toBe(0);
  expect(project.lines('ran')).toEqual(['2023-09-19', '2023-09-19', '2023-09-20']);
});
