import { SendMessageCommand } from '@aws-sdk/client-sqs';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { dynamoTable } from '../../dist/src/aws/dynamo-table.js';
import { backfillRecords } from '../../dist/src/engine/records/backfills.js';
import { startBed } from './bed/bed.js';
import { expectAllAllowed, expectNoErrors, mapTasks, viewRun } from './helpers.js';

const project = {
  'millrace.config.ts': `import { defineConfig } from 'millrace';
export default defineConfig({ workers: { max: 1, lendable: 3 }, datasets: { rates: { external: true } } });`,
  'dags/dags.ts': `import { dag } from 'millrace';
export default dag('d', { schedule: '@daily', startPaused: true }, (d) => {
  d.task('a', (ctx) => { if (ctx.conf.fail) throw new Error('Broken.'); });
  d.wait('gate', { after: 'a', signal: 'go' });
});`,
  'dags/data.ts': `import { dag } from 'millrace';
const oneDay = { schedule: '@daily', start: '2029-12-05', end: '2029-12-05', catchup: 'all' } as const;
export default [
  dag('prices', { ...oneDay, autoRefresh: '60d' }, (d) => d.task('t', { reads: 'rates', writes: 'prices' }, (ctx) => ctx.try)),
  dag('report', oneDay, (d) => d.task('t', { reads: { dataset: 'prices', window: '7d' } }, (ctx) => ctx.try)),
  dag('news', { schedule: { on: 'rates' } }, (d) => d.task('t', (ctx) => ctx.updates.map(({ date }) => date))),
];`,
};

let bed;
const enableEvents = vi.fn();
beforeAll(async () => {
  function extend(millrace, stack) {
    const bucket = Bucket.fromBucketName(stack, 'Vendor', 'vendor');
    // That takes a Python function of the CDK's own, which the bed does not run.
    bucket.enableEventBridgeNotification = enableEvents;
    millrace.touchOn(bucket, { dataset: 'rates', prefix: 'rates/' });
  }
  bed = await startBed(project, { now: '2030-01-01T12:00Z', extend });
});
afterEach(() => expectAllAllowed(bed));
afterAll(() => bed?.close());

async function start(from, to, options) {
  const request = { dag: 'd', from, to, ...options };
  const confirmation = { ...request, token: (await bed.api.previewBackfill(request)).token };
  await bed.api.confirmBackfill(confirmation);
  return (await bed.api.confirmBackfill(confirmation)).id;
}

const view = (id) => bed.api.getBackfill({ id });
const executionsOf = (id) => bed.executions.filter(({ name }) => name.startsWith(id));
const statusesOf = (id) => executionsOf(id).map(({ status }) => status);
const driversLeft = (id) => bed.until(() => !statusesOf(id).includes('RUNNING'));
const alerts = () =>
  bed.calls.filter(({ operation }) => operation === 'Publish').map(({ input }) => input.Message);
const go = (date) => bed.api.signal({ dag: 'd', name: 'go', date });

/** A refused call would only be retried, so it ends the wait. */
const eventually = (condition) => bed.until(() => (expectAllAllowed(bed), condition()));

/** Waits on the stored record, as each look through the API costs a call of its function. */
async function comesTo(id, condition) {
  const table = dynamoTable(bed.sdk().dynamodb, bed.stack.one('AWS::DynamoDB::Table').Ref);
  await eventually(async () => condition((await backfillRecords.read(table, id)).value));
  return view(id);
}

const inState =
  (wanted) =>
  ({ state }) =>
    state === wanted;

test('a driver that is killed half way is restarted, and no finished task runs again', async () => {
  const dates = ['2029-12-01', '2029-12-02', '2029-12-03', '2029-12-04'];
  const id = await start(dates[0], dates[3], { maxRuns: 2 });
  for (const date of dates.slice(0, 2)) await go(date);
  await comesTo(id, ({ succeeded }) => succeeded === 2);
  const [driver] = bed.fargate.alive();
  await bed.fargate.kill(driver);
  for (const date of dates.slice(2)) await go(date);
  await bed.settle();
  expect((await view(id)).state).toBe('running');

  await eventually(() => bed.fargate.tasks.length === 2 || bed.advance('1s'));
  expect((await comesTo(id, inState('success'))).runs.succeeded).toBe(4);
  await driversLeft(id);
  expect(statusesOf(id)).toEqual(['SUCCEEDED']);
  expect(bed.fargate.tasks.map(({ containers }) => containers[0].exitCode)).toEqual([137, 0]);
  for (const date of dates)
    expect(mapTasks(await viewRun(bed, 'd', { date }), ({ tries }) => tries).a).toBe(1);
  await bed.until(() => alerts().some((text) => text.includes(`${id} succeeded`)));
  expectNoErrors(bed);
});

