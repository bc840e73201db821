import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RunTaskCommand, StopTaskCommand } from '@aws-sdk/client-ecs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PERSONAL_TOKEN, startDatabricks } from '../databricks/databricks-server.js';
import { OHIO } from '../databricks/ec2-wire.js';
import { arnOf } from './bed/account.js';
import { unpackLayer } from '../../src/releases/install/unpack-layer.ts';
import { startBed } from './bed/bed.js';
import { iamOf } from './bed/iam.js';
import { descendantsOf } from './bed/lambda-host.js';

const MACHINE = arnOf('states', 'stateMachine:Own');
const DAGS = `
import { dag } from 'millrace';
import { container, stateMachine } from 'millrace/aws';
import { databricks } from 'millrace/databricks';
const cluster = { spark_version: '16.4', node_type_id: 'r5.xlarge', num_workers: 3 };
export default [
  dag('box', (d) => d.job('train', { timeout: '10m' }, container({ image: 'debian', cpu: 1, memory: 4096, command: (ctx) => ['sh', '-c', ctx.conf.script] }))),
  dag('boxes', (d) => d.job('train', { each: ['a $(b)', { n: 1 }, 'x'.repeat(9000)] }, container({ image: 'debian', cpu: 1, memory: 4096, command: ['sh', '-c', 'echo "$MILLRACE_INDEX is $MILLRACE_ITEM"'] }))),
  dag('long', (d) => d.job('train', container({ image: 'debian', cpu: 1, memory: 4096, command: ['echo', 'done'] }))),
  dag('spills', (d) => d.job('train', container({ image: 'debian', cpu: 1, memory: 4096, env: async (ctx) => ({ T: await ctx.secret('databricks-token') }) }))),
  dag('shells', (d) => {
    // Its timer has its process ended, and the next started.
    let after = d.task('untidy', () => void setInterval(() => {}, 1000));
    for (const id of ['a', 'b', 'c']) after = d.shell(id, { after, runOn: 'lambda' }, 'true');
    d.task('host', { after }, () => process.ppid);
  }),
  dag('lake', (d) => d.job('load', databricks({ connection: 'lakehouse', notebook: '/load', cluster }, { nodePool: 'nodes' }))),
  dag('flow', (d) => d.job('own', stateMachine({ arn: '${MACHINE}:live' }))),
];`;

const ROLE = 'arn:aws:iam::000000000000:role/Spark';
const DATA_DAGS = `
import { dag } from 'millrace';
import { athena, batch, emrServerless, glue, lambda } from 'millrace/aws';
const jobs = {
  athena: athena((ctx) => ({ query: 'insert into summary select * from orders where day = ?', parameters: [ctx.date] })),
  glue: glue({ job: 'clean', arguments: (ctx) => ({ day: ctx.date }) }),
  emrServerless: emrServerless({ application: '00abc', role: '${ROLE}', entryPoint: 's3://code/a.py' }),
  batch: batch({ queue: 'main', definition: 'train' }),
  lambda: lambda({ function: 'score:live' }),
};
const count = athena({ query: '-- Counts.\\nselect 1', database: 'Sales', workGroup: 'reports', output: 's3://results/daily' });
export default [
  ...Object.entries(jobs).map(([id, job]) => dag(id, (d) => d.job('work', job))),
  dag('all', (d) => Object.entries({ ...jobs, athena: count }).forEach(([id, job]) => d.job(id, job))),
];`;

let bed, workspace;
beforeAll(async () => {
  workspace = await startDatabricks({ short: ['us-east-2b', 'us-east-2c'], pollsToEnd: 0 });
  const connections = { lakehouse: { type: 'databricks', host: workspace.url, secret: 'databricks-token' } };
  const config = `export default ${JSON.stringify({ connections, pools: { nodes: { rate: 100, per: '1m' } } })};`;
  bed = await startBed({ 'dags/jobs.ts': DAGS, 'dags/data.ts': DATA_DAGS, 'millrace.config.ts': config });
  const { MILLRACE_SECRETS_PREFIX: prefix } = bed.stack.one('AWS::Lambda::Function', /Runner/).properties
    .Environment.Variables;
  bed.secrets.set(`${prefix}databricks-token`, PERSONAL_TOKEN);
  bed.market.rows = OHIO;
});
afterAll(() => Promise.all([bed?.close(), workspace?.close()]));

