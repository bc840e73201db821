/** One new account, from a first deploy that fails to a stack that `doctor` finds sound. */
import { DescribeTableCommand } from '@aws-sdk/client-dynamodb';
import {
  CopyObjectCommand,
  ListObjectsV2Command,
  ListObjectVersionsCommand,
  PutObjectCommand,
} from '@aws-sdk/client-s3';
import { PurgeQueueCommand, SendMessageCommand } from '@aws-sdk/client-sqs';
import { CfnWaitConditionHandle } from 'aws-cdk-lib';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startBed } from './bed/bed.js';
import { synthesize } from './bed/synthesize.js';
import { ended, expectAllAllowed, published, runToEnd } from './helpers.js';

const project = {
  'dags/dags.ts': `import { accessSync, constants, existsSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { dag } from 'millrace';
export default [
  dag('wide', (d) => {
    for (let at = 0; at < 12; at++)
      d.task('t' + at, async ({ conf }) => {
        writeFileSync(conf.folder + '/' + at, '');
        while (!existsSync(conf.folder + '/open')) await delay(20);
      });
  }),
  dag('write', (d) => d.task('file', (ctx) => {
    accessSync(process.env.HOME, constants.W_OK);
    return ctx.publish('day/rows.txt', (file) => writeFileSync(file, ctx.conf.text));
  })),
];`,
};

let bed, assembly;
beforeAll(async () => {
  bed = await startBed(undefined, { now: '2030-01-01T12:00Z' });
  Object.assign(bed.settings, { quota: 10, ecsRoleSince: undefined });
  assembly = synthesize(bed.scratch, bed.scratch.folder(project), {
    props: () => ({ email: 'oncall@example.com' }),
    extend: (millrace, stack) => new CfnWaitConditionHandle(stack, 'Last').node.addDependency(millrace),
  });
});
afterAll(() => bed?.close());

const millrace = (...args) => bed.exec('bin/millrace.js', [...args, '--url', bed.url]);
const check = async (only) => (await bed.api.checkStack({ only })).checks[0];
const bucket = () => bed.stack.one('AWS::S3::Bucket').Ref;
async function minute() {
  bed.advance('1m');
  await bed.tick();
  await bed.settle();
}

/** A template with one more step of the deployer's, or with other properties for one. */
function withResource(id, change) {
  const { Resources } = assembly.template;
  return {
    ...assembly,
    template: { ...assembly.template, Resources: { ...Resources, [id]: change(Resources[id]) } },
  };
}

describe('a new account', () => {
  test("gets ECS's role in time for its cluster, and keeps nothing of a first deploy that fails at its very end", async () => {
    bed.settings.refusedResource = /^Last$/;
    const failure = bed.deployAssembly(assembly).catch((error) => error);
    await bed.until(() => bed.settings.ecsRoleSince);
    const [Bucket, TableName] = [bucket(), bed.stack.one('AWS::DynamoDB::Table').Ref];
    bed.advance('30s');
    expect((await failure).message).toBe('AWS refused Last.');
    expect(bed.calls.some(({ operation }) => operation === 'PutObject')).toBe(true);
    const { dynamodb, s3 } = bed.sdk();
    await expect(dynamodb.send(new DescribeTableCommand({ TableName }))).rejects.toMatchObject({
      name: 'ResourceNotFoundException',
    });
    await expect(s3.send(new ListObjectsV2Command({ Bucket }))).rejects.toMatchObject({
      name: 'NoSuchBucket',
    });
  });

  test('deploys once the role exists, and raises no alarm before its first ticks', async () => {
    bed.settings.refusedResource = undefined;
    bed.advance('1h');
    await bed.deployAssembly(assembly);
    await bed.settle();
    expect(await check('ticks')).toMatchObject({ state: 'failed' });
    for (let passed = 0; passed <= 10; passed++) {
      expect(bed.alarmState(/Silent/), `after ${passed} minutes`).not.toBe('ALARM');
      await minute();
    }
    expect([bed.alarmState(/Silent/), bed.alarmState(/ScalerFailing/)]).toEqual(['OK', 'OK']);
  });

  test('has room for the scheduler and the API while more tasks wait than its quota allows', async () => {
    bed.settings.pollers = 20;
    const folder = bed.scratch.folder();
    const { run } = await bed.api.trigger({ dag: 'wide', conf: { folder } });
    await bed.until(() => readdirSync(folder).length >= 2);
    // Long enough for the queue's pollers to outgrow the quota, if they may.
    bed.advance('5s');
    await bed.tick();
    const begun = readdirSync(folder).length;
    const { state } = await bed.api
      .getRun({ dag: 'wide', id: run })
      .finally(() => writeFileSync(join(folder, 'open'), ''));
    expect([begun, state, (await ended(bed, 'wide', run)).state]).toEqual([2, 'running', 'success']);
    expect(bed.lambda.invocations.filter(({ refused }) => refused)).toEqual([]);
  });
});

