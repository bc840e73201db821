import { afterAll, beforeAll, expect, test } from 'vitest';
import { press, seriousFindings, shows, usePages } from './helpers.js';
import { startShowcase } from './showcase/showcase.js';

const open = usePages();
let showcase;
beforeAll(async () => {
  showcase = await startShowcase();
});
afterAll(() => showcase?.close());

async function visit(view, options) {
  const page = await open(showcase.url, options);
  const [path, ready] = showcase.views[view];
  await page.goto(path);
  await page.waitForSelector(ready);
  return page;
}

async function rangeInForm(page) {
  await page.getByRole('link', { name: 'Backfill these' }).click();
  return Promise.all(
    ['DAG', 'Start', 'End', 'Tasks'].map((name) => page.getByLabel(name, { exact: true }).inputValue()),
  );
}

test('axe finds nothing serious in any view, nor any weak contrast in the dark', async () => {
  const page = await open(showcase.url);
  const findings = [];
  for (const [name, [path, ready]] of Object.entries(showcase.views)) {
    await page.emulateMedia({ colorScheme: 'light' });
    await page.goto(path);
    await page.waitForSelector(ready);
    for (const finding of await seriousFindings(page)) findings.push(`${name}: ${finding}`);
    if (!['home', 'task', 'code'].includes(name)) continue;
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.waitForSelector('[data-theme=dark]');
    for (const finding of await seriousFindings(page, ['color-contrast']))
      findings.push(`${name}, dark: ${finding}`);
  }
  expect(findings).toEqual([]);
}, 600_000);

test('the home page puts trouble first, filters, and shows times in the chosen zone', async () => {
  const page = await visit('home', { timezoneId: 'Asia/Tokyo' });
  await shows(page, 'Did not load');
  expect(await page.locator('.attention .badge').allTextContents()).toEqual([
    'Deadline missed',
    'Deadline missed',
    'Run failed',
    'Run failed',
    'Deadline at risk',
    'Stale',
    'Did not load',
  ]);
  // Its latest run succeeded, which must not hide the older failures.
  await shows(page.locator('.attention li', { hasText: 'market_close' }), /runs failed, the oldest for/);
  await page.getByLabel('Tag').selectOption('finance');
  await page.getByLabel('Search DAGs').pressSequentially('market');
  await expect.poll(() => page.locator('tbody .name').allTextContents()).toEqual(['market_close']);
  await shows(page.getByRole('table'), /17:30 E[SD]T/);
  await page.getByLabel('Time zone').selectOption('utc');
  await shows(page.getByRole('table'), /2[12]:30 UTC/);
  await page.getByLabel('Time zone').selectOption('own');
  await shows(page.getByRole('table'), /0[67]:30 GMT\+9/);
});

test('the grid is worked by keyboard, and a range in it fills the form in', async () => {
  const page = await visit('task');
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key);
  };
  await page.getByRole('treegrid').focus();
  await keys('ArrowUp', 'Enter');
  await page.getByRole('heading', { name: 'stage.payments' }).waitFor();
  await keys('ArrowUp', 'ArrowUp', 'Enter');
  await page.getByRole('rowheader', { name: 'stage 5' }).waitFor();
  expect(await page.getByRole('gridcell', { name: /^stage\.\w/ }).count()).toBe(0);
  await keys('Shift+ArrowLeft', 'Shift+ArrowLeft');
  const [dag, from, to, tasks] = await rangeInForm(page);
  expect([dag, (Date.parse(to) - Date.parse(from)) / 86_400_000, tasks]).toEqual([
    'daily_revenue',
    2,
    'stage\\..*',
  ]);
  await shows(page, 'It matches 5 tasks');
});

test('a narrow grid keeps its labels in view, and can show only the tasks that failed', async () => {
  const page = await visit('task', { viewport: { width: 950, height: 720 } });
  const label = page.getByRole('rowheader', { name: 'vendor_file' });
  await page.getByRole('gridcell', { selected: true }).waitFor();
  expect((await label.boundingBox()).x).toBe(0);
  await page.getByLabel('Only tasks that failed').check();
  await expect.poll(() => page.getByRole('rowheader').allTextContents()).toEqual(['stage1', 'refunds']);
});

test('a drag over a hole in the calendar fills the form in, and an old day opens in the grid', async () => {
  const page = await visit('calendar');
  const holes = page.getByRole('button', { name: /1 with no run/ });
  await expect.poll(() => holes.count()).toBeGreaterThan(12);
  const dates = (await holes.evaluateAll((all) => all.map(({ id }) => id))).sort();
  await page.locator(`[id="${dates[0]}"]`).dragTo(page.locator(`[id="${dates[3]}"]`));
  expect(await rangeInForm(page)).toEqual(['market_close', dates[0], dates[3], '']);

  await page.goBack();
  const old = page
    .locator('.year')
    .nth(1)
    .getByRole('button', { name: /1 success/ })
    .first();
  await old.click();
  const date = await old.getAttribute('id');
  await page.getByRole('link', { name: 'Open in the grid' }).click();
  await page.getByRole('columnheader', { name: new RegExp(`^Run ${date}`), selected: true }).waitFor();
});

test('the graph finds a task, and narrows to its upstream or downstream', async () => {
  const page = await visit('graph');
  await page.getByLabel('Find a task').fill('sales');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'marts.sales' }).waitFor();
  await page.getByLabel('Find a task').fill('');
  await press(page, 'Upstream');
  await shows(page, '8 tasks');
  await press(page, 'Downstream');
  await shows(page, '5 tasks');
});

test('the critical path runs from a source to the last task, and passes no shadow', async () => {
  const page = await visit('gantt');
  await page.getByLabel('Only the critical path').check();
  const path = await page.locator('.gantt-row .clip').allTextContents();
  expect(path.at(-1)).toMatch(/^publish\./);
  expect(path[0]).toMatch(/^(vendor_file|extract\.)/);
  expect(path).not.toContain('marts.revenue_v2');
  expect(path.filter((id) => id.startsWith('stage.'))).toHaveLength(1);
});
