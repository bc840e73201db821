import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startBed } from './bed/bed.js';
import { ended, expectAllAllowed, mapTasks, runToEnd } from './helpers.js';

let bed, sales, billing;
const roleOf = (name) => bed.stack.one('AWS::IAM::Role', new RegExp(`^${name}`)).id;

const salesDag = (version, { schedule = '@daily', last = 'report' } = {}) => `
import { readFileSync } from 'node:fs';
import { dag } from 'millrace';
export default [
  dag('sales', { schedule: '${schedule}', startPaused: true }, (d) => { d.task('${last}', () => '${version}'); }),
  dag('gated', (d) => {
    const gate = d.wait('gate', { signal: 'go' });
    d.task('after', { after: [gate], pools: { api: 1 } }, async (ctx) => ['${version}', readFileSync('sql/q.sql', 'utf8'), (await ctx.connection('db')).host]);
  }),
];`;
const config = (more = '') =>
  `export default { pools: { api: { slots: 2 } }, connections: { db: { type: 'x', host: 'h' } }, ${more} };`;
const waiter = (id, task = 'report') => `import { dag } from 'millrace';
export default dag('${id}', { schedule: '@daily', startPaused: true }, (d) => { d.wait('sold', { dag: 'sales', task: '${task}' }); });`;

function edit(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    if (text === null) rmSync(join(folder, path));
    else writeFileSync(join(folder, path), text);
  }
}
async function millrace(cwd, args, role = 'Pusher') {
  const ran = await bed.exec('bin/millrace.js', [...args, '--url', bed.url], { cwd, role: roleOf(role) });
  return { ...ran, json: args.includes('--json') && ran.code === 0 ? JSON.parse(ran.stdout) : undefined };
}
async function push(cwd, ...args) {
  const { json, stderr } = await millrace(cwd, ['push', '--json', ...args]);
  expect(stderr).toBe('');
  return json;
}
const current = async (project = 'default') =>
  (await bed.api.listReleases({ project })).items.find((one) => one.current).release;
const isLayer = ({ input }) => input?.Key?.startsWith('releases/layers/');

beforeAll(async () => {
  bed = await startBed(undefined, { now: '2030-01-02T12:00Z' });
  sales = bed.scratch.folder({
    'dags/sales.ts': salesDag('one'),
    'millrace.config.ts': config(),
    'sql/q.sql': 'select 1',
    'model.bin': randomBytes(2_000_000),
    '.gitignore': '.millrace\n',
  });
  billing = bed.scratch.folder({ 'dags/billing.ts': waiter('billing') });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], { cwd: sales });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Begin'],
  ])
    git(...args);
  await bed.deploy(
    {},
    {
      props: () => ({ dags: undefined }),
      extend(stack, scope) {
        const role = (name) => new Role(scope, name, { assumedBy: new AccountRootPrincipal() });
        stack.grantPush(role('Pusher'));
        stack.grantPush(role('Biller'), 'billing');
        stack.grantOperate(role('Operator'));
      },
    },
  );
});
afterAll(() => bed.close());

test('a stack with no DAGs takes a push, which is listed and audited with its commit', async () => {
  expect((await bed.api.listDags({})).items).toEqual([]);
  const pushed = await push(sales, '--note', 'First');
  expect(pushed).toMatchObject({
    replaces: null,
    dags: [{ dag: 'gated', change: 'added' }, { dag: 'sales' }],
  });
  const { release } = pushed;
  expect((await millrace(sales, ['releases', '--json'])).json).toMatchObject([
    {
      release,
      current: true,
      who: expect.stringContaining('Pusher'),
      commit: expect.stringMatching(/^\w{40}$/),
    },
  ]);
  expect((await bed.api.listAudit({})).items[0]).toMatchObject({
    action: 'push',
    note: 'First',
    details: { release },
  });
  expect((await runToEnd(bed, 'sales')).tasks.report).toMatchObject({ output: 'one', release });
  expect((await bed.api.getCode({ dag: 'sales' })).text).toContain("'one'");
  expect((await bed.api.listPools({})).items).toMatchObject([{ name: 'api' }]);
});

test('an edit sends only its own layers, and a run at work keeps its code and its files', async () => {
  const old = await current();
  await bed.api.trigger({ dag: 'gated', id: 'early' });
  edit(sales, { 'dags/sales.ts': salesDag('two'), 'sql/q.sql': 'select 2' });
  const { release, upload } = await push(sales);
  expect(upload.layers).toBe(upload.of - 1);
  expect(upload.bytes).toBeLessThan(100_000);
  await bed.api.trigger({ dag: 'gated', id: 'late' });
  const after = async (id) => {
    await bed.api.signal({ dag: 'gated', id, name: 'go' });
    return (await ended(bed, 'gated', id)).tasks.after;
  };
  expect(await after('early')).toMatchObject({ output: ['one', 'select 1', 'h'], release: old });
  expect(await after('late')).toMatchObject({ output: ['two', 'select 2', 'h'], release });

  const from = bed.calls.length;
  await bed.api.clear({ dag: 'gated', id: 'early', tasks: 'after', sameCode: true });
  expect((await ended(bed, 'gated', 'early')).tasks.after).toMatchObject({ tries: 2, release: old });
  expect(
    bed.calls
      .slice(from)
      .filter(({ role, input }) => /Runner/.test(role) && input?.Key?.startsWith?.('releases/')),
  ).toEqual([]);
});

