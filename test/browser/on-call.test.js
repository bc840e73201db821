import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { dagFile } from '../support/project.js';
import { press, reaches, seriousFindings, shows, startDev, usePages } from './helpers.js';

const open = usePages();
const describedBy = (field) =>
  field.evaluate((input) => document.getElementById(input.getAttribute('aria-describedby')).textContent);

test('a failure is found, read, cleared, and watched until it succeeds', async () => {
  const { project, url } = await startDev({
    'dags/broken.ts': 'export default {',
    'dags/orders.ts': dagFile(
      'orders',
      `d.task('raw.extract', () => 1);
       d.task('raw.load', { after: ['raw.extract'] }, async (ctx) => {
         console.log('Connecting, try ' + ctx.try);
         if (ctx.try === 1) throw new Error('The warehouse is down');
         await gate('first');
         console.log('Halfway');
         await gate('second');
         return { rows: 503 };
       });
       d.task('report', { after: ['raw.load'] }, () => 1);`,
      "{ schedule: '@yearly' }",
    ),
  });
  const page = await open(url);
  await page.goto('/');
  await shows(page, 'dags/broken.ts:1');
  await page.getByRole('link', { name: /Run failed.*orders/ }).click();
  await page.getByRole('link', { name: 'raw.load' }).click();
  expect(page.url()).toMatch(/\/dags\/orders\/runs\/\d{8}T0000Z\/tasks\/raw\.load$/);
  const panel = page.getByRole('complementary', { name: 'Task' });
  await shows(panel.getByRole('log'), /Connecting, try 1.*The warehouse is down/s);

  await press(panel, 'Clear');
  const touched = page.getByRole('region', { name: 'Tasks that will be touched' });
  expect(await touched.textContent()).toBe('raw.load\nreport');
  expect(await seriousFindings(page)).toEqual([]);
  await press(page, 'Clear 2 tasks');
  await shows(panel.getByRole('log'), 'Connecting, try 2');
  await page.getByRole('gridcell', { name: /^raw\.load, .*: Running/ }).waitFor();
  project.write('first');
  await shows(panel.getByRole('log'), 'Halfway');
  project.write('second');
  await reaches(panel, 'Success');
  await page.getByRole('gridcell', { name: /^report, .*: Success/ }).waitFor();
  expect(await panel.getByRole('log').textContent()).toBe('Connecting, try 2\nHalfway\n');

  await press(panel, /Try 1/);
  await shows(panel.getByRole('log'), 'The warehouse is down');
  await press(panel, 'Output');
  await page.reload();
  await shows(panel, '"rows": 503');
});

