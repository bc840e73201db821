import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PurgeQueueCommand } from '@aws-sdk/client-sqs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startBed } from './bed/bed.js';
import { ended, expectAllAllowed, expectNoErrors, mapTasks, viewRun } from './helpers.js';

const project = {
  'millrace.config.ts': `export default {
  workers: { max: 2, slots: 2, cooldown: '30s', spot: true },
  on: { 'worker.added': () => {} },
};`,
  'answer.py': 'import os\nopen(os.environ["MILLRACE_OUTPUT"], "w").write("42")',
  'gate.sh': `folder=$(echo "$MILLRACE_CONF" | cut -d'"' -f4)
touch "$folder/began"
until [ -e "$folder/open" ]; do sleep 0.05; done`,
  'dags/dags.ts': `import { dag } from 'millrace';
export default [
  dag('burst', (d) => {
    for (const id of ['a', 'b', 'c', 'd', 'e']) d.shell(id, 'bash gate.sh');
    d.shell('python', { after: 'a' }, 'test -w "$HOME" && python3 answer.py');
    d.task('long', { after: 'a', timeout: '1h' }, () => process.env.AWS_LAMBDA_FUNCTION_NAME ?? process.env.AWS_ACCESS_KEY_ID);
  }),
  dag('one', (d) => { d.shell('a', 'bash gate.sh'); }),
];`,
};

let bed;
beforeAll(async () => {
  bed = await startBed(project, { now: '2030-01-01T12:00Z' });
});
afterAll(() => bed?.close());

/** Triggers a run whose shell tasks wait until `open` is called. */
async function gated(dag) {
  const folder = bed.scratch.folder();
  const { run } = await bed.api.trigger({ dag, conf: { folder } });
  return {
    run,
    began: () => bed.until(() => existsSync(join(folder, 'began'))),
    open: () => writeFileSync(join(folder, 'open'), ''),
    why: async () => (await bed.api.why({ dag, id: run, task: 'a' })).reason,
  };
}

/** New workers stay pending until the function that this returns is called. */
function holdStarts() {
  let start;
  const held = new Promise((resolve) => (start = resolve));
  bed.fargate.settings.startFailure = () => held;
  return start;
}

const messagesTo = (topic) =>
  bed.calls
    .filter(({ operation, input }) => operation === 'Publish' && input.TopicArn === bed.stack.output(topic))
    .map(({ input }) => JSON.parse(input.Message));
const workerCounts = () => bed.lambda.logs.flatMap(({ line }) => JSON.parse(line).Workers ?? []);

test('a burst takes the pool from 0 to max and back', async () => {
  const { fargate, api } = bed;
  await bed.tick();
  expect([fargate.tasks, workerCounts()]).toEqual([[], []]);

  const start = holdStarts();
  fargate.settings.visibleAfter = 600_000;
  const { run, open, why } = await gated('burst');
  await bed.settle();
  expect(await why()).toContain('waits for 2 workers to start');
  await Promise.all([bed.tick(), bed.tick()]);
  expect(fargate.tasks.map((task) => task.capacityProviderName)).toEqual(['FARGATE_SPOT', 'FARGATE_SPOT']);

  fargate.settings.visibleAfter = 0;
  start();
  await bed.until(async () => (await api.getWorkers({})).workers.every(({ busy }) => busy === 2));
  const { stdout } = await bed.exec('bin/millrace.js', ['workers', '--url', bed.url]);
  expect(stdout).toMatch(/2 workers \(min 0, max 2\)(.*running +2 of 2 +spot){2}.*The queue held 5 tasks/s);

  open();
  const finished = await ended(bed, 'burst', run);
  expect(new Set(Object.values(mapTasks(finished, ({ state, tries }) => `${state} ${tries}`)))).toEqual(
    new Set(['success 1']),
  );
  expect(finished.tasks.python.output).toBe(42);
  expect(finished.tasks.long.output).toBe(bed.stack.one('AWS::IAM::Role', /^PipelinesRunner/).id);

  await bed.minutesUntil(async () => (await api.getWorkers({})).workers.length === 0);
  expect(fargate.tasks.map(({ containers }) => containers[0].exitCode)).toEqual([0, 0]);
  expect([Math.max(...workerCounts()), workerCounts().at(-1)]).toEqual([2, 0]);
  expect(fargate.logs).toEqual([]);
});

