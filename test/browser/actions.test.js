import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { daily, fail, ok } from '../engine/helpers.js';
import { press, reaches, seriousFindings, shows, usePages } from './helpers.js';
import { loseReply, rowsOf, served } from './served.js';

const open = usePages();
const RUN = '/dags/d/runs/20240101T0000Z';
const tasksOf = async (api, which) => (await api.getRun({ dag: 'd', ...which })).tasks;

test('a mark says what it marks and what it lets run, and a clear does only what it showed', async () => {
  const { page, dialog, api, work } = await served(open, [
    daily({}, (d) => {
      d.task('report', { after: d.task('load', fail) }, ok);
      d.task('first', fail);
      d.task('second', (ctx) => ctx.sleep('1h').then(fail));
    }),
  ]);
  await page.goto(`${RUN}/tasks/load`);
  const panel = page.getByRole('complementary');
  await press(panel, 'Mark');
  await shows(dialog, 'In the run 2024-01-01, 1 task will be marked');
  expect(await dialog.getByRole('region', { name: 'Tasks that will run' }).textContent()).toBe('report');
  await press(dialog, 'Mark 1 task');
  await shows(panel, 'Marked by hand');
  await work();

  await page.goto(RUN);
  await press(panel, 'Clear');
  await dialog.getByLabel('Only what failed').check();
  await shows(dialog, '1 task will run again');
  await work('2024-01-02T02:00Z');
  await press(dialog, 'Clear 1 task');
  await shows(dialog, 'Nothing was done. The preview is now up to date.');
  expect(await tasksOf(api)).toMatchObject({
    first: { state: 'failed' },
    report: { state: 'success', tries: 1 },
  });
  await dialog.getByLabel('Note').fill('Asked by **Sales**');
  expect(await dialog.getByRole('alert').count()).toBe(0);
  await press(dialog, 'Clear 2 tasks');
  await panel.getByRole('list', { name: 'Notes' }).locator('strong', { hasText: 'Sales' }).waitFor();
  await panel.getByText('Every task').click();
  await shows(rowsOf(page, 'Every task').filter({ hasText: 'load' }), 'Marked by hand');
});

test('a signal carries its payload, to a run that waits or to one that is to come', async () => {
  const { page, dialog, api, work } = await served(open, [
    daily({}, (d) => {
      const approval = d.wait('approval', { signal: 'approved' });
      d.task('send', { after: approval }, async (ctx) => (await ctx.output(approval)).by);
    }),
  ]);
  await page.goto(`${RUN}/tasks/approval`);
  const panel = page.getByRole('complementary');
  await press(panel, 'Mark');
  await shows(dialog, 'send the signal “approved” instead');
  await press(dialog, 'Close');
  await press(panel, 'Signal');
  await dialog.getByLabel('Payload').fill('{by: 1}');
  await shows(dialog, 'This is not JSON');
  await dialog.getByLabel('Payload').fill('{"by": "finance"}');
  expect(await seriousFindings(page)).toEqual([]);
  await press(dialog, 'Send the signal');
  await dialog.waitFor({ state: 'hidden' });
  await work();
  expect((await tasksOf(api)).send.output).toBe('finance');

  await press(page.locator('.dag-header'), 'Signal');
  await dialog.getByLabel('Payload').fill('{"by": "early"}');
  await press(dialog, 'Send the signal');
  await shows(dialog, /sent to the run 2024-01-02. No such run exists yet/);
  await work('2024-01-03T00:00Z');
  expect((await tasksOf(api)).send.output).toBe('early');
});

test('a trigger shows its run first, a lost reply makes no second run, and a double click pauses once', async () => {
  const { page, dialog, api, work } = await served(open, [
    daily({ timezone: 'Asia/Tokyo' }),
    dag('asked', (d) => void d.task('a', ok)),
  ]);
  await page.goto('/dags/d');
  await press(page, 'Trigger');
  await shows(dialog, 'The run 2024-01-01 has ended (success). All its tasks will run again.');
  await dialog.getByRole('button', { name: 'Run it again' }).waitFor();
  await dialog.getByLabel('Date').fill('2023-04-04');
  await shows(dialog, 'This starts the run 2023-04-04.');
  await press(dialog, 'Close');
  await page.getByRole('switch').dblclick();
  await dialog.getByRole('button', { name: 'Pause' }).dblclick();
  await page.getByRole('switch', { checked: false }).waitFor();
  expect((await api.listAudit({})).items.map(({ action }) => action)).toEqual(['pause', 'deploy', 'deploy']);

  await page.goto('/dags/asked');
  await press(page, 'Trigger');
  await shows(dialog, 'This starts a new run.');
  await loseReply(page, '**/trigger');
  await press(dialog, 'Trigger');
  await shows(dialog, 'It may have had the request all the same.');
  await work('2024-01-02T00:05Z');
  await press(dialog, 'Trigger');
  await reaches(page.getByRole('complementary'), 'Success');
  expect((await api.listRuns({ dag: 'asked' })).items).toHaveLength(1);
});

