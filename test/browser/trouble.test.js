import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { daily, fail, ok } from '../engine/helpers.js';
import { dagFile } from '../support/project.js';
import { press, reaches, seriousFindings, shows, startDev, usePages } from './helpers.js';
import { rowsOf, served } from './served.js';

const open = usePages();

test('home keeps an old failure, a run that its past holds up and every missed deadline in view', async () => {
  const hourly = { schedule: '@hourly' };
  const { page, api, work } = await served(open, [
    dag('once_failed', hourly, (d) => void d.task('a', (ctx) => (ctx.date === '2024-01-01' ? fail() : 1))),
    dag('stuck', hourly, (d) => void d.task('a', { dependsOnPast: true }, (ctx) => ctx.sleep('10m'))),
    dag('late', { ...hourly, deadline: '30m' }, (d) => {
      d.task('b', { after: d.task('a', { deadline: '10m' }, fail) }, ok);
    }),
  ]);
  await api.cancel({ dag: 'stuck', date: '2024-01-01 23:00' });
  await work('2024-01-02T14:40Z');
  await page.goto('/');
  await shows(page, 'The run 2024-01-01 23:00Z failed');
  await page.getByRole('link', { name: /Held up stuck The run 2024-01-02 00:00Z/ }).waitFor();
  await shows(page, 'In all, 30 deadlines are missed or undecided');

  await page.goto('/operations/deadlines');
  await page
    .getByRole('link', { name: 'late has 30 that are missed or undecided, of which 20 are shown' })
    .click();
  await expect.poll(() => rowsOf(page, 'Deadlines').count()).toBe(30);
  await page.goto('/dags/late/details');
  await shows(rowsOf(page, 'Coming runs').first(), /a: Jan 2, 15:10 UTCThe run: Jan 2, 15:30 UTC/);

  // An answer that never comes must not pass for a quiet DAG.
  await page.route('**/api/**', () => {});
  await shows(page, 'Not up to date. Waiting for an answer');
});

test('a failing callback has its reason and its log, events are filtered, and a pool lists its whole line', async () => {
  const pager = () => {
    throw new Error('The pager is down.');
  };
  const { page, work } = await served(
    open,
    [
      daily({ on: { 'run.failed': pager } }, (d) => void d.task('a', fail)),
      dag('wide', { schedule: '@daily', maxActiveTasks: 50 }, (d) => {
        d.task('broken', fail);
        for (let at = 0; at < 24; at++) d.task(`t${at}`, { pools: { api: 1 } }, (ctx) => ctx.sleep('1h'));
      }),
    ],
    { config: { pools: { api: { slots: 1 } } }, viewport: { width: 390, height: 800 } },
  );
  await work('2024-01-02T00:00:30Z');
  await page.goto('/operations/events');
  await expect.poll(() => rowsOf(page, 'Events').count()).toBe(3);
  await page.getByLabel('DAG', { exact: true }).selectOption('wide');
  await expect
    .poll(() => rowsOf(page, 'Events').allTextContents())
    .toEqual([expect.stringMatching(/wide › broken\s*2024-01-01/)]);
  await page.goto('/operations/events?type=run&failing=yes');
  await shows(rowsOf(page, 'Events'), /It failed 4 times, and will be tried again. .*The pager is down./);
  await page.getByText('Log', { exact: true }).click();
  await shows(page.getByRole('log'), 'The pager is down.');
  expect(await seriousFindings(page)).toEqual([]);

  await page.goto('/operations/pools');
  await expect.poll(() => rowsOf(page, 'Users of api').filter({ hasText: 'In line' }).count()).toBe(23);
});

test('a file that stops loading is said so, and nothing runs its old code by hand; Python and its log are shown', async () => {
  const { project, url } = await startDev({
    'millrace.config.ts': `export default { connections: { db: { type: 'x', host: 'h', test: () => { throw new Error('No route.'); } } } };`,
    'load.py': 'def main(ctx):\n    print("10%\\r50%\\r\\ndone")\n',
    'dags/x.ts': dagFile('x', `d.python('load', 'load.py:main');`),
  });
  await project.run('run', 'x', '--id', 'r', '--url', url);
  const page = await open(url);
  await page.goto('/dags/x/runs/r/tasks/load');
  await shows(page.getByRole('log'), 'done');
  expect(await page.getByRole('log').textContent()).toBe('10%\n50%\ndone\n');

  project.write('dags/x.ts', 'export default {');
  await shows(page.getByRole('alert'), /Its file no longer loads.*dags\/x.ts:1/);
  await press(page.getByRole('complementary'), 'Clear');
  await shows(page.getByRole('dialog'), 'The file of x does not load, so mend that first. dags/x.ts:1');
  expect(await page.getByRole('dialog').getByRole('button', { name: 'Clear' }).isDisabled()).toBe(true);
  await page.goto('/dags/x/code');
  await shows(page, 'This text is not what runs');

  project.write('dags/x.ts', dagFile('x', `d.python('load', 'load.py:main');`));
  await page.getByRole('alert').waitFor({ state: 'hidden' });
  await page.getByLabel('File').selectOption('load.py');
  await page.locator('[data-token=keyword]', { hasText: 'def' }).waitFor();

  await page.goto('/operations/connections');
  await press(page, 'Test');
  await reaches(rowsOf(page, 'Connections'), 'Failed');
  await shows(page, 'No route.');
});