const taskOf = async (dag, id) => Object.values((await bed.api.getRun({ dag, id })).tasks)[0];
const ended = (dag, id) =>
  bed.minutesUntil(async () => {
    const task = await taskOf(dag, id);
    return ['success', 'failed', 'skipped'].includes(task.state) && task;
  });
const box = (id, script) => bed.api.trigger({ dag: 'box', id, conf: { script } });

test('a Databricks task runs through two fallbacks, placed by the spot-price function', async () => {
  await bed.api.trigger({ dag: 'lake', id: 'one' });
  expect(await ended('lake', 'one')).toMatchObject({ state: 'success', tries: 1 });
  expect(workspace.zonesAsked()).toEqual(['us-east-2b', 'us-east-2c', 'us-east-2a']);
  const { items } = await bed.api.rankZones({ types: 'r5.xlarge' });
  expect(items.map(({ zone, short }) => [zone.at(-1), short])).toEqual([
    ['a', false],
    ['b', true],
    ['c', true],
  ]);
  expect(await bed.api.getSavings({ dag: 'lake' })).toMatchObject({ tries: 1, fallbacks: 2 });
  const { stdout } = await bed.exec('bin/millrace.js', ['savings', '--url', bed.url]);
  expect(stdout).toMatch(/^lake +1 +1 +2 +\$/m);
  expect(new Set(bed.calls.filter(({ service }) => service === 'ec2').map(({ role }) => role))).toEqual(
    new Set([expect.stringMatching(/Spot/)]),
  );
});

test('a container is launched once through no room and lost replies, and shows its log and exit code', async () => {
  const refusals = ['Capacity is unavailable at this time.'];
  bed.fargate.settings.refusal = () => refusals.pop();
  let losses = 3;
  const stop = bed.intercept(
    ({ operation }) => operation === 'RunTask' && refusals.length === 0 && losses-- > 0 && 'lose-reply',
  );
  await box('fails', 'echo "in $MILLRACE_RUN"; echo second; exit 3');
  expect(await ended('box', 'fails')).toMatchObject({
    state: 'failed',
    tries: 1,
    reason: expect.stringMatching(/exited with code 3.* Its last lines: in fails \| second$/),
  });
  stop();
  expect(losses).toBeLessThan(0);
  expect(bed.fargate.tasks).toHaveLength(1);
  expect((await bed.api.getLog({ dag: 'box', id: 'fails', task: 'train' })).text).toMatch(
    /no room for it[^]*in fails\nsecond\n/,
  );
  expect(bed.stack.named(bed.fargate.tasks[0].taskDefinitionArn).properties).toMatchObject({
    Cpu: '1024',
    Memory: '4096',
    ContainerDefinitions: [{ Image: 'debian' }],
  });

  await box('works', 'true');
  expect(await ended('box', 'works')).toMatchObject({ state: 'success', output: { exitCode: 0 } });
});

test('a container is stopped on a clear, before its next try, and on its timeout', async () => {
  const before = bed.fargate.tasks.length;
  const alive = [];
  const stop = bed.intercept(
    ({ operation }) => void (operation === 'RunTask' && alive.push(bed.fargate.alive().length)),
  );
  await box('slow', 'exec sleep 600');
  await bed.minutesUntil(() => bed.fargate.alive().length === 1);
  await bed.api.clear({ dag: 'box', id: 'slow' });
  expect(await ended('box', 'slow')).toMatchObject({ state: 'failed', tries: 2 });
  await bed.minutesUntil(() => bed.fargate.alive().length === 0);
  stop();
  expect(alive).toEqual([0, 0]);
  expect(bed.fargate.tasks.slice(before).map(({ stopCode }) => stopCode)).toEqual([
    'UserInitiated',
    'UserInitiated',
  ]);
});

