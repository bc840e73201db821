import { DeleteItemCommand, PutItemCommand, ScanCommand, UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import { DeleteObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { SendMessageCommand } from '@aws-sdk/client-sqs';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { routes } from '../../dist/src/api/routes.js';
import { arnOf } from './bed/account.js';
import { startBed } from './bed/bed.js';
import { expectAllAllowed, expectNoErrors, runToEnd } from './helpers.js';

const project = {
  'millrace.config.ts': `export default { pools: { one: { slots: 1 } }, datasets: { outside: { external: true } }, connections: { own: { type: 'own', test: () => {} } } };`,
  'dags/dags.ts': `import { dag } from 'millrace';
export default [
  dag('who', { maxActiveRuns: 1 }, (d) => {
    d.task('key', () => process.env.AWS_ACCESS_KEY_ID);
    d.task('secret', (ctx) => ctx.conf.secret && ctx.secret(ctx.conf.secret));
  }),
  dag('données', { schedule: '@daily', startPaused: true }, (d) => {
    d.task('état', { reads: 'outside', on: { 'task.succeeded': () => {} } }, (ctx) => console.log('For ' + ctx.date));
    d.task('each', { each: ['x'.repeat(1000)] }, () => {});
    d.wait('gate', { signal: 'go' });
  }),
];`,
};

let bed;
const roleOf = (name) => bed.stack.one('AWS::IAM::Role', new RegExp(`^${name}`)).id;
const statusOf = async (request) => (await fetch(await request)).status;
const requestTo = (path, options) => new Request(bed.url + path, options);

beforeAll(async () => {
  bed = await startBed(project, {
    now: '2030-01-01T12:00Z',
    extend(millrace, stack) {
      const role = (id) => new Role(stack, id, { assumedBy: new AccountRootPrincipal() });
      millrace.grantView(role('Viewer'));
      millrace.grantOperate(role('Operator'));
      role('Stranger');
    },
  });
});
afterAll(() => bed?.close());

describe('the API', () => {
  test('refuses each operation to a request with no credentials, before any function runs', async () => {
    await bed.settle();
    const before = bed.lambda.invocations.length;
    for (const { method, path } of [...Object.values(routes), { method: 'GET', path: '/openapi.json' }]) {
      const filled = path.replace('{dag}', 'who');
      expect(await statusOf(requestTo(`/api${filled}`, { method }))).toBe(401);
      expect(await statusOf(requestTo(`/iam/api${filled}`, { method }))).toBe(403);
    }
    expect(bed.lambda.invocations).toHaveLength(before);
  });

  test('refuses a token that has expired or is for another client, and a signature for another request', async () => {
    for (const claims of [{ exp: 1 }, { aud: 'other' }, { iss: 'other' }]) {
      const token = bed.token('eve@example.com', ['operator'], claims);
      await expect(bed.apiAs({ token }).listDags({})).rejects.toThrow('refused the token');
    }
    const { headers } = await bed.sign(requestTo('/iam/api/dags'));
    expect(await statusOf(requestTo('/iam/api/dags', { headers }))).toBe(200);
    expect(await statusOf(requestTo('/iam/api/audit', { headers }))).toBe(403);
  });

  const token = (...groups) => ({ token: bed.token('ann@example.com', groups) });
  test.each([
    ['a person in no group', () => token(), []],
    ['a person in groups with like names', () => token('not-operator', 'viewers'), []],
    ['a viewer', () => token('other', 'viewer'), ['read']],
    ['an operator', () => token('viewer', 'operator'), ['read', 'act']],
    ['a role with no grant', () => ({ role: roleOf('Stranger') }), []],
    ['a role with grantView', () => ({ role: roleOf('Viewer') }), ['read']],
    ['a role with grantOperate', () => ({ role: roleOf('Operator') }), ['read', 'act']],
    ['task code', () => ({ role: roleOf('PipelinesRunner') }), []],
  ])('gives %s just what is due', async (_, caller, due) => {
    const api = bed.apiAs(caller());
    const verdict = (call) =>
      call.then(
        () => 'done',
        ({ message }) => (/must be in the group|answered 403/.test(message) ? 'refused' : message),
      );
    const verdicts = {
      read: await verdict(api.listDags({})),
      act: await verdict(api.resume({ dag: 'who' })),
    };
    expect(Object.values(verdicts)).toEqual(
      Object.keys(verdicts).map((kind) => (due.includes(kind) ? 'done' : 'refused')),
    );
  });

  test('audits each change under the name of its caller, and no refused one', async () => {
    const { items } = await bed.api.listAudit({});
    expect(items.map(({ who, action }) => [who, action])).toEqual([
      [expect.stringContaining(`assumed-role/${roleOf('Operator')}/`), 'resume'],
      ['ann@example.com', 'resume'],
      ['cdk deploy', 'deploy'],
    ]);
  });

  test('serves its OpenAPI document, and errors in their one shape', async () => {
    const get = async (path) => (await fetch(await bed.sign(requestTo(`/iam/api${path}`)))).json();
    expect((await get('/openapi.json')).paths).toHaveProperty(['/dags/{dag}/trigger', 'post']);
    expect(await get('/dags/woh')).toEqual({
      error: { code: 'not_found', message: expect.stringContaining('who') },
    });
  });

  test("carries out every operation within its function's role", async () => {
    const [dag, date, task] = ['données', '2020-01-01T00:00+00:00', 'état'];
    const range = { dag, from: '2020-03-01', to: '2020-03-01', tasks: task };
    const replies = {};
    const inputs = {
      trigger: { dag, date, conf: { text: 'x'.repeat(1000) } },
      listDags: {},
      getDag: { dag },
      listRuns: { dag },
      getRun: { dag, date },
      getLog: { dag, date, task },
      why: { dag, date, task },
      listComing: { dag, limit: 1 },
      listShadows: { dag },
      listAudit: { limit: 1 },
      getWorkers: {},
      listScaling: {},
      getCaller: {},
      checkStack: {},
      listFailed: { dag },
      listMistakes: {},
      getGraph: { dag },
      getGrid: { dag },
      getCalendar: { dag, year: 2020 },
      getTimeline: { dag, date },
      getTrends: { dag },
      getOutput: { dag, date, task },
      getOutputText: { dag, date, task },
      listMapped: { dag, date },
      listItems: { dag, date, task: 'each' },
      getCode: { dag },
      matchTasks: { dag, tasks: task },
      checkRange: { dag, from: date, to: date },
      getTask: { dag, date, task },
      signal: { dag, date, name: 'go' },
      listEvents: {},
      getCallbackLog: () => ({ id: replies.listEvents.items.flatMap((event) => event.deliveries)[0].log }),
      listPools: {},
      listDatasets: {},
      touch: { dataset: 'outside', date: '2020-01-01' },
      listStale: {},
      previewRefresh: {},
      confirmRefresh: () => ({ token: replies.previewRefresh.token }),
      listConnections: {},
      testConnection: { name: 'own' },
      getConnectionTest: () => ({ name: 'own', id: replies.testConnection.id }),
      rankZones: { types: 'r5.xlarge' },
      getSavings: { dag },
      previewBackfill: range,
      confirmBackfill: () => ({ ...range, token: replies.previewBackfill.token }),
      steerBackfill: () => ({ id: replies.confirmBackfill.id, action: 'cancel' }),
      getBackfill: () => ({ id: replies.confirmBackfill.id }),
      listBackfills: {},
      mark: { dag, date, state: 'failed' },
      clear: { dag, date },
      cancel: { dag, date },
      resume: { dag },
      pause: { dag },
      listReleases: {},
      compareReleases: () => ({ from: replies.listReleases.items[0].release }),
      getTarget: {},
      findUploads: { project: 'default', parts: [{ kind: 'graph', sha256: '0'.repeat(64), bytes: 1 }] },
      push: () => ({ project: 'default', release: replies.listReleases.items[0].release }),
      rollback: () => ({ project: 'default', release: replies.push.release }),
    };
    expect(Object.keys(inputs).sort()).toEqual(Object.keys(routes).sort());
    for (const [name, input] of Object.entries(inputs)) {
      replies[name] = await bed.api[name](typeof input === 'function' ? input() : input);
      if (routes[name].method === 'POST' && !['clear', 'confirmBackfill'].includes(name)) await bed.settle();
    }
    await bed.api.trigger({ dag: 'who' });
    await bed.api.trigger({ dag: 'who' });
    await bed.settle();
    expectAllAllowed(bed);
    expectNoErrors(bed);
  });
});

describe('the console', () => {
  test('is served to anyone, with where to sign in, and its script is gzipped', async () => {
    const reply = await fetch(`${bed.url}/dags/who/runs/one/tasks/key`);
    const page = await reply.text();
    const { origin, clientId } = JSON.parse(
      decodeURIComponent(/name="sign-in" content="(.*?)"/.exec(page)[1]),
    );
    expect(clientId).toBe(bed.stack.output('UserPoolClientId'));
    expect(origin).toMatch(/^https:.*\.amazoncognito\.com$/);
    expect(reply.headers.get('content-security-policy')).toContain(`connect-src 'self' ${origin};`);
    const script = await fetch(bed.url + /.*src="(.*?)"/s.exec(page)[1]);
    expect(script.headers.get('content-encoding')).toBe('gzip');
    expect(await script.text()).toContain('Needs attention');
  });

  test('gives no data by way of its open routes', async () => {
    for (const path of ['/assets/..%2F..%2Fsources.json', '/assets/nested/file.js', '/assets/sources.json'])
      expect(await statusOf(requestTo(path)), path).toBeOneOf([401, 404]);
  });

  test("shows a DAG's deployed source", async () => {
    expect((await bed.api.getCode({ dag: 'who' })).text).toBe(project['dags/dags.ts']);
  });
});

describe('the CLI with --url', () => {
  const millrace = (args, options) => bed.exec('bin/millrace.js', [...args, '--url', bed.url], options);

  test('triggers a run and reads its log, with AWS credentials', async () => {
    const triggered = await millrace(['trigger', 'données', '--date', '2020-02-02', '--json'], {
      role: roleOf('Operator'),
    });
    expect(JSON.parse(triggered.stdout)).toMatchObject({ dag: 'données', date: '2020-02-02' });
    await bed.settle();
    const log = await millrace(['logs', 'données', 'état', '--date', '2020-02-02'], {
      role: roleOf('Viewer'),
    });
    expect(log).toMatchObject({ code: 0, stdout: 'For 2020-02-02\n' });
  });

  test('takes a token from MILLRACE_TOKEN, and says why a viewer may not act', async () => {
    const env = { MILLRACE_TOKEN: bed.token('vic@example.com', ['viewer']) };
    expect(await millrace(['status'], { env })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('données'),
    });
    const { code, stderr } = await millrace(['pause', 'who'], { env });
    expect(stderr).toContain('vic@example.com must be in the group "operator"');
    expect(code).not.toBe(0);
  });
});

describe('task code', () => {
  test('can change no DAG, run, audit entry, spec or conf, and can dispatch nothing', async () => {
    const { dynamodb, s3, sqs } = bed.sdk((await runToEnd(bed, 'who')).tasks.key.output);
    const TableName = bed.stack.one('AWS::DynamoDB::Table').Ref;
    const Bucket = bed.stack.one('AWS::S3::Bucket').Ref;
    const key = (partition) => ({ pk: { S: partition }, sk: { S: 'x' } });
    const denied = (call) =>
      expect(call).rejects.toThrow(expect.objectContaining({ name: expect.stringMatching(/^AccessDenied/) }));

    await dynamodb.send(new PutItemCommand({ TableName, Item: key('task#who#x') }));
    await s3.send(new PutObjectCommand({ Bucket, Key: 'data/x', Body: 'x' }));
    for (const partition of ['dags', 'run#who', 'wait#who', 'audit', 'roster']) {
      await denied(dynamodb.send(new PutItemCommand({ TableName, Item: key(partition) })));
      await denied(dynamodb.send(new UpdateItemCommand({ TableName, Key: key(partition) })));
      await denied(dynamodb.send(new DeleteItemCommand({ TableName, Key: key(partition) })));
    }
    await denied(dynamodb.send(new ScanCommand({ TableName })));
    for (const Key of ['specs/x.json', 'conf/x.json']) {
      await denied(s3.send(new PutObjectCommand({ Bucket, Key, Body: 'x' })));
      await denied(s3.send(new DeleteObjectCommand({ Bucket, Key })));
    }
    await denied(
      sqs.send(
        new SendMessageCommand({
          QueueUrl: bed.stack.one('AWS::SQS::Queue', /Live(?!Dead)/).Ref,
          MessageBody: 'x',
        }),
      ),
    );
  });

  test('reads no secret outside its prefix without a grant', async () => {
    bed.secrets.set('other', 'not for tasks');
    const { tasks } = await runToEnd(bed, 'who', { secret: arnOf('secretsmanager', 'secret:other-AbC123') });
    expect(tasks.secret).toMatchObject({ state: 'failed', reason: expect.stringContaining('denied') });
  });
});
