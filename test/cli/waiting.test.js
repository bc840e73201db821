import { expect, test } from 'vitest';
import { serveAnswers } from '../support/http-server.js';
import { createProject, dagFile, tasksOf, until } from '../support/project.js';

const config = (settings) => ({ 'millrace.config.ts': `export default ${settings};` });

test('a command sensor keeps one log, which --follow reads to its end', async () => {
  const sensor = `d.sensor('s', { every: '100ms' }, 'echo looking; test -e ready; echo found');`;
  const project = createProject({ 'dags/d.ts': dagFile('d', sensor) });
  const run = project.start('run', 'd', '--json');
  await run.said('is waiting');
  const logs = project.start('logs', 'd', 's', '--follow');
  await logs.said('looking\nlooking\n');
  project.write('ready');
  expect((await logs.ended).stdout).toMatch(
    /^looking\nIt waits for its command to exit with 0, and not with 1.\n(looking\n){3,}found\n$/,
  );
  expect(JSON.parse((await run.ended).stdout).tasks.s).toMatchObject({ state: 'success', tries: 1 });
});

test('run takes a signal sent before it, and says how to send one that it lacks', async () => {
  const waits = `d.wait('early', { signal: 'a' }); d.wait('late', { signal: 'b' });`;
  const project = createProject({ 'dags/d.ts': dagFile('d', waits) });
  expect(await project.run('signal', 'd', 'a', '--id', 'r', '--payload', '1')).toMatchObject({ code: 0 });
  const run = project.start('run', 'd', '--id', 'r', '--json');
  await run.said('Send it with "millrace signal d b --id r"');
  await project.run('signal', 'd', 'b', '--payload', '{"by":"me"}');
  expect(tasksOf(JSON.parse((await run.ended).stdout), 'output')).toEqual({ early: 1, late: { by: 'me' } });
});

test('run names the DAG that it waits for, and ends once another command has run that', async () => {
  const yearly = `{ schedule: '@yearly' }`;
  const project = createProject({
    'dags/up.ts': dagFile('up', `d.task('t', () => 1);`, yearly),
    'dags/down.ts': dagFile('down', `d.wait('w', { dag: 'up' });`, yearly),
  });
  const run = project.start('run', 'down');
  await run.said('Nothing is running up');
  await project.run('run', 'up');
  expect((await run.ended).code).toBe(0);
});

test('run and backfill also run the DAGs that triggers start, and check names one that is missing', async () => {
  const project = createProject({
    'dags/a.ts': dagFile(
      'a',
      `d.trigger('go', { dag: 'b', conf: (ctx) => ({ day: ctx.date }) });`,
      `{ schedule: '@daily' }`,
    ),
    'dags/b.ts': dagFile('b', `d.trigger('go', { dag: 'c', conf: (ctx) => ctx.conf, wait: false });`),
    'dags/c.ts': dagFile('c', `d.task('t', (ctx) => gate('open').then(() => note('days', ctx.conf.day)));`),
  });
  const run = project.start('run', 'a', '--date', '2024-01-01');
  await run.said('of c, which a trigger started, has yet to end');
  project.write('open');
  expect((await run.ended).code).toBe(0);
  await project.run('backfill', 'a', '--from', '2024-01-02', '--to', '2024-01-02', '--yes');
  expect(project.lines('days')).toEqual(['2024-01-01', '2024-01-02']);
  project.remove('dags/c.ts');
  const { stdout, stderr } = await project.run('check');
  expect(stdout + stderr).toMatch(/There is no DAG "c"/);
});

test('after Ctrl-C, run says what is yet to be torn down, and cancel does it', async () => {
  const tasks = `const start = d.task('start', () => 'cluster-1');
    const work = d.task('work', { after: start }, () => (note('began'), gate('never')));
    d.shell('stop', { after: work, teardown: start }, 'cat "$MILLRACE_INPUTS" > stopped');`;
  const project = createProject({ 'dags/d.ts': dagFile('d', tasks) });
  const run = project.start('run', 'd', '--id', 'r');
  await project.noted('began');
  run.kill('SIGINT');
  expect((await run.ended).stderr).toMatch(/tear down with stop.*"millrace cancel d --id r"/);
  expect((await project.run('cancel', 'd', '--id', 'r')).code).toBe(0);
  expect(JSON.parse(project.read('stopped'))).toEqual({ start: 'cluster-1' });
});