test('a container whose host is taken away is launched again, whatever its exit code, and spends no retry', async () => {
  const before = bed.fargate.tasks.length;
  await box(
    'retired',
    `cd ${bed.scratch.folder()}; [ -e up ] && exit; trap 'exit 0' TERM; touch up; echo is up; sleep 600 >&- 2>&- & wait`,
  );
  await bed.minutesUntil(() => bed.fargate.tasks.length > before);
  await bed.until(() => bed.fargate.logs.some(({ line }) => line === 'is up'));
  await bed.fargate.stop(bed.fargate.tasks[before], 'TerminationNotice', 'ECS is performing maintenance.');
  const task = await ended('box', 'retired');
  const [stopped, second] = bed.fargate.tasks.slice(before);
  expect(stopped.containers[0].exitCode).toBe(0);
  expect(task).toMatchObject({ state: 'success', tries: 1, output: { taskArn: second.taskArn } });
});

test("a container outlasts EC2's throttling, a log that cannot be read, and ECS forgetting it", async () => {
  const { settings, tasks } = bed.fargate;
  const before = tasks.length;
  let throttles = 1;
  Object.assign(settings, { ec2Throttles: () => throttles-- > 0, logReadsPerSecond: 0 });
  await bed.api.trigger({ dag: 'long', id: 'throttled' });
  await bed.minutesUntil(async () => /STOPPED/.test((await taskOf('long', 'throttled')).reason));
  settings.logReadsPerSecond = 10;
  await bed.advance('65m');
  expect(bed.fargate.visible()).not.toContain(tasks[before]);
  await bed.settle();
  expect(throttles).toBeLessThan(0);
  expect(await ended('long', 'throttled')).toMatchObject({ state: 'success', tries: 1 });
  expect((await bed.api.getLog({ dag: 'long', id: 'throttled', task: 'train' })).text).toMatch(/done\n$/);
});

test("a secret in a container's env is refused before the launch", async () => {
  await bed.api.trigger({ dag: 'spills', id: 'one' });
  expect((await ended('spills', 'one')).reason).toContain(
    'holds the secret "databricks-token", or a part of it, at env.T',
  );
  expect(JSON.stringify(bed.fargate.tasks)).not.toContain(PERSONAL_TOKEN);
});

test.runIf(process.platform === 'linux')(
  'on Lambda, which reaps nothing, tasks leave no dead process',
  async () => {
    await bed.api.trigger({ dag: 'shells', id: 'one' });
    await bed.settle();
    const { host } = (await bed.api.getRun({ dag: 'shells', id: 'one' })).tasks;
    const states = () => descendantsOf(host.output).map(({ state }) => state);
    await bed.until(() => states().every((state) => 'TZ'.includes(state)));
    expect(new Set(states())).toEqual(new Set(['T']));
  },
);

test("a state machine's alias may be started", async () => {
  bed.otherMachines.add(MACHINE);
  await bed.api.trigger({ dag: 'flow', id: 'one' });
  await bed.minutesUntil(
    async () => bed.executions.length > 0 || (await taskOf('flow', 'one')).state === 'failed',
  );
  expect(bed.executions).toMatchObject([{ stateMachineArn: `${MACHINE}:live`, status: 'RUNNING' }]);
});

/** Kills the runner after it has sent the next launch, and before the service has answered. */
function crashAtLaunch() {
  const stop = bed.intercept(async ({ role, operation }) => {
    if (!role.includes('Runner') || !/^(Start|Submit|Invoke)/.test(operation)) return;
    stop();
    await bed.lambda.crash(/Runner/);
  });
}

