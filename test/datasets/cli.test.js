import { expect, test } from 'vitest';
import { createProject, dagFile } from '../support/project.js';

const DAILY = `{ schedule: '@daily', start: '2024-01-01', end: '2024-01-02', catchup: 'all' }`;
const DAY = ['--date', '2024-01-02'];

test('a touch is shown as stale, and a refresh that is killed goes on when it is asked for again', async () => {
  const project = createProject({
    'millrace.config.ts': 'export default { datasets: { vendor: { external: true } } };',
    'tasks.py':
      'def total(ctx):\n    ctx.fingerprint({"total": 7})\n    return [u.date for u in ctx.updates]\n',
    'dags/a.ts': dagFile(
      'a',
      `d.task('load', { reads: 'vendor', writes: 'rows' }, () => note('ran', 'load'));`,
      DAILY,
    ),
    'dags/b.ts': dagFile(
      'b',
      `d.task('sum', { reads: 'rows' }, async (ctx) => { note('ran', 'sum'); if (ctx.try === 2) await gate('never'); });
      d.python('total', { after: 'sum' }, 'tasks.py:total');
      d.task('report', { after: 'total' }, () => note('ran', 'report'));`,
      DAILY,
    ),
  });
  for (const dag of ['a', 'b']) expect((await project.run('run', dag, ...DAY)).code).toBe(0);
  expect((await project.run('clear', 'a', ...DAY, '--dry-run')).stdout).toContain('leaves stale 1 run of b');
  expect((await project.run('touch', 'vendor', ...DAY)).stdout).toContain(
    'vendor has changed for 2024-01-02',
  );
  const [stale, status, datasets] = await Promise.all([
    project.json('stale'),
    project.run('status'),
    project.run('datasets'),
  ]);
  expect(stale.value.map(({ task }) => task)).toEqual(['load', 'sum', 'total', 'report']);
  expect(status.stdout).toContain('b has 1 stale run, since 2024-01-02');
  expect(datasets.stdout).toMatch(/rows +a\/load +b\/sum +2024-01-02/);

  const first = project.start('refresh', '--yes');
  await project.noted('ran', 5);
  first.kill('SIGKILL');
  expect((await first.ended).stderr).toMatch(/Refresh: 2 runs, 4 task instances\n.*1 run of a/);
  const second = await project.json('refresh', '--yes');
  expect(second).toMatchObject({ code: 0, stderr: expect.stringContaining('Resuming the refresh') });
  expect(project.lines('ran').slice(3)).toEqual(['load', 'sum', 'sum']);
  expect((await project.run('stale')).stdout).toBe('Nothing is stale.\n');
});