test('a backfill with typos is corrected, confirmed, paused, and seen to its end', async () => {
  const { project, url } = await startDev({
    'dags/prices.ts': dagFile(
      'prices',
      `d.task('fetch', () => 1);
       d.task('load', { after: ['fetch'] }, async (ctx) => { await gate('go'); return ctx.date + ' ' + ctx.conf.share; });`,
      "{ schedule: '@daily', startPaused: true }",
    ),
  });
  const page = await open(url);
  await page.goto('/dags/prices');
  await page.getByRole('link', { name: 'Backfill', exact: true }).click();
  const field = (name) => page.getByLabel(name, { exact: true });
  const typed = {
    Start: '2023-02-30',
    End: '2023-03-03',
    Tasks: 'laod',
    Config: '{share: "5%"}',
    'Runs at once': '2',
  };
  for (const [name, text] of Object.entries(typed)) await field(name).fill(text);
  await page.getByLabel('Ignore dependencies').check();
  await press(page, 'Preview');
  await shows(page, 'Mend the marked fields');
  expect(await describedBy(field('Start'))).toContain('2023-02-30');
  expect(await describedBy(field('Tasks'))).toContain('Did you mean "load"?');
  expect(await describedBy(field('Config'))).toContain('not JSON');
  expect(await field('End').getAttribute('aria-invalid')).toBe('false');
  await page.reload();
  for (const [name, text] of Object.entries(typed)) expect(await field(name).inputValue()).toBe(text);

  await field('Start').fill('2023-03-01');
  await field('Tasks').fill('lo');
  await shows(page, 'No match yet. These contain it:load');
  await field('Tasks').fill('lo.*');
  await shows(page, 'It matches 1 task');
  await field('Config').fill('{"share": 12345678901234567891}');
  await press(page, 'Preview');
  await shows(page, 'too large to keep exactly');
  await field('Config').fill('{"share": "5%"}');
  await press(page, 'Preview');
  const instances = page.getByRole('region', { name: 'Task instances' }).locator('tbody tr');
  await instances.first().waitFor();
  expect(await instances.allTextContents()).toEqual([1, 2, 3].map((day) => `2023-03-0${day}load`));
  expect(await seriousFindings(page)).toEqual([]);
  await press(page, 'Run 3 task instances');

  await press(page, 'Pause');
  await press(page, 'Pause the backfill');
  await reaches(page, 'Paused');
  await press(page, 'Resume');
  await press(page, 'Resume the backfill');
  await reaches(page, 'Running');
  await press(page, 'Cancel');
  await press(page, 'Cancel the backfill');
  await reaches(page, 'Cancelled');
  project.write('go');
  await press(page, 'Retry');
  await press(page, 'Retry the backfill');
  await reaches(page, 'Success');
  await shows(page, '3 of 3');
  for (const date of ['2023-03-01', '2023-03-02', '2023-03-03']) {
    const { tasks } = await (await fetch(`${url}/api/dags/prices/run?date=${date}`)).json();
    expect(tasks).toMatchObject({ fetch: { tries: 0 }, load: { output: `${date} 5%` } });
  }
});