test.each(['athena', 'glue', 'emrServerless', 'batch'])(
  '%s follows the work that a crashed runner launched, and a clear stops it',
  async (dag) => {
    const work = bed.work[dag];
    crashAtLaunch();
    await bed.api.trigger({ dag, id: 'one' });
    await bed.minutesUntil(async () => / is RUNNING/.test((await taskOf(dag, 'one')).reason));
    expect(work.all).toHaveLength(1);
    work.settings.isInstant = true;
    await bed.api.clear({ dag, id: 'one' });
    expect(await ended(dag, 'one')).toMatchObject({ state: 'success', tries: 2 });
    expect(work.all.map(({ state }) => state)).toEqual([work.states.stopped, work.states.succeeded]);
    const { tries } = await bed.api.getTask({ dag, id: 'one', task: 'work' });
    expect(tries.map(({ remote }) => remote.url.slice(-36))).toEqual(work.all.map(({ id }) => id));
  },
);

test('a Lambda function is not called again by the try whose runner crashed', async () => {
  let calls = 0;
  bed.otherFunctions.set('score', { timeout: 30, handler: () => String(++calls) });
  crashAtLaunch();
  await bed.api.trigger({ dag: 'lambda', id: 'one' });
  expect((await ended('lambda', 'one')).reason).toContain('may or may not have run');
  await bed.api.clear({ dag: 'lambda', id: 'one' });
  expect(await ended('lambda', 'one')).toMatchObject({ state: 'success', output: { output: 2 } });
});

test('a local engine runs a job on each service, here with the rights that the stack gives', async () => {
  const { role } = bed.calls.find(({ operation }) => operation === 'SubmitJob');
  const cwd = bed.scratch.folder({ 'dags/data.ts': DATA_DAGS });
  const { code, stdout, stderr } = await bed.exec('bin/millrace.js', ['run', 'all'], { cwd, role });
  expect(code, stdout + stderr).toBe(0);
  expect(Object.values(bed.work).map(({ all }) => all.length)).toEqual([3, 3, 3, 3]);
});

test('task code has no rights beyond the work that the DAGs name', async () => {
  const { role } = bed.calls.find(({ operation }) => operation === 'SubmitJob');
  const iam = iamOf(bed.stack);
  const toEmr = { 'iam:PassedToService': 'emr-serverless.amazonaws.com' };
  const denied = [
    ['athena:StartQueryExecution', arnOf('athena', 'workgroup/other')],
    ['glue:GetTable', arnOf('glue', 'table/other/any')],
    ['glue:DeleteTable', arnOf('glue', 'table/sales/any')],
    ['s3:PutObject', 'arn:aws:s3:::results/daily-other/a.csv'],
    ['glue:StartJobRun', arnOf('glue', 'job/other')],
    ['emr-serverless:StartJobRun', arnOf('emr-serverless', '/applications/other')],
    ['emr-serverless:CancelJobRun', arnOf('emr-serverless', '/applications/other/jobruns/1')],
    ['iam:PassRole', `${ROLE}2`, toEmr],
    ['iam:PassRole', ROLE, { 'iam:PassedToService': 'ecs-tasks.amazonaws.com' }],
    ['batch:SubmitJob', arnOf('batch', 'job-queue/other')],
    ['batch:SubmitJob', arnOf('batch', 'job-definition/training:1')],
    ['batch:TerminateJob', arnOf('batch', 'job/untagged')],
    ['lambda:InvokeFunction', arnOf('lambda', 'function:score')],
  ];
  const allowed = [
    ['iam:PassRole', ROLE, toEmr],
    ['emr-serverless:ListJobRuns', arnOf('emr-serverless', '/applications/00abc')],
  ];
  const granted = [];
  for (const need of [...denied, ...allowed])
    if (await iam.allows(role, { action: need[0], resource: need[1], context: need[2] })) granted.push(need);
  expect(granted).toEqual(allowed);
});

