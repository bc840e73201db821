/** The Gantt chart, the charts and the calendar. */
import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { press, shows } from './helpers.js';
import { rangeInForm, refresh, useStage } from './staged.js';

const stage = useStage();
const NOW = '2023-09-19T12:00Z';
const takes = (time) => (ctx) => ctx.sleep(time);
const lines = (page) => page.locator('.gantt-row .clip').allTextContents();

test('the critical path follows what let each task begin, counts waits for a slot, and can be had of one execution', async () => {
  const race = dag('d', { maxActiveTasks: 2, defaults: { timeout: '1h' } }, (d) => {
    const [fast, slow] = [d.task('fast', takes('5m')), d.task('slow', takes('20m'))];
    const rival = d.task('rival', { after: [fast], priority: 1 }, takes('10m'));
    d.task('either', { after: [fast, slow, rival], rule: 'one_success' }, takes('30m'));
  });
  const { api, work, visit } = await stage([race], NOW);
  await api.trigger({ dag: 'd', id: 'r' });
  await work('2023-09-20T03:00Z');
  const page = await visit('/dags/d/gantt?only=critical');
  await shows(page, 'The critical path takes 45m, with 10m of waiting for a slot.');
  expect(await lines(page)).toEqual(['fast', 'either']);
  await page.getByTitle('Waited 10m for a slot').waitFor();

  await api.clear({ dag: 'd', id: 'r', tasks: 'either' });
  await work('2023-09-20T04:00Z');
  await refresh(page, 31);
  await page.getByLabel('Execution').selectOption({ label: '2. By clear, Sep 20, 03:00' });
  await shows(page, 'The critical path takes 30m.');
  expect(await lines(page)).toEqual(['either']);
  await page.getByLabel('Execution').selectOption({ index: 1 });
  await shows(page, 'The critical path takes 45m');

  const widthOfBar = async () => (await page.getByTitle('Try 1: Success, 30m').boundingBox()).width;
  const whole = await widthOfBar();
  await press(page, 'Zoom in');
  await press(page, 'Zoom in');
  expect((await widthOfBar()) / whole).toBeCloseTo(4);
  await expect.poll(() => page.locator('.gantt-axis .track small').first().textContent()).toBe('12:18');
  await press(page, 'Fit to the screen');
  expect(await widthOfBar()).toBeCloseTo(whole);
});

test('a sensor that timed out says so, even after a clear, and a wait has a bar and no made-up timeout', async () => {
  const waits = dag('d', (d) => {
    d.sensor('file', { every: '5m', timeout: '20m' }, () => false);
    d.wait('accord', { signal: 'go' });
    d.wait('blessing', { signal: 'go', timeout: '45m' });
  });
  const { api, work, visit } = await stage([waits], NOW);
  await api.trigger({ dag: 'd', id: 'r' });
  await work('2023-09-19T13:00Z');
  await api.clear({ dag: 'd', id: 'r', tasks: 'file' });
  await work('2023-09-19T14:00Z');
  const page = await visit('/dags/d/tasks/file/gantt?tab=settings');
  await page.getByTitle('Try 1: Timed out, 20m').waitFor();
  await page.getByTitle('Try 2: Timed out, 20m').waitFor();
  await page.getByTitle('Try 1: Timed out, 45m').waitFor();
  const panel = page.getByRole('complementary', { name: 'Task' });
  await panel.getByRole('button', { name: 'Failed Try 1' }).waitFor();
  const timeout = () => panel.locator('dt:text-is("Timeout") + dd').textContent();
  expect(await timeout()).toBe('20m');
  await page.getByTitle(/Try 1: Waiting, 2h/).click();
  await expect.poll(timeout).toBe('None');
});

test('landing times are the first ones, marks count, and an outlier is drawn off the scale', async () => {
  const options = { schedule: '@daily', start: '2023-09-14', catchup: 'all', deadline: '2h' };
  const loads = dag('d', options, (d) =>
    d.task('load', { timeout: '1h' }, async (ctx) => {
      await ctx.sleep('35m');
      if (ctx.date === '2023-09-17') throw new Error('No rows');
    }),
  );
  const { api, work, visit } = await stage([loads], '2023-09-15T00:00Z');
  await work('2023-09-18T20:00Z');
  await api.mark({ dag: 'd', date: '2023-09-17', tasks: 'load', state: 'success' });
  await work('2023-09-19T14:25Z');
  await api.trigger({ dag: 'd', date: '2023-09-18' });
  await work('2023-09-19T16:00Z');
  expect((await api.getDag({ dag: 'd' })).deadlines[0].deliveredAt).toBe('2023-09-19T00:35:00.000Z');

  const page = await visit('/dags/d/charts');
  await page.locator('.chart canvas').nth(2).waitFor();
  await shows(page, '2 values above the chart, up to 20h');
  async function read(chart) {
    await page.getByRole('img', { name: chart }).press('ArrowLeft');
    return page.locator('.chart', { has: page.getByRole('img', { name: chart }) }).locator('.tip');
  }
  await shows(await read('Task duration'), 'load 35m');
  await shows(await read('Tries'), 'load 2');
  expect(await (await read('Landing times')).textContent()).toBe(
    '2023-09-18load 35mThe whole run 35mDeadline 2h',
  );
  await shows(await read('Landing times'), 'load 20h (marked)');
  await page.keyboard.press('Enter');
  await page.waitForURL('**/runs/20230917T0000Z/gantt');
});

test('the calendar keeps runs from before a schedule, refreshes last year, and opens the hour that failed', async () => {
  const version = (options) =>
    dag('d', options, (d) =>
      d.task('t', (ctx) => {
        if (ctx.try === 1 && ctx.interval?.start.getUTCHours() === 21) throw new Error('No');
      }),
    );
  const { api, deploy, work, visit } = await stage([version({})], '2023-12-10T12:00Z');
  await api.trigger({ dag: 'd', id: 'by-hand' });
  await work('2023-12-31T20:30Z');
  await deploy([version({ schedule: '@hourly' })]);
  await work('2024-01-01T03:30Z');
  const page = await visit('/dags/d/calendar');
  const day = (name) => page.getByRole('button', { name, exact: true });
  await day('2023-12-10: 1 success').press('Shift+ArrowDown');
  await page.keyboard.press('Shift+ArrowDown');
  await shows(page, '2023-12-10 → 2023-12-12 · 72 intervals');
  expect(await page.getByRole('button', { name: /with no run/ }).count()).toBe(0);
  expect(await rangeInForm(page)).toEqual(['2023-12-10', '2023-12-12', '']);

  await page.goBack();
  await day('2023-12-31: 1 failed · 4 success').click();
  expect(await page.getByRole('link', { name: 'Open in the grid' }).getAttribute('href')).toBe(
    '/dags/d/runs/20231231T2100Z',
  );
  await api.clear({ dag: 'd', id: '20231231T2100Z' });
  await work();
  await refresh(page, 61);
  await day('2023-12-31: 5 success').waitFor();
});
