import { afterAll, beforeAll, expect, test } from 'vitest';
import { startBed } from './bed/bed.js';
import {
  ended,
  expectAllAllowed,
  expectNoErrors,
  mapTasks,
  published,
  runToEnd,
  viewRun,
} from './helpers.js';

const SECRET = 'correct horse battery';
const MULTIPART_BYTES = 33 * 1024 * 1024;

const kept = {
  'dags/deep.ts': `import { dag } from 'millrace';
export default dag('deep', { schedule: '@daily', start: '2030-01-01' }, (d) => {
  for (let at = 0; at < 22; at++) d.task('t' + at, { after: at ? 't' + (at - 1) : [] }, () => at);
  d.branch('choose', { after: 't21' }, () => 'left');
  d.task('left', { after: 'choose', allowFailure: true }, () => { throw new Error('No.'); });
  d.task('right', { after: 'choose' }, () => {});
  d.task('join', { after: ['left', 'right'], rule: 'none_failed' }, () => {});
});`,
  'dags/beside.txt': 'from beside the DAG',
  'dags/work.ts': `import { readFileSync, writeFileSync } from 'node:fs';
import { dag } from 'millrace';
export default [
  dag('files', (d) => {
    d.task('throws', () => { throw new Error('On line five.'); });
    d.task('reads', () => readFileSync(import.meta.dirname + '/beside.txt', 'utf8'));
    d.shell('shell', 'cat dags/beside.txt; echo " $GREETING"');
  }),
  dag('secrets', (d) => {
    d.task('leaks', async (ctx) => {
      const secret = await ctx.secret('token');
      console.log(('It is ' + secret + '\\n').repeat(50));
      return { length: secret.length };
    });
    d.task('returns', (ctx) => ctx.secret('token'));
    d.task('throws', async (ctx) => { throw new Error('Bad ' + (await ctx.secret('token'))); });
    d.task('absent', (ctx) => ctx.secret('absent'));
  }),
  dag('large', (d) => {
    const gives = d.task('gives', (ctx) => { console.log('é'.repeat(700_000)); return ctx.conf.text.repeat(20); });
    d.task('takes', { after: gives }, async (ctx) => (await ctx.output(gives)).length);
  }),
  dag('mapped', (d) => {
    const list = d.task('list', () => ['a', 'b', 'c'].map((name) => name.repeat(500)));
    const file = d.group('file', { each: list }, (g) => {
      const parse = g.task('parse', (ctx) => {
        console.log('Item ' + ctx.index);
        if (ctx.index === 1 && ctx.try === 1) throw new Error('Bad file.');
        return ctx.item.toUpperCase();
      });
      return g.task('load', { after: parse }, async (ctx) => (await ctx.output(parse)).slice(0, 450));
    });
    d.task('sum', { after: file }, async (ctx) => (await ctx.output(file.tasks)).map((text) => text[0] + text.length));
  }),
  dag('publishes', (d) => {
    const put = d.task('put', (ctx) => ctx.publish(ctx.conf.target, (file) => writeFileSync(file, Buffer.alloc(ctx.conf.bytes, ctx.try))));
    d.task('get', { after: put }, async (ctx) => {
      const bytes = readFileSync(await ctx.fetch(ctx.conf.target));
      return [bytes.length, bytes.at(-1) ?? null, (await ctx.fetch('absent')) ?? 'absent'];
    });
  }),
];`,
};

const changing = (version, more = '') => `import { dag } from 'millrace';
export default dag('changing', (d) => {
  d.task('first', { retries: 1, retryDelay: '10m' }, (ctx) => { if (ctx.try === 1) throw new Error('Later.'); });
  d.task('second', { after: 'first' }, () => ${version});
  ${more}
});`;

const project = {
  ...kept,
  'dags/changing.ts': changing(1),
  'dags/removed.ts': `import { dag } from 'millrace';
export default dag('removed', { schedule: '@daily' }, (d) => { d.task('only', () => console.log('I ran.')); });`,
};

let bed;
beforeAll(async () => {
  // What such a user writes, Lambda could not read as it is.
  const umask = process.umask(0o077);
  bed = await startBed(project, {
    now: '2030-01-01T12:00Z',
    props: () => ({ environment: { GREETING: 'hello' } }),
  });
  process.umask(umask);
  await bed.settle();
});
afterAll(() => bed?.close());