test("a DAG's bundle holds no SDK of a job that it does not use", async () => {
  const code = bed.assembly.assetOf(bed.stack.one('AWS::Lambda::Function', /Runner/).properties.Code);
  const clientsIn = (text) =>
    ['athena', 'glue', 'emr-serverless', 'batch'].filter((name) => text.includes(`@aws-sdk/client-${name}`))
      .length;
  const { outdir } = bed.assembly;
  const { archives, release } = JSON.parse(
    readFileSync(join(outdir, `asset.${bed.stack.one('Custom::MillraceDags').properties.release}`), 'utf8'),
  );
  const bundles = bed.scratch.folder();
  for (const layer of release.layers.filter(({ kind }) => kind === 'bundles'))
    await unpackLayer(createReadStream(join(outdir, `asset.${archives[layer.hash]}`)), layer, bundles);
  const scripts = [code, bundles].flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((file) => /\.m?js$/.test(file))
      .map((file) => readFileSync(join(folder, file), 'utf8')),
  );
  expect(scripts.length).toBeGreaterThan(4);
  expect(scripts.map(clientsIn).filter(Boolean)).toEqual([4]);
});

test('every call was allowed, and task code may launch and stop nothing but its containers', async () => {
  expect(bed.calls.filter(({ allowed }) => !allowed)).toEqual([]);
  const { role, input } = bed.calls.find(({ operation }) => operation === 'RunTask');
  const ecs = bed.sdk(role).ecs;
  const worker = bed.stack.one('AWS::ECS::TaskDefinition', /Workers/).Ref;
  const launch = {
    cluster: input.cluster,
    launchType: 'FARGATE',
    networkConfiguration: input.networkConfiguration,
    taskDefinition: worker,
  };
  await expect(ecs.send(new RunTaskCommand(launch))).rejects.toThrow(/denied/);
  bed.fargate.settings.startFailure = () => new Promise(() => {});
  const [untagged] = bed.fargate.launch(launch).tasks;
  await expect(
    ecs.send(new StopTaskCommand({ cluster: input.cluster, task: untagged.taskArn })),
  ).rejects.toThrow(/denied/);
  bed.fargate.settings.startFailure = () => undefined;
  await bed.fargate.stop(untagged, 'UserInitiated', 'The test is over.');
});

test('each item has a container and a log of its own, and one too large for ECS fails alone', async () => {
  const at = { dag: 'boxes', id: 'one' };
  await bed.api.trigger(at);
  expect((await ended('boxes', 'one')).items).toEqual({ total: 3, success: 2, failed: 1 });
  const logOf = async (item) => (await bed.api.getLog({ ...at, task: 'train', item })).text;
  expect((await logOf(0)).match(/^\d is .*/gm)).toEqual(['0 is a $(b)']);
  expect((await logOf(1)).match(/^\d is .*/gm)).toEqual(['1 is {"n":1}']);
  expect((await bed.api.listItems({ ...at, task: 'train', state: 'failed' })).items).toMatchObject([
    { index: 2, reason: expect.stringContaining('conf and item are more than the 8192 characters') },
  ]);
});

test('deleting the stack cancels every remote job first', async () => {
  workspace.settings.pollsToEnd = Infinity;
  const before = workspace.runs.length;
  await bed.api.trigger({ dag: 'lake', id: 'last' });
  await box('last', 'exec sleep 600');
  await bed.minutesUntil(
    () =>
      workspace.runs.at(-1).polls > 1 && workspace.runs.length > before && bed.fargate.alive().length === 1,
  );

  const looks = () =>
    bed.calls.filter(({ role, input }) => role.includes('Deployer') && input.IndexName).length;
  let outcome;
  void bed
    .destroy()
    .then(
      () => 'deleted',
      (error) => error,
    )
    .then((end) => (outcome = end));
  // Time passes only as fast as the deployer looks, or it would lose patience.
  for (let seen = looks(); !outcome; seen = looks()) {
    await bed.until(() => outcome ?? looks() > seen);
    await bed.settle();
    bed.advance('20s');
  }
  expect(outcome).toBe('deleted');
  expect(workspace.runs.at(-1).cancelled).toBeDefined();
  expect(bed.executions).toMatchObject([{ status: 'ABORTED' }]);
  const stops = bed.calls.filter(({ operation }) => operation === 'StopTask');
  expect([stops.at(-1).role, stops.at(-1).allowed]).toEqual([expect.stringContaining('Runner'), true]);
  expect(bed.calls.filter(({ role, allowed }) => role.includes('Deployer') && !allowed)).toEqual([]);
});
