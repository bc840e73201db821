import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { press, seriousFindings, shows } from './helpers.js';
import { rangeInForm, refresh, useStage } from './staged.js';

const stage = useStage();
const NOW = '2023-09-19T12:00Z';
const daily = (start) => ({ schedule: '@daily', start, catchup: 'all' });
const cell = (page, name) => page.getByRole('gridcell', { name });
const bar = (page) => page.getByRole('region', { name: 'Selection' });

/** The names of the cells that the selection is drawn over. */
function outlined(page) {
  return page.evaluate(() => {
    const areas = [...document.querySelectorAll('.grid-area')].map((one) => one.getBoundingClientRect());
    return [...document.querySelectorAll('[role=gridcell]')]
      .filter((one) => {
        const { x, y } = one.getBoundingClientRect();
        return areas.some((area) => x >= area.left && x < area.right && y >= area.top && y < area.bottom);
      })
      .map(({ title }) => title.split(':')[0]);
  });
}

test('a selection holds just the tasks that it says, and keeps them and its runs as the grid changes', async () => {
  const ids = ['first.a', 'first.b', 'load.us', 'load.eu', 'load.asia'];
  const { work, visit } = await stage(
    [dag('d', daily('2023-06-01'), (d) => ids.forEach((id) => d.task(id, () => 1)))],
    NOW,
  );
  await work();
  const page = await visit('/dags/d?q=eu+load');
  await cell(page, 'load., 2023-09-16').dragTo(cell(page, 'load., 2023-09-17'));
  await shows(bar(page), '2023-09-16 → 2023-09-17 · 2 runs · 1 task');
  const chosen = ['load.eu, 2023-09-16', 'load.eu, 2023-09-17'];
  await page.getByLabel('Filter tasks').fill('');
  await expect.poll(() => outlined(page)).toEqual(chosen);
  await page.getByRole('treegrid').evaluate((grid) => grid.querySelector('[data-row="0"]').click());
  await cell(page, 'first.a, 2023-09-17').waitFor({ state: 'detached' });
  await work('2023-09-20T12:00Z');
  await refresh(page);
  await cell(page, 'load.eu, 2023-09-19').waitFor();
  expect(await outlined(page)).toEqual(chosen);
  expect(await rangeInForm(page)).toEqual(['2023-09-16', '2023-09-17', 'load.eu']);
});

test('two hourly runs far apart are selected by their times, and their backfill has just those two', async () => {
  const options = { schedule: '@hourly', timezone: 'Asia/Tokyo', startPaused: true };
  const { api, work, visit } = await stage([dag('d', options, (d) => d.task('t', () => 1))], NOW);
  const names = ['2023-09-17 22:00+09:00', '2023-09-18 01:00+09:00'];
  for (const date of names) await api.trigger({ dag: 'd', date });
  await work();
  const page = await visit('/dags/d');
  await cell(page, names[0]).dragTo(cell(page, names[1]));
  await shows(bar(page), `${names.join(' → ')} · 2 runs · 1 task`);
  expect(await rangeInForm(page)).toEqual([...names, 't']);
  await page.getByLabel('Rerun').check();
  await press(page, 'Preview');
  await page.getByRole('button', { name: 'Run 2 task instances' }).waitFor();
});

test('a link to an old run opens its page, from which older and newer pages leave no run out', async () => {
  const { api, work, visit } = await stage([dag('d', (d) => d.task('t', () => 1))], NOW);
  for (let at = 0; at < 230; at++) await api.trigger({ dag: 'd', id: `r${String(at).padStart(3, '0')}` });
  await work();
  const page = await visit('/dags/d/runs/r110', { viewport: { width: 3_600, height: 500 } });
  const ends = async () => {
    const titles = await page
      .locator('.grid-head > [title]')
      .evaluateAll((all) => all.map(({ title }) => title));
    return [titles[0], titles.at(-1)].map((title) => /r\d+/.exec(title)?.[0]).join();
  };
  await page.getByRole('columnheader', { name: 'Run r110', selected: true }).waitFor();
  for (const [button, expected] of [
    ['Older', 'r000,r010'],
    ['Newer', 'r011,r110'],
    ['Newer', 'r111,r210'],
    ['Newer', 'r130,r229'],
  ]) {
    await press(page, button);
    await expect.poll(ends).toBe(expected);
  }
  expect(await page.getByRole('button', { name: 'Newer' }).isDisabled()).toBe(true);
});

