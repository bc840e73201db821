import { expect, test } from 'vitest';
import { dagFile } from '../support/project.js';
import { press, seriousFindings, shows, startDev, usePages } from './helpers.js';

const open = usePages();
const saying = (word) =>
  dagFile('x', `d.task('use', { after: [d.task('say', () => console.log('${word}'))] }, () => 1);`);

test('the releases are listed, and a clear can keep the code that ran', async () => {
  const { project, url } = await startDev({ 'dags/x.ts': saying('first') });
  await project.run('run', 'x', '--id', 'r', '--url', url);
  project.write('dags/x.ts', saying('second'));
  const page = await open(url);
  await page.goto('/operations/releases');
  const listed = () => page.getByRole('region', { name: 'Releases' }).locator('code').allTextContents();
  await expect.poll(listed, { timeout: 60_000 }).toHaveLength(2);
  expect(await seriousFindings(page)).toEqual([]);
  const [newer, older] = await listed();

  await page.getByRole('link', { name: 'Compare' }).click();
  await shows(page.getByRole('list', { name: 'DAGs that differ' }), 'x changed');
  expect(await page.getByRole('button', { name: 'Make current' }).count()).toBe(0);
  expect((await project.run('diff', older.slice(0, 6))).stdout).toContain('~ x: changed');

  await page.goto('/dags/x/runs/r/tasks/say');
  const [panel, dialog] = [page.getByRole('complementary', { name: 'Task' }), page.getByRole('dialog')];
  await shows(panel, older);
  await press(panel, 'Clear');
  await shows(dialog, `They will run the release ${newer}.`);
  await dialog.getByLabel('Same code as before').check();
  await shows(dialog, `They will run the release ${older}.`);
  await press(dialog, /^Clear \d/);
  await shows(panel, 'Try 2');
  await shows(panel.getByRole('log'), 'first');
});

test('a refresh is listed among the backfills, with its runs', async () => {
  const { project, url } = await startDev({ 'dags/x.ts': saying('first') });
  await project.run('run', 'x', '--id', 'r', '--url', url);
  await project.run('mark', 'x', 'success', '--id', 'r', '--tasks', 'say', '--yes', '--url', url);
  expect((await project.run('refresh', '--yes', '--url', url)).code).toBe(0);
  const page = await open(url);
  await page.goto('/backfills');
  await page.getByRole('link', { name: /Refresh/ }).click();
  await shows(page, 'Those that are stale');
  expect(await seriousFindings(page)).toEqual([]);
});