test('another project waits for this one, and may take none of its names', async () => {
  const asBiller = (...args) => millrace(billing, ['push', ...args], 'Biller');
  expect((await asBiller()).stderr).toContain('grantPush');
  expect((await asBiller('--project', ' Billing')).code).toBe(0);
  await bed.api.trigger({ dag: 'billing' });
  expect((await ended(bed, 'billing', '20300101T0000Z')).state).toBe('success');
  expect((await millrace(billing, ['push'])).stderr).toContain(
    'The DAG "billing" belongs to the project "billing"',
  );

  const other = bed.scratch.folder({ 'dags/other.ts': waiter('other'), 'millrace.config.ts': config() });
  expect((await millrace(other, ['push', '--project', 'other'])).stderr).toMatch(
    /pool "api" belongs[^]*connection "db" belongs/,
  );
  expect((await millrace(other, ['push'])).stderr).toMatch(/There is no DAG "sales"/);
});

test("a dry run names the tasks that come and go, a schedule's new dates, and the waits that would break", async () => {
  const before = await current();
  edit(sales, {
    'dags/sales.ts': salesDag('two', { schedule: '0 6 * * *', last: 'summary' }),
    'deploy.env': 'A=1',
  });
  const { stdout } = await millrace(sales, ['push', '--dry-run']);
  expect(stdout).toMatch(/Tasks added: summary\n +Tasks removed: report/);
  expect(stdout).toMatch(/will be by 0 6 \* \* \* \(UTC\)[^]*2030-01-03 06:00/);
  expect(stdout).toMatch(/billing › sold: task: sales has no task "report"/);
  expect(stdout).toContain('look like secrets: deploy.env');
  expect(await current()).toBe(before);
});

test('a push that needs what the stack lacks is refused, and says to deploy', async () => {
  const needy = bed.scratch.folder({
    'dags/needy.ts': `import { dag } from 'millrace'; import { container } from 'millrace/aws';
      export default dag('needy', (d) => { d.job('crunch', container({ image: 'python:3', command: ['true'] })); });`,
    'millrace.config.ts': "export default { retention: '30d' };",
  });
  const { code, stderr } = await millrace(needy, ['push', '--project', 'needy']);
  expect(code).toBe(2);
  expect(stderr).toMatch(/no container or grant for needy.crunch[^]*"retention" differs[^]*cdk deploy/);
  expectAllAllowed(bed);
});

test('an interrupted push changes nothing, and of two at once one wins whole', async () => {
  const before = await current();
  const copies = ['three', 'four'].map((version) =>
    bed.scratch.folder({
      'dags/sales.ts': salesDag(version),
      'millrace.config.ts': config(),
      'sql/q.sql': version,
    }),
  );
  const held = [];
  const stop = bed.intercept((call) =>
    call.operation === 'PutObject' && isLayer(call)
      ? new Promise((resolve) => held.push(resolve))
      : undefined,
  );
  const pushes = copies.map((folder) => millrace(folder, ['push', '--json']));
  await bed.until(() => held.length === 6);
  expect(await current()).toBe(before);
  const { release } = (await bed.api.listReleases({ project: 'default' })).items[0];
  expect(release).toBe(before);
  stop();
  for (const resolve of held) resolve();
  const [won, lost] = (await Promise.all(pushes)).sort((a, b) => a.code - b.code);
  expect(lost.stderr).toContain(`Somebody made ${won.json.release} current`);
  for (const dag of ['sales', 'gated'])
    expect(
      (await bed.api.clear({ dag, id: dag === 'sales' ? '20300101T0000Z' : 'late', dryRun: true })).releases,
    ).toEqual([won.json.release]);

  expect((await millrace(sales, ['rollback', '--json'])).json).toMatchObject({ release: before });
  expect(mapTasks(await runToEnd(bed, 'sales'), ({ output }) => output)).toEqual({ report: 'two' });
});

test('pushing is a right of its own, and a permit stores only the bytes that it was given for', async () => {
  const asked = { project: 'default', dryRun: true };
  const as = (group) => bed.apiAs({ token: bed.token('ann@example.com', [group]) });
  await expect(bed.apiAs({ role: roleOf('Operator') }).rollback(asked)).rejects.toThrow('403');
  await expect(as('operator').rollback(asked)).rejects.toThrow('"pusher"');
  await expect(as('pusher').pause({ dag: 'sales' })).rejects.toThrow('"operator"');
  await expect(bed.apiAs({ role: roleOf('Pusher') }).pause({ dag: 'sales' })).rejects.toThrow('403');
  const request = new Request(`${bed.url}/iam/api/projects/default/rollback`, { method: 'POST', body: '{}' });
  expect((await fetch(await bed.sign(request, roleOf('Operator')))).status).toBe(403);

  const parts = [{ kind: 'layer', sha256: 'a'.repeat(64), bytes: 5 }];
  const [{ url, headers }] = (await as('pusher').findUploads({ project: 'default', parts })).uploads;
  expect(new URL(url).searchParams.get('X-Amz-SignedHeaders')).toContain('x-amz-checksum-sha256');
  expect((await fetch(url, { method: 'PUT', headers, body: 'other' })).status).toBe(400);
});
