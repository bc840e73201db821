import { expect, test } from 'vitest';
import { createProject, dagFile, until } from '../support/project.js';

const RANGE = ['main', '--from', '2021-06-01', '--to', '2021-06-03'];
const GATED = `d.task('a', (ctx) => note('a', ctx.date));
  d.task('b', { after: 'a' }, async (ctx) => { note('b', ctx.date); await gate('go'); });`;
const fileOf = (tasks) => dagFile('main', tasks, `{ schedule: '21 2 * * *', startPaused: true }`);
const projectOf = (tasks = GATED) => createProject({ 'dags/main.ts': fileOf(tasks) });
const backfillsIn = async (project) => (await project.json('backfills')).value;

test('a dry run, bad input and a missing --yes all leave nothing behind', async () => {
  const project = projectOf();
  const start = '2021-06-02T02:21:00.000Z';
  const range = ['--from', '2021-06-01T16:03', '--to', '2021-06-02T16:03'];
  expect(await project.json('backfill', 'main', ...range, '--dry-run')).toMatchObject({
    code: 0,
    value: { state: 'preview', intervals: 1, first: start, last: start, tasks: ['a', 'b'], taskInstances: 2 },
  });
  for (const [flags, message] of [
    [['--tasks', 'bb', '--yes'], /No task matches "bb".*b/],
    [['--conf', '{v: 1}', '--yes'], /--conf.*JSON/],
    [[], /6 task instances[^]*Add --yes/],
  ]) {
    expect(await project.run('backfill', ...RANGE, ...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  }
  expect([await backfillsIn(project), (await project.json('audit')).value]).toEqual([[], []]);
});

test('on a terminal it asks, asks again if the history has changed meanwhile, and takes no for an answer', async () => {
  const project = projectOf();
  const command = project.startOnTerminal('backfill', ...RANGE);
  await command.said('Go ahead?');
  await project.run('mark', 'main', 'success', '--date', '2021-06-01', '--yes');
  command.type('y\n');
  await until(() => /changed after the preview[^]*4 task instances[^]*Go ahead/.test(command.stdout));
  command.type('n\n');
  expect(await command.ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Nothing was started'),
  });
  expect(await backfillsIn(project)).toEqual([]);
});

test('after kill -9 the same command goes on with the same backfill, and then has nothing to run', async () => {
  const project = projectOf();
  const first = project.start('backfill', ...RANGE, '--rerun', '--yes');
  await project.noted('b', 3);
  first.kill('SIGKILL');
  await first.ended;
  project.write('go');
  expect(await project.json('backfill', ...RANGE, '--rerun', '--yes')).toMatchObject({
    code: 0,
    value: { state: 'success', intervals: 3, tasks: ['a', 'b'], taskInstances: 6 },
  });
  expect(project.lines('a')).toHaveLength(3);
  expect(await project.json('backfill', ...RANGE, '--yes')).toMatchObject({
    code: 0,
    value: { taskInstances: 0 },
    stderr: expect.stringContaining('--rerun'),
  });
  expect(await backfillsIn(project)).toHaveLength(1);
});

test('a backfill that fails exits 1, and "backfills retry" drives what failed', async () => {
  const project = projectOf(
    `d.task('a', (ctx) => { note('a', ctx.date); if (ctx.date.endsWith('02') && ctx.try === 1) throw new Error('Broken.'); });`,
  );
  const { code, value } = await project.json('backfill', ...RANGE, '--yes');
  expect([code, value.state, value.reason]).toEqual([1, 'failed', expect.stringContaining('Broken')]);
  expect(await project.json('backfills', 'retry', value.id)).toMatchObject({
    code: 0,
    value: { state: 'success' },
  });
  expect(project.lines('a').slice(3)).toEqual(['2021-06-02']);
});

test('a running dev drives the backfill, and another command steers it', async () => {
  const project = projectOf();
  const dev = project.start('dev', '--port', '0');
  await dev.said('Scheduling 1 DAG');
  const waiting = project.start('backfill', ...RANGE, '--max-runs', '1', '--yes');
  await project.noted('b');
  waiting.kill('SIGKILL');
  const [{ id }] = await backfillsIn(project);
  await project.run('backfills', 'resize', id, '--max-runs', '2');
  await project.noted('b', 2);
  await project.run('backfills', 'cancel', id);
  await dev.said(`${id} was cancelled`);
  expect(project.lines('b')).toEqual(['2021-06-01', '2021-06-02']);
});

test('150 runs are really under way at once', async () => {
  // No run can end until all have begun.
  const project = projectOf(`d.task('a', (ctx) => note('a', ctx.date));
    d.sensor('all', { after: 'a', every: '1s' }, () => fs.readFileSync('a', 'utf8').split('\\n').length > 150);`);
  const range = ['main', '--from', '2021-01-01', '--to', '2021-05-30', '--max-runs', '150'];
  expect(await project.json('backfill', ...range, '--yes')).toMatchObject({
    code: 0,
    value: { runs: { succeeded: 150 } },
  });
});