test('the driver admits the runs in its own role, and their tasks go through the background queue', () => {
  const creators = bed.calls.filter(
    ({ input: { Item } }) => Item?.pk.S === 'run#d' && Item.version.N === '1',
  );
  expect(new Set(creators.map(({ role }) => role))).toEqual(new Set([expect.stringContaining('DriverRole')]));
  const { Arn } = bed.stack.one('AWS::SQS::Queue', /QueuesBackground(?!Dead)/);
  const tasks = bed.lambda.invocations
    .flatMap(({ event }) => event.Records ?? [])
    .filter(({ body }) => JSON.parse(body).body?.task === 'a');
  expect(tasks.map(({ eventSourceARN }) => eventSourceARN)).toEqual(Array(4).fill(Arn));
});

test('a paused backfill has no driver and borrows no workers, and a resume brings both back', async () => {
  const lent = async () => (await bed.api.getWorkers({})).lent;
  const id = await start('2029-11-01', '2029-11-02', { maxRuns: 1, workers: 2 });
  await eventually(() => bed.calls.some(({ input: { Item } }) => Item?.sk.S === 'at#20291101T0000Z'));
  expect(await lent()).toBe(2);
  await bed.api.steerBackfill({ id, action: 'pause' });
  await go('2029-11-01');
  await driversLeft(id);
  expect([(await view(id)).runs, await lent()]).toMatchObject([{ succeeded: 1, waiting: 1 }, 0]);

  await bed.api.steerBackfill({ id, action: 'resume' });
  await bed.until(() => executionsOf(id).length === 2);
  expect(await lent()).toBe(2);
  await bed.api.steerBackfill({ id, action: 'cancel' });
  await comesTo(id, inState('cancelled'));
  await driversLeft(id);
  expect([statusesOf(id), await lent()]).toEqual([['SUCCEEDED', 'SUCCEEDED'], 0]);
});

test('a driver that cannot start fails its backfill with the reason and an alert, and a retry starts another', async () => {
  bed.fargate.settings.startFailure = () => 'CannotPullContainerError: no route';
  const id = await start('2029-10-01', '2029-10-01', { conf: { fail: true } });
  await bed.until(() => executionsOf(id).length > 0);
  await bed.until(() => statusesOf(id)[0] === 'FAILED' || bed.advance('5s'));
  await bed.tick();
  expect((await comesTo(id, inState('failed'))).reason).toMatch(
    /driver could not run.*CannotPullContainerError: no route/,
  );
  await bed.until(() => alerts().some((text) => text.includes(`${id} failed`) && text.includes('no route')));

  bed.fargate.settings.startFailure = () => undefined;
  await bed.api.steerBackfill({ id, action: 'retry' });
  expect((await comesTo(id, inState('failed'))).reason).toMatch(/^On 2029-10-01, a: .*Broken/);
  await driversLeft(id);
  expect(statusesOf(id)).toEqual(['FAILED', 'SUCCEEDED']);
});

/** Does what EventBridge does with the rule of `touchOn`, for an object that is written. */
async function announceObject(key) {
  const { EventPattern, Targets } = bed.stack.one('AWS::Events::Rule', /Touch/).properties;
  expect(enableEvents).toHaveBeenCalled();
  expect(EventPattern.detail).toMatchObject({
    bucket: { name: ['vendor'] },
    object: { key: [{ prefix: 'rates/' }] },
  });
  const [{ Arn, InputTransformer }] = Targets;
  const values = { '$.detail.object': { key, size: 5 }, '$.time': '2030-01-01T12:00:00Z' };
  const MessageBody = InputTransformer.InputTemplate.replace(/<([\w-]+)>/g, (_, name) =>
    JSON.stringify(values[InputTransformer.InputPathsMap[name]]),
  );
  await bed.sdk().sqs.send(new SendMessageCommand({ QueueUrl: bed.stack.named(Arn).Ref, MessageBody }));
}

test("a bucket's event touches a dataset, which starts a DAG, and refreshes repair what was made from it", async () => {
  const outputOf = async (dag) => (await viewRun(bed, dag, {})).tasks.t.output;
  const staleDags = async () => (await bed.api.listStale({})).items.map(({ dag }) => dag);
  await bed.settle();
  await announceObject('rates/date=2029-12-05/"eu".csv');
  await bed.settle();
  expect([await outputOf('news'), await staleDags()]).toEqual([['2029-12-05'], ['prices', 'report']]);

  bed.advance('10s');
  await bed.tick();
  await bed.settle();
  const [automatic] = (await bed.api.listBackfills({})).items;
  expect(await comesTo(automatic.id, inState('success'))).toMatchObject({ who: 'autoRefresh' });
  expect([await outputOf('prices'), await staleDags()]).toEqual([2, ['report']]);

  const { id } = await bed.api.confirmRefresh({ token: (await bed.api.previewRefresh({})).token });
  await comesTo(id, inState('success'));
  expect([await outputOf('report'), await staleDags()]).toEqual([2, []]);
});

test('deleting the stack cancels a backfill and its runs', async () => {
  const id = await start('2029-09-01', '2029-09-05', { maxRuns: 1 });
  await comesTo(id, ({ active }) => active.length === 1);
  await bed.settle();
  await bed.destroy();
  const table = dynamoTable(bed.sdk().dynamodb, bed.stack.one('AWS::DynamoDB::Table').Ref);
  expect((await backfillRecords.read(table, id)).value.state).toBe('cancelled');
  expect(bed.fargate.alive()).toEqual([]);
});