test('marks and stale results show in every view, and a mapped cell counts its items', async () => {
  const orders = dag('d', daily('2023-09-15'), (d) => {
    const raw = d.task('raw', (ctx) => ctx.sleep('1m'));
    const mart = d.task('mart', { after: [raw] }, () => 1);
    d.task('report', { after: [mart] }, () => 1);
    d.task('check', () => Promise.reject(new Error('No')));
    d.task('files', { each: [1, 2, 3] }, (ctx) => {
      if (ctx.date === '2023-09-18' && ctx.item === 2) throw new Error('No');
    });
  });
  const { api, work, visit } = await stage([orders], NOW);
  await work('2023-09-19T13:00Z');
  await api.mark({ dag: 'd', date: '2023-09-17', tasks: 'check', state: 'success' });
  await api.clear({ dag: 'd', date: '2023-09-17', tasks: 'raw', downstream: false });
  await work('2023-09-19T14:00Z');
  const why = 'Stale: raw in d (2023-09-17) has changed';

  const page = await visit('/dags/d');
  const corners = (name) => cell(page, name).evaluate((one) => getComputedStyle(one).borderRadius);
  expect(await corners('check, 2023-09-17: Success (marked)')).not.toBe(
    await corners('raw, 2023-09-17: Success'),
  );
  await cell(page, `report, 2023-09-17: Success. ${why}`).waitFor();
  expect(await page.locator('[role=gridcell][data-stale]').count()).toBe(2);
  const counts = (name) => cell(page, name).locator('.counts > span').allTextContents();
  expect(await counts('files, 2023-09-18: Failed, 2/3 items · 1 failed')).toEqual(['2', '3']);
  expect(await counts('files, 2023-09-17: Success, 3 items')).toEqual(['3']);
  await shows(page.getByRole('list', { name: 'Legend' }), 'Partial');
  expect(await seriousFindings(page)).toEqual([]);

  await page.goto('/dags/d/runs/20230917T0000Z/tasks/report/graph');
  await shows(page, `report: task · Success · stale. ${why}`);
  await page.getByLabel('Find a task').fill('check');
  await page.keyboard.press('Enter');
  await shows(page, 'check: task · Success (marked)');
  await page.getByRole('link', { name: 'Gantt' }).click();
  await page.getByRole('link', { name: `Success. ${why} report` }).waitFor();
  await page.getByRole('link', { name: 'Success (marked) check' }).waitFor();
  await page.getByRole('link', { name: 'Calendar' }).click();
  await page.getByRole('button', { name: `2023-09-17: 1 success. ${why}` }).waitFor();
  await page.getByRole('link', { name: 'Charts' }).click();
  await page.locator('.chart canvas').first().waitFor();
  await page.getByRole('img', { name: 'Landing times' }).press('ArrowLeft');
  await page.keyboard.press('ArrowLeft');
  await shows(page.locator('.tip'), why);
});

test('an old run keeps its failed task after that is removed or renamed', async () => {
  const fails = () => Promise.reject(new Error('No rows'));
  const version = (tasks) =>
    dag('d', daily('2023-09-18'), (d) =>
      Object.entries(tasks).forEach(([id, options]) => d.task(id, options, fails)),
    );
  const { deploy, work, visit } = await stage(
    [version({ gone: { retries: 0, timeout: '7m' }, old: {} })],
    NOW,
  );
  await work();
  await deploy([version({ other: {}, fresh: { renamedFrom: 'old' } })]);
  const page = await visit('/dags/d?only=failed&tab=settings');
  await cell(page, 'gone, 2023-09-18: Failed').click();
  expect(await page.getByRole('rowheader').allTextContents()).toEqual(['fresh', 'goneremoved']);
  await shows(page.getByRole('complementary', { name: 'Task' }), '7m');
  await page.getByRole('link', { name: 'Graph' }).click();
  await shows(page, 'gone: task · Failed');
  await page.goto('/dags/d/tasks/fresh/graph');
  await shows(page, 'fresh: task · Failed');
  await page.getByLabel('Run', { exact: true }).selectOption({ label: '2023-09-18 · Failed' });
  await shows(page, 'old: task · Failed');
  await page.getByRole('link', { name: 'Gantt' }).click();
  await page.getByRole('link', { name: 'Failed gone' }).waitFor();
});

test.each([390, 1_280])('at %i pixels no name of a run is cut off or covers another', async (width) => {
  const options = { schedule: '@hourly', timezone: 'Asia/Tokyo', start: '2023-09-19 13:00', catchup: 'all' };
  const { work, visit } = await stage([dag('d', options, (d) => d.task('t', () => 1))], NOW);
  await work();
  const page = await visit('/dags/d', { viewport: { width, height: 700 } });
  await cell(page, '20:00').waitFor();
  const boxes = await page
    .locator('.grid-head > .grid-label, .grid-head > [title] small')
    .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
  expect(boxes.length).toBeGreaterThan(1);
  expect(boxes.filter(({ right }, at) => right > (boxes[at + 1]?.left ?? width))).toEqual([]);
});