test('a DAG 22 layers deep runs on one tick, to the same states as locally', async () => {
  bed.advance('13h');
  await bed.tick();
  await bed.settle();
  const deployed = await viewRun(bed, 'deep', { date: '2030-01-01' });
  const { stdout } = await bed.exec('bin/millrace.js', ['run', 'deep', '--date', '2020-01-01', '--json'], {
    cwd: bed.scratch.folder(kept),
  });
  const results = (run) => [run.state, mapTasks(run, ({ state, output }) => ({ state, output }))];
  expect(results(deployed)).toEqual(results(JSON.parse(stdout)));
  expect(deployed).toMatchObject({
    state: 'success',
    tasks: { t21: { output: 21 }, right: { state: 'skipped' } },
  });
  expect(Math.max(...bed.lambda.invocations.map(({ depth }) => depth))).toBeGreaterThan(22);
});

test('a short output and an empty log write nothing to the bucket', () => {
  const puts = bed.calls.filter(
    ({ role, operation }) => role.includes('Runner') && operation === 'PutObject',
  );
  expect(puts).toEqual([]);
});

test('items have their own tries and logs, and long lists and outputs pass through the bucket', async () => {
  const { run: id, tasks } = await runToEnd(bed, 'mapped');
  expect(tasks['file.parse']).toMatchObject({ state: 'failed', items: { total: 3, success: 2, failed: 1 } });
  await bed.api.clear({ dag: 'mapped', id, failed: true });
  await bed.settle();
  expect((await ended(bed, 'mapped', id)).tasks.sum.output).toEqual(['A450', 'B450', 'C450']);
  expectAllAllowed(bed);
});

test('an idle tick emits the very metric that the alarm on silence watches, and no other', async () => {
  const before = bed.lambda.logs.length;
  await bed.tick();
  await bed.settle();
  const { Namespace, MetricName, Dimensions } = bed.stack.one('AWS::CloudWatch::Alarm', /Silent/).properties;
  const [{ Name, Value }] = Dimensions;
  const metrics = [
    {
      Namespace,
      Dimensions: [Dimensions.map((one) => one.Name)],
      Metrics: [{ Name: MetricName, Unit: 'Count' }],
    },
  ];
  expect(bed.lambda.logs.slice(before).map(({ line }) => JSON.parse(line))).toEqual([
    { _aws: { Timestamp: expect.any(Number), CloudWatchMetrics: metrics }, [Name]: Value, [MetricName]: 1 },
  ]);
});

test("tasks find the project's files and variables, and a stack trace names the user's line", async () => {
  const { run: id, tasks } = await runToEnd(bed, 'files');
  const log = async (task) => (await bed.api.getLog({ dag: 'files', id, task })).text;
  expect(tasks.reads.output).toBe('from beside the DAG');
  expect(await log('shell')).toContain('from beside the DAG hello');
  expect(await log('throws')).toMatch(/millrace-releases\/\d+\/dags\/work\.ts:5:/);
  expect(await log('throws')).not.toContain('_millrace');
});

test('a secret comes from Secrets Manager, and is stored nowhere', async () => {
  const prefix = bed.stack.output('SecretsPrefix');
  bed.secrets.set(`${prefix}token`, SECRET);
  const run = await runToEnd(bed, 'secrets');
  const { text } = await bed.api.getLog({ dag: 'secrets', id: run.run, task: 'leaks' });
  expect(run.tasks.leaks.output.length).toBe(SECRET.length);
  expect(run.tasks.returns.reason).toContain('The output holds the secret "token"');
  expect(run.tasks.throws.reason).toContain('Bad ');
  expect(run.tasks.absent.reason).toContain(`Create "${prefix}absent" in Secrets Manager`);
  expect(text.match(/^It is /gm)).toHaveLength(50);
  expect(JSON.stringify([run, text, bed.calls, bed.lambda.logs])).not.toContain(SECRET);
});

