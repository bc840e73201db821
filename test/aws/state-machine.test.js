import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { compile } from '../../src/dag/compile/compile.ts';
import { dag } from '../../src/index.ts';
import { container, stateMachine } from '../../src/integrations/aws/index.ts';
import { simulate } from '../../src/testing/index.ts';

const ARN = 'arn:aws:states:eu-west-1:123456789012:stateMachine:Release';

/** Step Functions on loopback. It drops its first three replies to a start, which is all of the SDK's own attempts. */
async function setUp(task = {}, job = stateMachine({ arn: ARN })) {
  const executions = new Map();
  let losses = 3;
  const server = createServer(async (request, response) => {
    const { stateMachineArn, name, input, executionArn } = await json(request);
    const reply = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/x-amz-json-1.0' }).end(JSON.stringify(body));
    if (stateMachineArn) {
      const arn = `${stateMachineArn.replace('stateMachine', 'execution')}:${name}`;
      const known = executions.get(arn);
      if (!known) executions.set(arn, { status: 'RUNNING', input });
      if (losses-- > 0) return request.socket.destroy();
      return known && known.status !== 'RUNNING'
        ? reply(400, { __type: 'ExecutionAlreadyExists' })
        : reply(200, { executionArn: arn });
    }
    const execution = executions.get(executionArn);
    if (!execution) return reply(400, { __type: 'ExecutionDoesNotExist' });
    if (request.headers['x-amz-target'].endsWith('StopExecution')) execution.status = 'ABORTED';
    return reply(200, execution);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'test');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'test');
  vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => (server.close().closeAllConnections(), vi.unstubAllEnvs(), vi.restoreAllMocks()));
  await import('@aws-sdk/client-sfn');

  const definition = dag('d', { schedule: '@daily' }, (d) =>
    d.job('release', task, { ...job, readyMade: false }),
  );
  const sim = await simulate([definition], { now: '2024-01-02' });
  const pass = () => sim.until(new Date(sim.now().getTime() + 60_000));
  return {
    sim,
    pass,
    all: () => [...executions.values()],
    release: async () => (await sim.runs('d'))[0].tasks.release,
  };
}

test('an execution starts once, though the reply is lost and it has ended by the next call', async () => {
  const { sim, pass, all, release } = await setUp();
  await sim.until(sim.now());
  Object.assign(all()[0], { status: 'SUCCEEDED', output: '{"version":7}' });
  await pass();
  expect(all().map(({ input }) => JSON.parse(input))).toMatchObject([{ date: '2024-01-01', shadow: false }]);
  expect(await release()).toMatchObject({ state: 'success', tries: 1, output: { output: { version: 7 } } });
});

test('a clear stops the execution, and a failed one fails the try with its cause', async () => {
  const { sim, pass, all, release } = await setUp();
  await pass();
  await sim.clear('d', { date: '2024-01-01' });
  await pass();
  expect(all().map(({ status }) => status)).toEqual(['ABORTED', 'RUNNING']);
  Object.assign(all()[1], { status: 'FAILED', error: 'States.TaskFailed', cause: 'No model.' });
  await pass();
  expect(await release()).toMatchObject({
    state: 'failed',
    reason: expect.stringMatching(
      /^The execution ended as FAILED. States.TaskFailed No model. See https:.*eu-west-1#.*:execution:Release:/,
    ),
  });
});

test('a bad ARN, or a size that Fargate lacks, is a mistake at load', async () => {
  const withJob = (job) => simulate([dag('d', (d) => d.job('j', job))], { stubs: { j: () => 1 } });
  await expect(withJob(stateMachine({ arn: 'Release' }))).rejects.toThrow('not the ARN of a state machine');
  await expect(withJob(container({ image: 'debian', cpu: 0.25, memory: 4096 }))).rejects.toThrow(
    'memory must be one of 512, 1024, 2048',
  );
  await expect(withJob(container({ image: 'debian', cpu: 3 }))).rejects.toThrow('cpu must be one of');
});

test("a container's secret that ECS could not find by its name is a mistake at load", () => {
  const mistakesOf = (name) => container({ image: 'debian', secrets: { KEY: name } }).mistakes;
  expect(mistakesOf('slack-secret')).toEqual([expect.stringContaining('give its whole ARN')]);
  expect(mistakesOf('slack-token')).toEqual([]);
  expect(mistakesOf('arn:aws:secretsmanager:us-east-1:123456789012:secret:slack-secret-AbC123')).toEqual([]);
});

test("a container is checked before ECS forgets it, whatever its task's options say", () => {
  const rare = dag('d', (d) => d.job('t', { every: '2h', backoff: 2 }, container({ image: 'debian' })));
  expect(compile(rare).spec.tasks[0].waiting).toMatchObject({ every: 1_800_000, maxEvery: 1_800_000 });
});

test('each item has an execution of its own, which is given the item', async () => {
  const { pass, all } = await setUp({ each: ['a', 'b'] });
  await pass();
  const given = all().map(({ input }) => JSON.parse(input));
  expect(given.map(({ index, item }) => `${index} ${item}`).sort()).toEqual(['0 a', '1 b']);
});

test.each([{ machine: ARN }, { machine: ARN, started: true }])(
  'an execution that an earlier version left at work is followed, and not started again (%j)',
  async (state) => {
    const job = stateMachine({ arn: ARN });
    const start = (ctx) => ctx.later('0s', state);
    // The first launch stands for the earlier version's, whose state has replaced what it saved.
    let isFirst = true;
    async function check(ctx, saved) {
      const answer = await job.check(ctx, saved);
      return isFirst ? ((isFirst = false), start(ctx)) : answer;
    }
    const { pass, all, release } = await setUp({}, { ...job, start, check });
    await pass();
    Object.assign(all()[0], { status: 'SUCCEEDED', output: '1' });
    await pass();
    expect([all().length, await release()]).toMatchObject([1, { state: 'success', tries: 1 }]);
  },
);
