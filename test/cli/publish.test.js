import { expect, test } from 'vitest';
import { createProject, dagFile, tasksOf } from '../support/project.js';

test('a reader sees the old file until the new one is whole, and a failed write changes nothing', async () => {
  const tasks = `
    const load = d.task('load', (ctx) => ctx.publish('day/rows', async (path) => {
      fs.writeFileSync(path, 'half');
      note('writing');
      await gate('go');
      fs.appendFileSync(path, ' and half');
    }));
    const fails = d.task('fails', { after: load }, (ctx) => ctx.publish('day/rows', (path) => {
      fs.writeFileSync(path, 'torn');
      throw new Error('midway');
    }));
    d.task('reads', { after: fails, rule: 'all_done' }, async (ctx) => fs.readFileSync(await ctx.fetch('day/rows'), 'utf8'));`;
  const project = createProject({ 'dags/main.ts': dagFile('main', tasks), 'data/day/rows': 'old' });
  const run = project.json('run');
  await project.noted('writing');
  expect(project.read('data/day/rows')).toBe('old');
  project.write('go');
  expect((await run).value.tasks.reads.output).toBe('half and half');
});

test('a try that was marked while it wrote cannot publish', async () => {
  const tasks = `d.task('load', (ctx) => ctx.publish('rows', async (path) => {
    fs.writeFileSync(path, 'stale');
    note('writing');
    await gate('go');
  }));`;
  const project = createProject({ 'dags/main.ts': dagFile('main', tasks), 'data/rows': 'mended by hand' });
  const run = project.json('run', '--id', 'one');
  await project.noted('writing');
  expect((await project.run('mark', 'main', 'success', '--id', 'one', '--yes')).code).toBe(0);
  project.write('go');
  expect((await run).value.state).toBe('success');
  expect(project.read('data/rows')).toBe('mended by hand');
});

test('slow and failing shadows hold nothing up, publish apart, and show their streaks', async () => {
  const tasks = `
    const sync = d.task('sync', () => 1);
    const shadows = [1, 2, 3].map((n) =>
      d.task('new' + n, { after: sync, shadow: true, verify: (ctx) => n < 3 || ctx.date < '2023-09-20' }, async (ctx) => {
        await gate('production ' + ctx.date);
        return ctx.publish('rows' + n, (path) => fs.writeFileSync(path, 'new'));
      }));
    const first = d.task('first', { after: shadows }, () => 1);
    d.task('production', { after: first }, (ctx) => note('production ' + ctx.date));`;
  const project = createProject({ 'dags/main.ts': dagFile('main', tasks, `{ schedule: '@daily' }`) });
  await project.run('run', '--date', '2023-09-19', '--slots', '2');
  const { code, value } = await project.json('run', '--date', '2023-09-20', '--slots', '2');
  expect([code, value.state]).toEqual([0, 'success']);
  expect(tasksOf(value)).toMatchObject({ new1: 'success', new3: 'failed' });
  expect([project.read('data/_shadow/rows1'), project.exists('data/rows1')]).toEqual(['new', false]);
  expect((await project.json('shadows')).value.map(({ streak }) => streak)).toEqual([2, 2, 0]);
  expect((await project.run('shadows', 'main')).stdout).toMatch(/new1 +2 runs, since 2023-09-19/);
});