test('a backfill shows its pool, survives a reload, is resized, and counts cancelled runs apart', async () => {
  const slow = daily(
    { startPaused: true },
    (d) => void d.task('a', { pools: { api: 1 } }, (ctx) => ctx.sleep('1h')),
  );
  const { page, dialog, api, work } = await served(open, [slow], {
    config: { pools: { api: { slots: 3 } } },
  });
  await page.goto(`/backfills/new?dag=d&from=2023-03-01&to=2023-03-09&maxRuns=3&conf={"a":1}`);
  await press(page, 'Preview');
  await shows(page, /2 tasks under .*api/);
  await page.reload();
  await loseReply(page, '**/dags/d/backfills');
  await press(page, 'Run 9 task instances');
  await shows(page, 'Millrace did not answer.');
  await page.reload();
  await page.getByRole('heading', { name: 'Backfill of d' }).waitFor();
  expect((await api.listBackfills({})).items).toHaveLength(1);

  await press(page, 'Resize');
  await dialog.getByLabel('Runs at once').fill('4');
  await press(dialog, 'Resize the backfill');
  await dialog.waitFor({ state: 'hidden' });
  await work();
  await press(page, 'Cancel');
  await press(dialog, 'Cancel the backfill');
  await reaches(page, 'Cancelling');
  await work('2024-01-02T00:05Z');
  await reaches(page, 'Cancelled');
  expect(await page.locator('.figures').textContent()).toContain('Failed0Cancelled4Active0To come5');
  await page.goto('/operations/audit');
  await shows(page, 'conf: {"a":1}');
});

test('every failed run of a backfill is listed, and a range of them is marked over several pages', async () => {
  const hourly = daily({ schedule: '@hourly', startPaused: true }, (d) => {
    d.task('a', (ctx) => (ctx.interval.start.toISOString().startsWith('2023-03-01T00') ? 1 : fail()));
  });
  const { page, dialog, api, work } = await served(open, [hourly]);
  const range = { dag: 'd', from: '2023-03-01', to: '2023-03-09' };
  const { id } = await api.confirmBackfill({ ...range, token: (await api.previewBackfill(range)).token });
  await work('2024-01-02T01:00Z');
  await page.goto(`/backfills/${id}`);
  await shows(page, 'These are the first 100 of 215.');
  await press(page, 'Show more');
  await shows(page, 'These are the first 200 of 215.');
  await press(page, 'Show more');
  await page.getByRole('link', { name: '2023-03-09 23:00Z' }).waitFor();

  await page.goto('/dags/d/history?show=failed');
  await shows(rowsOf(page, 'Runs').first(), '2023-03-01 01:00Z');
  await press(page, 'Mark');
  await dialog.getByLabel('Start').fill(range.from);
  await dialog.getByLabel('End').fill(range.to);
  await shows(dialog, 'In 215 runs, from 2023-03-01 01:00Z to 2023-03-09 23:00Z');
  await press(dialog, 'Mark 215 tasks');
  await shows(page, 'No run stands failed');
});

test('a touch makes results stale on the map, at home and in a task, and one button refreshes them', async () => {
  const { page, dialog, api, work } = await served(
    open,
    [
      daily({}, (d) => void d.task('clean', { reads: ['vendor'], writes: ['prices'] }, ok)),
      dag('report', { schedule: '@daily' }, (d) => void d.task('sum', { reads: ['prices'] }, ok)),
      dag('mail', { schedule: '@daily', startPaused: true }, (d) => void d.wait('sum', { dag: 'report' })),
    ],
    { config: { datasets: { vendor: { external: true } } } },
  );
  await page.goto('/datasets');
  const map = page.getByRole('region', { name: 'Map' });
  await map.waitFor();
  const boxes = await map.locator('li').evaluateAll((all) => all.map((one) => [one.offsetLeft, one.title]));
  expect(boxes.sort(([a], [b]) => a - b).map(([, name]) => name)).toEqual([
    'vendor',
    'd',
    'prices',
    'report',
    'mail',
  ]);
  await press(page, 'Touch');
  await dialog.getByLabel('Date', { exact: true }).fill('2024-01-01');
  await press(dialog, 'Record the change');
  await shows(rowsOf(page, 'Stale results'), 'vendor was touched for 2024-01-01');
  await expect.poll(() => map.getByText('1 stale run').count()).toBe(2);
  expect(await seriousFindings(page)).toEqual([]);

  await page.goto('/dags/report/runs/20240101T0000Z/tasks/sum');
  await shows(page.getByRole('region', { name: 'Why' }), 'stale, as clean in d (2024-01-01) is stale');
  await page.goto('/');
  await page.getByRole('link', { name: /Stale report/ }).click();
  await page.getByRole('link', { name: 'Refresh' }).click();
  await expect
    .poll(() => rowsOf(page, 'Task instances').allTextContents())
    .toEqual(['d2024-01-01clean', 'report2024-01-01sum']);
  await press(page, 'Run 2 task instances');
  await reaches(page, 'Running');
  await work('2024-01-02T00:05Z');
  await reaches(page, 'Success');
  expect((await api.listStale({})).items).toEqual([]);
});