test('run takes back the share of a try that died with its engine', async () => {
  const project = createProject({
    ...config('{ pools: { one: { slots: 1 } } }'),
    'dags/a.ts': dagFile(
      'a',
      `for (const id of 'tu') d.task(id, { pools: { one: 1 } }, () => (note('began'), gate('never')));`,
    ),
    'dags/b.ts': dagFile('b', `d.task('t', { pools: { one: 1 } }, () => 1);`),
  });
  const holder = project.start('run', 'a');
  await project.noted('began');
  const waiter = project.start('run', 'b');
  await waiter.said('It waits for the pool "one": 1 of 1 are held, by a ');
  expect((await project.run('pools')).stdout).toMatch(/one +1 of 1 +2 +2 +a \S+ t/);
  holder.kill('SIGKILL');
  expect((await waiter.ended).code).toBe(0);
});

test('a job started just before kill -9 is found again under its token', async () => {
  const job = `d.job('j', { every: '50ms' }, {
    start: async (ctx) => { note('starts', ctx.token); await gate('recorded'); return ctx.token; },
    check: (ctx, token) => token,
    cancel: () => note('cancels'),
  });`;
  const project = createProject({ 'dags/d.ts': dagFile('d', job) });
  const first = project.start('run', 'd');
  const [token] = await project.noted('starts');
  first.kill('SIGKILL');
  await first.ended;
  project.write('recorded');
  expect((await project.json('run', 'd')).value.tasks.j).toMatchObject({ tries: 1, output: token });
  expect([project.lines('starts'), project.lines('cancels')]).toEqual([[token, token], []]);
});

test('callbacks run while the only slot is busy, and one that hangs holds up nothing', async () => {
  const tasks = `
    const a = d.task('a', { on: { 'task.succeeded': async () => { await gate('busy'); note('heard'); await gate('never'); } } }, () => 1);
    const b = d.task('b', { after: a }, () => (note('busy'), gate('heard')));
    d.task('c', { after: b }, () => note('ended'));`;
  const project = createProject({ 'dags/d.ts': dagFile('d', tasks) });
  project.start('run', 'd', '--slots', '1');
  await until(async () => (await project.json('why', 'd')).value.state === 'success');
  expect((await project.json('events')).value).toMatchObject([
    { deliveries: [{ state: 'pending', failures: 0 }] },
  ]);
});

test('run delivers a callback that throws at first before it exits, and its log can be read', async () => {
  const { url, requests } = await serveAnswers([[500, {}, 'Try later.']]);
  const project = createProject({
    'millrace.config.ts': `import { webhook } from 'millrace';
        export default { on: { 'run.failed': webhook({ secret: 'hook' }) } };`,
    'dags/d.ts': dagFile('d', `d.task('t', () => { throw new Error('No.'); });`),
    '.env': `HOOK=${url}`,
  });
  const run = project.start('run', 'd');
  expect((await run.ended).code).toBe(1);
  expect(requests.map(({ body }) => body.type)).toEqual(['run.failed', 'run.failed']);
  const [delivery] = (await project.json('events')).value[0].deliveries;
  expect(delivery).toMatchObject({ to: 'config', state: 'done', failures: 1 });
  expect((await project.json('events', '--log', delivery.log)).value).toMatchObject({
    try: 2,
    outcome: 'succeeded',
  });
});

test('run does not wait for a callback that is held back behind one that keeps failing', async () => {
  const on = `{ 'task.retrying': () => { throw new Error('No.'); }, 'task.succeeded': () => note('heard') }`;
  const tasks = `d.task('t', { retries: 1, retryDelay: '0s', on: ${on} }, (ctx) => { if (ctx.try === 1) throw new Error('Once.'); });`;
  const project = createProject({ 'dags/d.ts': dagFile('d', tasks) });
  const { code, stdout, stderr } = await project.run('run', 'd');
  expect([code, project.exists('heard')]).toEqual([0, false]);
  expect(stdout + stderr).toContain('2 callbacks did not succeed');
});

test('connections test says whether a connection works', async () => {
  const { url, requests } = await serveAnswers([[200], [401]]);
  const project = createProject({
    ...config(`{ connections: { api: { type: 'http', host: '${url}', secret: 'token' } } }`),
    'dags/d.ts': dagFile('d', `d.task('t', () => 1);`),
    '.env': 'TOKEN=hush-hush',
  });
  expect(await project.run('connections', 'test', 'api')).toMatchObject({ code: 0, stdout: 'api works.\n' });
  expect(await project.run('connections', 'test', 'api')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/401/),
  });
  expect(requests[0].headers.authorization).toBe('Bearer hush-hush');
});
