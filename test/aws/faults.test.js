import { SendMessageCommand } from '@aws-sdk/client-sqs';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startBed } from './bed/bed.js';
import { ended, expectAllAllowed, mapTasks, published, runToEnd, viewRun } from './helpers.js';

const project = {
  'dags/faults.ts': `import { writeFileSync } from 'node:fs';
import { dag } from 'millrace';
export default [
  dag('mixed', (d) => {
    const parts = [1, 2, 3, 4].map((n) => d.task('part' + n, () => 'x'.repeat(1000 * n)));
    const sum = d.task('sum', { after: parts }, async (ctx) => (await Promise.all(parts.map((part) => ctx.output(part)))).join('').length);
    d.task('store', { after: sum }, (ctx) => ctx.publish(ctx.run, async (file) => writeFileSync(file, String(await ctx.output(sum)))));
    d.task('flaky', { retries: 1, retryDelay: '1s' }, (ctx) => { if (ctx.try === 1) throw new Error('Once.'); });
    d.task('broken', () => { throw new Error('Always.'); });
    d.task('blocked', { after: 'broken' }, () => {});
  }),
  dag('daily', { schedule: '@daily', start: '2030-01-01' }, (d) => { d.task('only', () => {}); }),
  dag('single', (d) => { d.task('only', (ctx) => ctx.publish('single', (file) => writeFileSync(file, 'x'))); }),
  dag('chain', (d) => { for (let at = 0; at < 20; at++) d.task('t' + at, { after: at ? 't' + (at - 1) : [] }, () => {}); }),
];`,
};

const once = 'success after 1';
const RIGHT = {
  ...Object.fromEntries(['part1', 'part2', 'part3', 'part4', 'sum', 'store'].map((task) => [task, once])),
  flaky: 'success after 2',
  broken: 'failed after 1',
  blocked: 'upstream_failed after 0',
};

let bed;
let usual;
beforeAll(async () => {
  bed = await startBed(project, { now: '2030-01-01T00:01Z' });
  usual = { ...bed.settings };
});
afterEach(() => Object.assign(bed.settings, usual));
afterAll(() => bed?.close());

const queue = (name) => bed.stack.one('AWS::SQS::Queue', new RegExp(`${name}[0-9A-F]{8}$`));
const isEngine = ({ role }) => /Scheduler|Runner/.test(role);

/** Gives a fault to the calls of the scheduler and the runner that `choose` picks. Returns those calls. */
function inject(fault, choose) {
  const hit = [];
  onTestFinished(
    bed.intercept((call) => isEngine(call) && choose(call, hit.length) && hit.push(call) && fault),
  );
  return hit;
}

/** Picks each call that matches, but not the SDK's repeat of it. */
function firstOfEach(matches) {
  const seen = new Set();
  return (call) => {
    const key = JSON.stringify([call.operation, call.input]);
    return matches(call) && !seen.delete(key) && seen.add(key);
  };
}

async function expectRightEnd() {
  const run = await runToEnd(bed, 'mixed');
  expect(mapTasks(run, ({ state, tries }) => `${state} after ${tries}`)).toEqual(RIGHT);
  expect(run.state).toBe('failed');
  expect(String(await published(bed, run.run))).toBe('10000');
}

test('repeated ticks make one run of an interval, with one try', async () => {
  await bed.settle();
  bed.advance('24h');
  await Promise.all([bed.tick(), bed.tick()]);
  await bed.tick();
  await bed.settle();
  expect((await bed.api.listRuns({ dag: 'daily' })).items).toMatchObject([
    { date: '2030-01-01', state: 'success' },
  ]);
  expect((await viewRun(bed, 'daily')).tasks.only.tries).toBe(1);
});

test('a run ends rightly when every message comes twice', async () => {
  const hit = inject('repeat-messages', ({ service }) => service === 'sqs');
  await expectRightEnd();
  expect(hit.length).toBeGreaterThan(10);
});

test('a run ends rightly when its first dispatches, and every nudge from a runner, are lost', async () => {
  const dispatches = inject(
    'lose-messages',
    ({ input }, count) => input.QueueUrl === queue('Live').Ref && count < 2,
  );
  const nudges = inject('lose-messages', ({ role, service }) => service === 'sqs' && role.includes('Runner'));
  await expectRightEnd();
  expect([dispatches.length, nudges.length]).toEqual([2, 9]);
});

