import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { createProject, dagFile } from '../support/project.js';

const DAILY = `{ schedule: '30 17 * * *', timezone: 'America/New_York' }`;

test('status, why and logs tell what became of a failed run, even once its file is broken', async () => {
  const tasks = `
    const load = d.task('load', { retries: 1, retryDelay: '1ms' }, (ctx) => { console.log('try', ctx.try); throw new Error('no file'); });
    d.task('report', { after: load }, () => 1);`;
  const project = createProject({ 'dags/main.ts': dagFile('main', tasks, DAILY) });
  const run = await project.run('run', '--date', ' 2023-09-19 17:30 ');
  expect(run.code).toBe(1);
  expect(run.stdout).toMatch(/main 2023-09-19 \(2023-09-19 17:30.* to 2023-09-20 17:30.*\): failed/);
  const advised = (command) => new RegExp(`millrace (${command} .*)`).exec(run.stderr)[1].split(' ');
  expect((await project.json(...advised('clear'), '--dry-run')).value.tasks).toEqual(['load', 'report']);
  project.write('dags/main.ts', 'const = ;');

  const words = async (...args) => (await project.run(...args)).stdout;
  expect(await project.run('status')).toMatchObject({
    stdout: expect.stringMatching(/main +30 17 \* \* \* America\/New_York .* 2023-09-19 failed/),
    stderr: expect.stringContaining('1 mistake. See "millrace check"'),
  });
  expect(await words('status', 'main')).toContain('1 failed, 1 upstream_failed');
  expect(await words('status', 'main', '--date', '2023-09-19T17:30-04:00')).toMatch(
    /load +failed +2 .* no file/,
  );
  expect(await words('why', 'main', 'report', '--date', '2023-09-19')).toMatch(/load \(failed\): .*no file/);
  expect(await words(...advised('logs'), '--try', '1')).toMatch(/^try 1\nError: no file/);
  expect((await project.json('logs', 'main', 'load')).value).toMatchObject({
    try: 2,
    text: expect.stringMatching(/^try 2\n/),
  });
  expect(await project.run('logs', 'main', 'load', '--try', '3')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has had 2 tries'),
  });
});

test('logs --follow waits for a try to begin, and prints until it ends', async () => {
  const tasks = `
    const held = d.task('held', () => { note('held'); return gate('begin'); });
    d.task('talks', { after: held }, async () => { console.log('early'); await gate('end'); console.log('late'); });`;
  const project = createProject({ 'dags/main.ts': dagFile('main', tasks) });
  project.start('run');
  await project.noted('held');
  const logs = project.start('logs', 'main', 'talks', '--follow');
  await logs.said('try 1');
  project.write('begin');
  await logs.said('early');
  project.write('end');
  expect(await logs.ended).toMatchObject({ code: 0, stdout: 'early\nlate\n' });
});

test('next lists the coming intervals, and writes nothing', async () => {
  const options = `{ schedule: '0 9 * * mon-fri', start: '2999-01-03', skipDates: ['2999-01-04'] }`;
  const project = createProject({ 'dags/main.ts': dagFile('main', `d.task('a', () => 1);`, options) });
  expect((await project.json('next', 'main', '-n', '2')).value).toMatchObject([
    { date: '2999-01-03', runsAt: '2999-01-04T09:00:00.000Z', skipped: false },
    { date: '2999-01-04', runsAt: '2999-01-07T09:00:00.000Z', skipped: true },
  ]);
  expect((await project.run('next', 'main')).stdout).toMatch(/2999-01-07 09:00Z +skipped/);
  expect(project.exists('.millrace')).toBe(false);
});

test('--version prints the version', async () => {
  expect(await createProject().run('--version')).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
});