test('a large conf, output and log pass through the bucket', async () => {
  const text = 'abcd"'.repeat(8_000);
  const { run: id, tasks } = await runToEnd(bed, 'large', { text });
  expect(tasks.gives.output).toBe(text.repeat(20));
  expect(tasks.takes.output).toBe(800_000);
  let log = '';
  for (let page = {}; page.status !== 'ended'; log += page.text) {
    page = await bed.api.getLog({ dag: 'large', id, task: 'gives', chunk: page.next });
  }
  expect(log).toBe(`${'é'.repeat(700_000)}\n`);
  const folders = bed.calls
    .filter(({ operation }) => operation === 'PutObject')
    .map(({ input }) => input.Key.split('/')[0]);
  expect(folders).toEqual(expect.arrayContaining(['conf', 'outputs', 'logs']));
});

test('a conf with characters that SQS refuses reaches its task', async () => {
  const text = '\ufffe\uffff\0';
  expect((await runToEnd(bed, 'large', { text })).tasks.gives.output).toBe(text.repeat(20));
});

test.each([0, 10])('a file of %i bytes is published over the last, and fetched', async (bytes) => {
  const { tasks } = await runToEnd(bed, 'publishes', { target: 'day=1/a b+é.bin', bytes });
  expect(tasks.get.output).toEqual([bytes, bytes ? 1 : null, 'absent']);
  expect(await published(bed, 'day=1/a b+é.bin')).toHaveLength(bytes);
});

test.each([
  ['a new object', 'PutObject', 10],
  ['an object that is there', 'PutObject', 20],
  ['an upload in parts', 'CompleteMultipartUpload', MULTIPART_BYTES],
])("a stale try cannot overwrite a newer try's publish: %s", async (_, operation, bytes) => {
  let stale;
  const stop = bed.intercept((call) => {
    if (stale || call.operation !== operation || call.input.Key !== 'data/fenced') return undefined;
    return new Promise((release) => (stale = { call, release }));
  });
  const { run: id } = await bed.api.trigger({ dag: 'publishes', conf: { target: 'fenced', bytes } });
  await bed.until(() => stale);
  bed.advance('5m');
  await bed.tick();
  await bed.until(async () => (await viewRun(bed, 'publishes', { id })).endedAt);
  stale.release();
  stop();
  const { tasks } = await ended(bed, 'publishes', id);
  expect(stale.call.status).toBe(412);
  expect(tasks).toMatchObject({ put: { state: 'success', tries: 2 }, get: { output: [bytes, 2, 'absent'] } });
  expect((await published(bed, 'fenced')).equals(Buffer.alloc(bytes, 2))).toBe(true);
});

test('across a deploy a run keeps its graph and its code, and a removed DAG keeps its history', async () => {
  const { run: id } = await bed.api.trigger({ dag: 'changing' });
  await bed.settle();
  const history = await bed.api.listRuns({ dag: 'removed' });
  expect(history.items.map(({ state }) => state)).toEqual(['success', 'success']);

  await bed.deploy({ ...kept, 'dags/changing.ts': changing(2, "d.task('added', () => 3);") });
  const outputs = (run) => [run.state, mapTasks(run, ({ output }) => output)];
  expect(outputs(await ended(bed, 'changing', id))).toStrictEqual([
    'success',
    { first: undefined, second: 1 },
  ]);
  expect(outputs(await runToEnd(bed, 'changing'))).toEqual(['success', { second: 2, added: 3 }]);

  await bed.api.pause({ dag: 'deep' });
  bed.advance('2d');
  await bed.tick();
  await bed.settle();
  expect(await bed.api.listRuns({ dag: 'removed' })).toEqual(history);
  expect((await bed.api.getLog({ dag: 'removed', task: 'only' })).text).toBe('I ran.\n');
  await expect(bed.api.trigger({ dag: 'removed' })).rejects.toThrow('It is no longer deployed');
});

test('deleting the stack stops the schedules, and deletes no record or object', async () => {
  const before = bed.calls.length;
  await bed.destroy();
  const own = bed.calls.slice(before).filter(({ role }) => role.includes('Deployer'));
  expect(own.some(({ input }) => input.Item?.body.S.includes('Its stack was deleted.'))).toBe(true);
  expect(own.filter(({ operation }) => /^Delete|^BatchWrite/.test(operation))).toEqual([]);
  expect(await published(bed, 'fenced')).toHaveLength(MULTIPART_BYTES);
});

test('every call was allowed by its role, and no function logged an error', () => {
  expectAllAllowed(bed);
  expectNoErrors(bed);
});