describe('doctor', () => {
  test('fails while the address has not confirmed, and status says so too', async () => {
    const { code, stdout } = await millrace('doctor');
    expect(stdout.match(/^(FAILED|UNKNOWN).*\n.*/gm), stdout).toEqual([
      expect.stringMatching(
        /subscribers +Nobody .* 1 subscription must still be confirmed.\n +Follow the link/,
      ),
    ]);
    expect(code).toBe(1);
    const status = await millrace('status', '--json');
    expect(status).toMatchObject({ code: 0, stderr: expect.stringContaining('Nobody is subscribed') });
    expect(JSON.parse(status.stdout)).toHaveLength(2);
  });

  test('does not count a subscription whose filter drops alarms', async () => {
    const [email] = bed.subscriptions;
    Object.assign(email, { pending: false, FilterPolicy: { type: ['run.failed'] } });
    expect(await check('subscribers')).toMatchObject({
      state: 'failed',
      found: expect.stringContaining('filter'),
    });
    email.FilterPolicy = undefined;
  });

  test('passes on a sound stack, of which status has nothing to add', async () => {
    const { code, stdout } = await millrace('doctor', '--json');
    expect(JSON.parse(stdout)).toMatchObject({ ok: true, checks: Array(9).fill({ state: 'ok' }) });
    expect([code, (await millrace('status')).stderr]).toEqual([0, '']);
  });

  test('does not pass a check that it cannot make', async () => {
    const stop = bed.intercept(({ service }) => service === 'servicequotas' && 'throttle');
    const { code, stdout } = await millrace('doctor');
    stop();
    expect(stdout.match(/^(FAILED|UNKNOWN).*/gm)).toEqual([
      expect.stringMatching(/^UNKNOWN +fargate-quota +This could not be checked/),
    ]);
    expect(code).toBe(1);
  });

  test.each([
    ['fargate-quota', { fargateQuota: 3 }, 'failed', 'to 5 or more, or set workers.max to 2'],
    ['lambda-quota', { quota: 7 }, 'failed', 'Raise Lambda'],
    ['lambda-quota', { quota: 1000 }, 'ok', 'will run 100 live and 100 backfill tasks'],
  ])('says what to change about %s with %o', async (name, change, state, advice) => {
    const before = { ...bed.settings };
    Object.assign(bed.settings, change);
    const result = await check(name);
    Object.assign(bed.settings, before);
    expect(result).toMatchObject({ state, advice: expect.stringContaining(advice) });
  });

  test('finds dead letters, and names their queue', async () => {
    const QueueUrl = bed.stack.one('AWS::SQS::Queue', /QueuesDead/).Ref;
    await bed.sdk().sqs.send(new SendMessageCommand({ QueueUrl, MessageBody: 'x' }));
    expect(await check('dead-letters')).toMatchObject({
      state: 'failed',
      advice: expect.stringContaining(QueueUrl),
    });
    await bed.sdk().sqs.send(new PurgeQueueCommand({ QueueUrl }));
  });

  test('finds calls that were turned away', async () => {
    bed.settings.quota = 0;
    await bed.tick();
    bed.settings.quota = 10;
    expect(await check('throttles')).toMatchObject({
      state: 'failed',
      found: expect.stringContaining('2 calls'),
    });
  });

  test('finds a scheduler and a scaler that are not called, and the alarm fires', async () => {
    bed.advance('12m');
    expect([(await check('ticks')).state, (await check('workers')).state]).toEqual(['failed', 'failed']);
    expect(bed.alarmState(/Silent/)).toBe('ALARM');
  });

  test('asks for the URL of a stack', async () => {
    expect(await bed.exec('bin/millrace.js', ['doctor'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Give --url'),
    });
  });
});

describe('the bucket', () => {
  const versionsOf = async (Prefix) =>
    (await bed.sdk().s3.send(new ListObjectVersionsCommand({ Bucket: bucket(), Prefix }))).Versions;

  test('gives back a partition that was overwritten', async () => {
    for (const text of ['right', 'wrong'])
      expect((await runToEnd(bed, 'write', { text })).state).toBe('success');
    bed.advance('29d');
    const [, { Key, VersionId }] = await versionsOf('data/day/');
    const CopySource = `${bucket()}/${Key}?versionId=${VersionId}`;
    await bed.sdk().s3.send(new CopyObjectCommand({ Bucket: bucket(), Key, CopySource }));
    expect(String(await published(bed, 'day/rows.txt'))).toBe('right');
  });

  test('keeps ten old versions of a file past a day, and none past thirty', async () => {
    for (let put = 0; put < 15; put++)
      await bed.sdk().s3.send(new PutObjectCommand({ Bucket: bucket(), Key: 'data/latest', Body: `${put}` }));
    bed.advance('1d');
    expect(await versionsOf('data/latest')).toHaveLength(11);
    bed.advance('29d');
    expect(await versionsOf('data/latest')).toHaveLength(1);
  });

  test('loses nothing when a later deploy, which brought the step that empties it, is rolled back', async () => {
    const { id } = bed.stack.one('Custom::MillraceNewBucket');
    const next = withResource('Brought', () => assembly.template.Resources[id]);
    next.template.Resources.Broken = {
      Type: 'AWS::CloudFormation::WaitConditionHandle',
      DependsOn: ['Brought'],
    };
    bed.settings.refusedResource = /Broken/;
    await expect(bed.deployAssembly(next)).rejects.toThrow('AWS refused Broken.');
    expect(bed.lambda.invocations.at(-1).event).toMatchObject({
      LogicalResourceId: 'Brought',
      RequestType: 'Delete',
    });
    expect(String(await published(bed, 'day/rows.txt'))).toBe('right');
  });
});

test('a deploy that asks for more tasks than the quota holds fails, and says what to change', async () => {
  const { id } = bed.stack.one('Custom::MillraceConcurrency');
  const greedy = withResource(id, (step) => ({ ...step, Properties: { ...step.Properties, live: 100 } }));
  await expect(bed.deployAssembly(greedy)).rejects.toThrow(/allows this account 10 calls.*Lower or remove/);
});

test('every call was allowed by its role', () => expectAllAllowed(bed));