test('a run ends rightly when the reply to every write is lost', async () => {
  const hit = inject(
    'lose-reply',
    firstOfEach(({ operation }) => /^(Put|Delete|Send|Publish)/.test(operation)),
  );
  await expectRightEnd();
  expect([...new Set(hit.map(({ service }) => service))].sort()).toEqual(['dynamodb', 's3', 'sns', 'sqs']);
});

test('a run ends rightly when batch calls are served only in part', async () => {
  bed.gatherNudges(10);
  const hit = inject(
    'partial',
    ({ operation, input }) => operation === 'BatchGetItem' || input.Entries?.length > 1,
  );
  await expectRightEnd();
  expect(hit.some(({ input }) => Object.values(input.RequestItems ?? {})[0]?.Keys.length > 1)).toBe(true);
  expect(hit.some(({ input }) => input.Entries?.length > 1)).toBe(true);
});

test('a run ends rightly when every service throttles', async () => {
  const throttled = new Map();
  const hit = inject('throttle', ({ role, operation }) => {
    const key = role + operation;
    return !throttled.has(key) && throttled.set(key);
  });
  await expectRightEnd();
  expect([...new Set(hit.map(({ service }) => service))].sort()).toEqual(['dynamodb', 's3', 'sns', 'sqs']);
});

test('a run whose step is throttled past all retries fails alone in its batch, and is served later', async () => {
  bed.settings.batchLimit = () => 0;
  // Runs of one DAG start in the order asked, so the other run is another DAG's.
  await bed.api.trigger({ dag: 'single', id: 'unlucky' });
  await bed.api.trigger({ dag: 'chain', id: 'lucky' });
  let throttling = true;
  inject('throttle', ({ input }) => throttling && input.Key?.sk?.S === 'id#unlucky');
  const from = bed.lambda.invocations.length;
  Object.assign(bed.settings, usual);
  await bed.settle();
  const { event, result } = bed.lambda.invocations
    .slice(from)
    .find((one) => one.result?.batchItemFailures?.length > 0);
  const failed = event.Records.filter(({ messageId }) =>
    result.batchItemFailures.some(({ itemIdentifier }) => itemIdentifier === messageId),
  );
  expect(new Set(failed.map(({ body }) => JSON.parse(body).dag))).toEqual(new Set(['single']));
  expect(event.Records.length).toBeGreaterThan(failed.length);
  expect((await viewRun(bed, 'chain', { id: 'lucky' })).state).toBe('success');
  throttling = false;
  expect((await ended(bed, 'single', 'unlucky')).state).toBe('success');
});

test('a task whose function dies is tried again, though it has no retries', async () => {
  let crash;
  onTestFinished(
    bed.intercept(({ operation }) =>
      operation === 'HeadObject' && !crash
        ? (crash = bed.lambda.crash(/Runner/)).then(() => undefined)
        : undefined,
    ),
  );
  expect((await runToEnd(bed, 'single')).tasks.only).toMatchObject({ state: 'success', tries: 2 });
});

test('a message that cannot be read ends in the dead-letter queue, and nothing else does', async () => {
  const { sqs } = bed.sdk();
  for (const name of ['Timers', 'Live'])
    await sqs.send(new SendMessageCommand({ QueueUrl: queue(name).Ref, MessageBody: 'not JSON' }));
  for (let receive = 0; receive <= queue('Live').properties.RedrivePolicy.maxReceiveCount; receive++) {
    await bed.settle();
    bed.advance('16m');
  }
  await bed.settle();
  const dead = ['NudgesDeadLetters', 'QueuesDeadLetters'].map((name) => bed.queues.visible(queue(name).Arn));
  expect(dead).toEqual([0, 2]);
});

test("a run ends rightly when the account's quota turns calls away", async () => {
  bed.settings.quota = 2;
  await expectRightEnd();
  expect(bed.lambda.invocations.some(({ refused }) => refused === 'throttled')).toBe(true);
});

test('without the opt-out, recursive-loop detection would stall a deep DAG', async () => {
  const template = structuredClone(bed.assembly.template);
  for (const { Properties } of Object.values(template.Resources)) delete Properties?.RecursiveLoop;
  await bed.deployAssembly({ ...bed.assembly, template });
  await bed.api.trigger({ dag: 'chain' });
  await bed.settle();
  expect(await viewRun(bed, 'chain')).toMatchObject({
    state: 'running',
    tasks: { t19: { state: 'pending' } },
  });
  expect(bed.lambda.invocations.some(({ refused }) => refused === 'loop')).toBe(true);
});

test('every call was allowed by its role', () => expectAllAllowed(bed));
