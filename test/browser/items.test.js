import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dagFile } from '../support/project.js';
import { press, reaches, seriousFindings, shows, startDev, usePages } from './helpers.js';

const open = usePages();
const TASKS = `
  const list = d.task('list', () => Array.from({ length: 60 }, (_, at) => '<b>file' + at));
  const load = d.task('load', { each: list }, (ctx) => {
    console.log('reading ' + ctx.item);
    if (ctx.index > 57 && ctx.try === 1) throw new Error('It is cut short.');
  });
  d.task('report', { after: [load] }, () => 'x'.repeat(1_500_000));`;

test('failed items come first, and each is read, cleared or marked alone', async () => {
  const { project, url } = await startDev({ 'dags/x.ts': dagFile('x', TASKS) });
  await project.run('run', 'x', '--id', 'r', '--url', url);
  const page = await open(url);
  await page.goto('/dags/x/runs/r');
  await shows(page.getByRole('list', { name: 'Mapped tasks' }), '2 failed');
  await page.goto('/dags/x/runs/r/tasks/load/graph');
  await shows(page, 'load: 58/60 items · 2 failed');
  const panel = page.getByRole('complementary', { name: 'Task' });
  const items = panel.getByRole('region', { name: 'Items' });
  const listed = async () => (await items.getByRole('link').allTextContents()).slice(0, 3);
  await expect.poll(listed).toEqual(['load[58]', 'load[59]', 'load[0]']);
  expect(await seriousFindings(page)).toEqual([]);
  await press(items, 'Next');
  await expect.poll(listed).toEqual(['load[48]', 'load[49]', 'load[50]']);
  await items.getByLabel('Search items').fill('E12 <B>');
  await expect.poll(listed).toEqual(['load[12]']);
  await items.getByLabel('Search items').fill('');
  await press(items, '2 failed');
  await expect.poll(listed).toEqual(['load[58]', 'load[59]']);

  await items.getByRole('link', { name: 'load[58]' }).click();
  await shows(panel.getByRole('log'), 'reading <b>file58');
  await shows(panel.getByRole('region', { name: 'Why' }), 'It is cut short.');
  await press(panel, 'Mark');
  await shows(page.getByRole('dialog'), 'Mark load[58]');
  await press(page.getByRole('dialog'), /^Mark \d/);
  await reaches(panel, 'Success');
  await panel.getByRole('link', { name: 'All items' }).click();
  await items.getByRole('link', { name: 'load[59]' }).click();
  await press(panel, 'Clear');
  await press(page.getByRole('dialog'), 'Clear 2 tasks');
  await shows(panel, 'Try 2');

  await page.goto('/dags/x/runs/r/tasks/report?tab=output');
  const [download] = await Promise.all([page.waitForEvent('download'), press(panel, 'Download the output')]);
  expect(JSON.parse(readFileSync(await download.path(), 'utf8'))).toHaveLength(1_500_000);
});