test('HTML in a log, an output, an error, a conf or the code stays text', async () => {
  const html = '<img src=x onerror=alert(1)><script>alert(2)</script><b>bold</b>';
  const { url } = await startDev({
    'dags/markup.ts': dagFile(
      'markup',
      `d.task('prints', (ctx) => { console.log(ctx.conf.html); return ctx.conf.html; });
       d.task('throws', () => { throw new Error('${html}'); });`,
    ),
  });
  const page = await open(url);
  const reply = await page.goto('/dags/markup');
  expect(reply.headers()['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'self'; style-src 'self';/,
  );
  async function showsAsText(within) {
    await shows(within, html);
    expect(await page.locator('main :is(img, script, b)').count()).toBe(0);
  }
  await press(page, 'Trigger');
  await page.getByLabel('Config').fill(JSON.stringify({ html }));
  await press(page.getByRole('dialog'), 'Trigger');
  await showsAsText(page.getByRole('region', { name: 'Why' }));
  await page.getByRole('gridcell', { name: /^prints, .*Success/ }).click();
  await showsAsText(page.getByRole('log'));
  for (const name of ['Output', 'Config']) {
    await press(page, name);
    await showsAsText(page.getByRole('region', { name }));
  }
  await page.getByRole('link', { name: 'Code' }).click();
  await showsAsText(page.getByRole('region', { name: 'dags/markup.ts' }));
});

test('a waiting task says why, and can be marked; its run can be cancelled; a lost server is owned up to', async () => {
  const { dev, url } = await startDev({
    'dags/données.ts': dagFile(
      'données',
      `d.wait('accord', { signal: 'approved' });
       d.wait('relecture', { signal: 'read' });
       d.task('envoi', { after: ['accord', 'relecture'] }, () => 1);`,
      "{ schedule: '@yearly' }",
    ),
  });
  const page = await open(url);
  await page.goto('/');
  await page.getByRole('switch', { checked: true }).click();
  await press(page, 'Pause');
  await shows(page.getByRole('table'), 'Paused');
  await page.getByRole('switch', { checked: false }).click();
  await press(page, 'Resume');
  await page.getByRole('link', { name: 'données' }).click();
  await page.getByRole('gridcell', { name: /^accord, .*Waiting/ }).click();
  const panel = page.getByRole('complementary');
  await shows(panel.getByRole('region', { name: 'Why' }), 'approved');
  await press(panel, 'Mark');
  await press(page, 'Mark 1 task');
  await reaches(panel, 'Success');
  await panel.getByRole('link', { name: /^Run/ }).click();
  await press(panel, 'Cancel');
  await press(page, 'Cancel 2 tasks');
  await reaches(panel, 'Cancelled');
  dev.kill('SIGKILL');
  await shows(page, 'Not up to date');
});

test('a conf is typed into a form, a note is shown with its run, and a runbook stays harmless', async () => {
  const doc = [
    '# Steps &copy;',
    '[wiki](https://wiki.example.com/a) [trap](javascript:alert(1)) ![chart](https://example.com/c.png)',
    '<img src=x onerror=alert(1)>',
    '| Who | When |\n|---|---|\n| Ada | Nights |',
  ].join('\n\n');
  const { url } = await startDev({
    'dags/orders.ts': `import { z } from ${JSON.stringify(createRequire(import.meta.url).resolve('zod'))};\n${dagFile(
      'orders',
      `d.task('load', { doc: 'Call **Ada**.' }, (ctx) => ctx.conf);`,
      `{ schedule: '@daily', startPaused: true, doc: ${JSON.stringify(doc)},
         conf: z.object({ region: z.enum(['eu', 'us']).default('eu'), limit: z.int().min(1).default(10), tags: z.array(z.string()).optional() }) }`,
    )}`,
  });
  const page = await open(url);
  const field = (name) => page.getByLabel(name, { exact: true });
  await page.goto('/dags/orders');
  await press(page, 'Trigger');
  const dialog = page.getByRole('dialog');
  await field('region').selectOption('us');
  await field('limit').fill('0');
  await field('Note').fill('Asked by <b>Sales</b>');
  await press(dialog, 'Trigger');
  await shows(dialog, 'must be >= 1');
  expect(await describedBy(field('limit'))).toContain('must be >= 1');
  expect(await seriousFindings(page)).toEqual([]);
  await field('limit').fill('');
  await press(dialog, 'Trigger');
  await shows(page.getByRole('list', { name: 'Notes' }), 'Asked by <b>Sales</b>');
  await page.getByRole('gridcell', { name: /^load, .*Success/ }).click();
  const { tasks } = await (await fetch(`${url}/api/dags/orders/run`)).json();
  expect(tasks.load.output).toEqual({ region: 'us', limit: 10 });

  await page.getByRole('link', { name: 'Open the runbook' }).click();
  await page.getByRole('heading', { name: 'Steps ©' }).waitFor();
  expect(await page.locator('.markdown strong').textContent()).toBe('Ada');
  await shows(page.getByRole('table'), 'Nights');
  await shows(page, '<img src=x onerror=alert(1)>');
  expect(await page.locator('main img').count()).toBe(0);
  expect(await page.locator('.markdown a').evaluateAll((links) => links.map(({ href }) => href))).toEqual([
    'https://wiki.example.com/a',
    'https://example.com/c.png',
  ]);
  expect(await seriousFindings(page)).toEqual([]);

  await page.goto('/backfills/new?dag=orders&from=2023-03-01&to=2023-03-01');
  await field('tags').fill('["a", 2]');
  await press(page, 'Preview');
  await shows(page, '1: Expected a string, not 2.');
  await page.reload();
  await field('tags').fill('["a"]');
  await press(page, 'Preview');
  await field('Note').fill('The vendor sent March again.');
  await press(page, 'Run 1 task instance');
  await shows(page.getByRole('list', { name: 'Notes' }), 'The vendor sent March again.');
});
