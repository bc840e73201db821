/** The console as a stack serves it: through the test bed's gateway, with its tokens, functions and workers. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startBed } from '../aws/bed/bed.js';
import { ended } from '../aws/helpers.js';
import { PERSONAL_TOKEN, startDatabricks } from '../databricks/databricks-server.js';
import { OHIO } from '../databricks/ec2-wire.js';
import { cognitoStandIn } from './cognito.js';
import { press, reaches, seriousFindings, shows, usePages } from './helpers.js';
import { rowsOf } from './served.js';

const open = usePages();
const dags = (word) => `import { writeFileSync } from 'node:fs';
import { dag } from 'millrace';
import { databricks } from 'millrace/databricks';
const cluster = { spark_version: '16.4', node_type_id: 'r5.xlarge', num_workers: 3 };
export default [
  dag('on_lambda', (d) => d.task('a', (ctx) => new Promise(() => writeFileSync(ctx.conf.began, '')))),
  dag('on_worker', (d) => d.shell('a', 'bash begin.sh')),
  dag('lake', (d) => d.job('load', databricks({ connection: 'lakehouse', notebook: '/load', cluster }))),
  dag('hourly', { schedule: '@hourly', startPaused: true }, (d) => d.task('${word}', () => 1)),
];`;

let bed, workspace, files, signIn;
beforeAll(async () => {
  workspace = await startDatabricks({ pollsToEnd: 0 });
  const connections = { lakehouse: { type: 'databricks', host: workspace.url, secret: 'databricks-token' } };
  files = {
    'millrace.config.ts': `export default ${JSON.stringify({ connections })};`,
    'begin.sh': `touch "$(echo "$MILLRACE_CONF" | cut -d'"' -f4)"; sleep 600`,
  };
  bed = await startBed({ ...files, 'dags/all.ts': dags('first') }, { now: '2030-01-01T12:00Z' });
  const { MILLRACE_SECRETS_PREFIX: prefix } = bed.stack.one('AWS::Lambda::Function', /Runner/).properties
    .Environment.Variables;
  bed.secrets.set(`${prefix}databricks-token`, PERSONAL_TOKEN);
  bed.market.rows = OHIO;
  const [, settings] = /name="sign-in" content="([^"]+)"/.exec(await (await fetch(bed.url)).text());
  signIn = JSON.parse(decodeURIComponent(settings));
});
afterAll(() => Promise.all([bed?.close(), workspace?.close()]));

/** What the page asks of the stack's Cognito domain never leaves the browser: the stand-in answers it. */
async function signedIn(role, path, groups = [role]) {
  const { origin } = new URL(signIn.origin);
  const page = await open(bed.url, { allowed: [origin] });
  const { app } = cognitoStandIn(() => `${bed.url}/`, {
    client: signIn.clientId,
    sign: ({ name }) => bed.token(name, groups),
  });
  await page.route(`${origin}/**`, async (route, request) => {
    const options = { method: request.method(), headers: request.headers(), body: request.postData() };
    const reply = await app.request(request.url(), options);
    await route.fulfill({
      status: reply.status,
      headers: Object.fromEntries(reply.headers),
      body: await reply.text(),
    });
  });
  await page.goto(path, { waitUntil: 'commit' });
  await press(page, `As ${role}`);
  await shows(page, `${role}@example.com`);
  return page;
}

test('an operator cancels a try on Lambda and one on a worker, and is named in the audit log', async () => {
  const page = await signedIn('operator', '/');
  const [dialog, panel] = [page.getByRole('dialog'), page.getByRole('complementary')];
  for (const dag of ['on_lambda', 'on_worker']) {
    const began = join(bed.scratch.folder(), 'began');
    await page.goto(`/dags/${dag}`);
    await press(page, 'Trigger');
    await dialog.getByLabel('Config').fill(JSON.stringify({ began }));
    await press(dialog, 'Trigger');
    await bed.until(() => existsSync(began));
    await press(panel, 'Cancel');
    await press(dialog, 'Cancel 1 task');
    await reaches(panel, 'Cancelled');
    await bed.until(async () => (await bed.api.getTask({ dag, task: 'a' })).tries[0].outcome === 'revoked');
  }
  await page.goto('/operations/workers');
  await shows(rowsOf(page, 'Workers'), 'Running');
  await shows(rowsOf(page, 'Scaling history'), 'Added');
  await page.goto('/operations/audit');
  await shows(rowsOf(page, 'Audit log').first(), /operator@example.com\s*cancel\s*on_worker/);
});

test('a viewer reads savings, zones and every page of runs, and is offered no action', async () => {
  await ended(bed, 'lake', (await bed.api.trigger({ dag: 'lake' })).run);
  await bed.api.mark({ dag: 'hourly', state: 'failed', from: '2029-12-01', to: '2029-12-05 05:00' });
  const page = await signedIn('viewer', '/operations/savings');
  await shows(rowsOf(page, 'Savings'), /lake.*\$/);
  await page.goto('/operations/zones');
  await page.getByLabel('Instance types').fill('r5.xlarge');
  await press(page, 'Rank the zones');
  await shows(rowsOf(page, 'Zones').first(), 'us-east-2b');
  expect(await seriousFindings(page)).toEqual([]);

  await page.goto('/dags/hourly/history');
  await press(page, 'Show more');
  await shows(rowsOf(page, 'Runs').nth(101), '2029-12-01 00:00Z');
  const offers = page.locator(
    '[role=switch], .button:text-matches("Trigger|Clear|Mark|Cancel|Backfill|Test")',
  );
  expect(await offers.count()).toBe(0);
  await page.goto('/operations/connections');
  await shows(page, 'lakehouse');
  expect(await offers.count()).toBe(0);
});

test('a pusher sees how two releases differ, line by line, and goes back to the first', async () => {
  const cwd = bed.scratch.folder({ ...files, 'dags/all.ts': dags('second') });
  expect(await bed.exec('bin/millrace.js', ['push', '--url', bed.url], { cwd })).toMatchObject({ code: 0 });
  const page = await signedIn('viewer', '/dags/lake/tasks/load', ['pusher']);
  await page.getByRole('link', { name: 'Its code' }).click();
  await shows(page.getByRole('region', { name: 'dags/all.ts' }), 'first');
  await page.goBack();
  await page.getByRole('link', { name: 'Changes since' }).click();
  await shows(
    page.getByRole('list', { name: 'DAGs that differ' }),
    /Tasks added: second\s*Tasks removed: first/,
  );
  await shows(page.locator('[data-sign="+"]'), "d.task('second'");
  expect(await seriousFindings(page)).toEqual([]);

  await press(page, 'Make current');
  await shows(page.getByRole('dialog'), /Tasks added: first/);
  await press(page, 'Switch to this release');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  await shows(rowsOf(page, 'Releases').nth(1), 'current');
  expect((await bed.api.getGraph({ dag: 'hourly' })).items[0].id).toBe('first');
});