test('the owners were told apart from the alarms, and so was the callback', async () => {
  const [added, ...removed] = messagesTo('WorkerEventsArn');
  expect(added).toMatchObject({ type: 'worker.added', reason: expect.stringContaining('Added 2 workers') });
  expect(new Set(removed.map(({ type }) => type))).toEqual(new Set(['worker.removed']));
  expect(messagesTo('TopicArn')).toEqual([]);
  const { items } = await bed.api.listEvents({});
  expect(items.find(({ event }) => event.id === added.id).deliveries).toContainEqual(
    expect.objectContaining({ to: 'config', state: 'done' }),
  );
});

test('launches that fail under HTTP 200 show in why, and alert when they last', async () => {
  bed.fargate.settings.refusal = () => 'Capacity is unavailable at this time.';
  const { run, why } = await gated('one');
  await bed.settle();
  expect(await why()).toMatch(/cannot be launched.*Capacity is unavailable/);
  const alert = await bed.minutesUntil(() => messagesTo('TopicArn')[0]);
  expect(alert.type).toBe('worker.launch_failed');
  expect((await bed.api.checkStack({ only: 'workers' })).checks).toMatchObject([
    { state: 'failed', found: expect.stringContaining('Capacity is unavailable') },
  ]);
  await bed.api.cancel({ dag: 'one', id: run });
});

test('a reclaim hands a task back, and a worker that is killed mid-task loses nothing', async () => {
  const { fargate } = bed;
  // The back-off passes before any worker can start, as a running try would lose its lease in the jump.
  await bed.settle();
  bed.advance('8m');
  await bed.settle();
  // What is left of the cancelled run would bring up a second worker.
  const live = bed.stack.one('AWS::SQS::Queue', /WorkersTier1(?!Dead)/);
  await bed.sdk().sqs.send(new PurgeQueueCommand({ QueueUrl: live.Ref }));
  fargate.settings.refusal = () => undefined;
  // A tick between a worker's claim and its heartbeat would drain it, and then it would poll no more.
  const start = holdStarts();
  const { run, began, open } = await gated('one');
  const runsAgain = () =>
    bed.until(async () => {
      const { state, tries } = (await viewRun(bed, 'one', { id: run })).tasks.a;
      return state === 'running' && tries > 1 && tries;
    });
  const holder = async () => {
    const { handle } = await bed.until(async () =>
      (await bed.api.getWorkers({})).workers.find(
        ({ busy, handle }) => busy > 0 && fargate.alive().some(({ taskArn }) => taskArn === handle),
      ),
    );
    return fargate.alive().find(({ taskArn }) => taskArn === handle);
  };
  await bed.settle();
  await bed.tick();
  await bed.settle();
  start();
  await began();

  const reclaimed = await holder();
  expect(fargate.alive()).toEqual([reclaimed]);
  // Its open poll is answered only once the task that it hands back has been sent out again.
  let poll;
  const stop = bed.intercept((call) => {
    if (poll || call.operation !== 'ReceiveMessage' || call.input.QueueUrl !== live.Ref) return undefined;
    poll = call;
    return bed.until(() => bed.queues.visible(live.Arn) > 0).then(() => undefined);
  });
  await bed.until(() => poll);
  await fargate.reclaim(reclaimed);
  stop();
  expect(reclaimed.containers[0].exitCode).toBe(0);
  await bed.settle();
  await bed.tick();
  expect(await runsAgain()).toBe(2);

  await fargate.kill(await holder());
  open();
  expect((await ended(bed, 'one', run)).tasks.a).toMatchObject({ state: 'success', tries: 3 });
  expect(
    messagesTo('WorkerEventsArn')
      .map(({ reason }) => reason)
      .join(),
  ).toMatch(/handed back.*exit code 137/);
  expect(fargate.tasks.at(-1).capacityProviderName).toBeUndefined();
});

test('after a deploy the old worker leaves, and a new one runs the new files', async () => {
  const [old] = bed.fargate.alive();
  await bed.deploy({ ...project, 'gate.sh': `${project['gate.sh']}\necho 2 > "$MILLRACE_OUTPUT"` });
  await bed.tick();
  bed.advance('10s');
  await bed.until(() => old.lastStatus === 'STOPPED');
  expect(old).toMatchObject({ stopCode: 'EssentialContainerExited', containers: [{ exitCode: 0 }] });
  const { run, open } = await gated('one');
  open();
  expect((await ended(bed, 'one', run)).tasks.a.output).toBe(2);
});

test('the stack can be deleted while a worker is busy', async () => {
  await (await gated('one')).began();
  const [busy] = bed.fargate.alive();
  await bed.destroy();
  expect(busy).toMatchObject({ lastStatus: 'STOPPED', stoppedReason: 'Its stack is being deleted.' });
});

test('each role kept to its rights', () => {
  expectAllAllowed(bed);
  expectNoErrors(bed);
});
