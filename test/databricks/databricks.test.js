import { expect, onTestFinished, test, vi } from 'vitest';
import { operationsOn } from '../../src/api/operations.ts';
import { deploy } from '../../src/engine/commands/deploy.ts';
import { dag } from '../../src/index.ts';
import { databricks } from '../../src/integrations/databricks/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { releaseOfCode, prepareCode } from '../../src/testing/test-code.ts';
import { virtualEngine } from '../../src/testing/virtual-engine.ts';
import { CLIENT, PERSONAL_TOKEN, startDatabricks } from './databricks-server.js';
import { OHIO, spotRow } from './ec2-wire.js';

const CLUSTER = { spark_version: '16.4.x-scala2.12', node_type_id: 'r5.xlarge', num_workers: 9 };
const NOTEBOOK = { connection: 'lakehouse', notebook: '/load', cluster: CLUSTER };
const DAY = { dag: 'd', date: '2024-01-01' };
const [A, B, C] = ['us-east-2a', 'us-east-2b', 'us-east-2c'];
const SHAPES = { 'r5.xlarge': { cores: 4, memoryGb: 32 }, 'r5.2xlarge': { cores: 8, memoryGb: 64 } };

/** One Databricks task in a daily DAG, on the real engine and a virtual clock, against the loopback workspace. */
async function setUp({
  run = NOTEBOOK,
  task = {},
  server: settings,
  rows = OHIO,
  oauth,
  options,
  pools,
  startPaused,
} = {}) {
  const logged = vi.spyOn(console, 'log').mockImplementation(() => {});
  const server = await startDatabricks({ now: () => engine.clock.now(), ...settings });
  onTestFinished(() => (server.close(), logged.mockRestore()));
  const definition = dag('d', { schedule: '@daily', startPaused }, (d) =>
    d.job('load', task, { ...databricks(() => run, options), readyMade: false }),
  );
  const lakehouse = { type: 'databricks', host: server.url, secret: 'token', clientId: oauth && CLIENT.id };
  const code = prepareCode([definition], {}, { connections: { lakehouse }, pools });
  const prices = vi.fn(async () => rows ?? Promise.reject(new Error('EC2 is down.')));
  const { engine, runUntil } = virtualEngine({
    now: Date.parse('2024-01-02'),
    slots: Infinity,
    secrets: { token: oauth ? CLIENT.secret : PERSONAL_TOKEN },
    data: 'unused',
    scratch: 'unused',
    settings: code.settings,
    code: () => code,
    market: { prices, shapes: async () => SHAPES },
  });
  await deploy(engine, code.graphs, releaseOfCode(code));
  const api = operationsOn(engine);
  return {
    server,
    api,
    prices,
    logged,
    pass: (seconds = 3600) => runUntil(engine.clock.now() + seconds * 1000),
    load: async () => (await api.getRun(DAY)).tasks.load,
  };
}

test.each(['new', 'old'])(
  'it falls back from the cheapest zone to auto, in one try (%s form)',
  async (form) => {
    const { server, pass, load } = await setUp({
      server: { form, short: [A, B, C], showsClusters: form === 'new' },
    });
    await pass();
    expect(server.zonesAsked()).toEqual([B, C, A, 'auto']);
    expect(await load()).toMatchObject({
      state: 'success',
      tries: 1,
      output: { runId: server.runs[3].id, result: 'done' },
    });
  },
);

test('the try records its place, its price and its fallbacks, and the saving adds up', async () => {
  const { server, api, pass, logged } = await setUp({ server: { short: [B], pollsToEnd: 120 } });
  await pass(7200);
  const url = `${server.url}/runs/${server.runs[1].id}`;
  const fallbacks = [{ zone: B, type: 'r5.xlarge', reason: 'AWS_INSUFFICIENT_INSTANCE_CAPACITY_FAILURE' }];
  const { tries } = await api.getTask({ ...DAY, task: 'load' });
  expect(tries.at(-1).remote).toEqual({
    url,
    zone: C,
    type: 'r5.xlarge',
    workers: 9,
    price: 0.41,
    meanPrice: 0.413667,
    fallbacks,
  });
  expect(logged.mock.calls.flat().join()).toContain(url);
  const savings = await api.getSavings({ dag: 'd' });
  expect(savings).toMatchObject({ tries: 1, fallbacks: 1, hours: 121 / 120 });
  expect(savings.saved).toBeCloseTo((0.003667 * 121) / 120, 8);
});

test('the next task starts in another zone than the one that just ran short', async () => {
  const { server, api, pass } = await setUp({ server: { short: [B] } });
  await pass(600);
  await api.clear(DAY);
  await pass(600);
  expect(server.zonesAsked()).toEqual([B, C, C]);
});

test.each([true, false])(
  'a job that fails in its own code is not moved, whatever its error quotes (clusters shown: %s)',
  async (showsClusters) => {
    const { server, pass, load } = await setUp({
      server: { showsClusters, error: () => 'KeyError: CLOUD_PROVIDER_LAUNCH_FAILURE' },
    });
    await pass();
    expect(server.zonesAsked()).toEqual([B]);
    expect(await load()).toMatchObject({ state: 'failed', reason: expect.stringContaining('KeyError') });
  },
);

test('a quota is waited out in the same zone', async () => {
  const faults = ['AWS_MAX_SPOT_INSTANCE_COUNT_EXCEEDED_FAILURE'];
  const { server, pass, load } = await setUp({ server: { clusterFault: () => faults.pop() } });
  await pass();
  expect(server.zonesAsked()).toEqual([B, B]);
  expect(await load()).toMatchObject({ state: 'success', tries: 1 });
});

test.each([
  [
    'a named zone',
    { ...CLUSTER, aws_attributes: { zone_id: A, first_on_demand: 1 } },
    'failed',
    { enable_elastic_disk: true },
  ],
  ['an instance pool', { spark_version: '16.4', instance_pool_id: 'pool-1', num_workers: 2 }, 'success', {}],
])('%s is left alone', async (_, cluster, state, added) => {
  const { server, pass, load, prices } = await setUp({
    run: { ...NOTEBOOK, cluster },
    server: { short: [A] },
  });
  await pass();
  expect(server.runs.map((run) => ({ ...run.cluster, spark_env_vars: undefined }))).toEqual([
    { ...cluster, ...added },
  ]);
  expect(prices).not.toHaveBeenCalled();
  expect((await load()).state).toBe(state);
});

test('with no prices, the zone is left to Databricks', async () => {
  const { server, pass, load } = await setUp({ rows: null });
  await pass();
  expect([server.zonesAsked(), (await load()).state]).toEqual([['auto'], 'success']);
});

test.each([
  ['several types', { cluster: { ...CLUSTER, node_type_id: ['r5.xlarge', 'r5.2xlarge'] } }],
  [
    "an executor's needs",
    { cluster: { ...CLUSTER, node_type_id: undefined }, executor: { cores: 4, memoryGb: 30 } },
  ],
])('given %s, it falls back along types and zones', async (_, choice) => {
  const nodeTypes = Object.entries(SHAPES).map(([id, { cores, memoryGb }]) => ({
    node_type_id: id,
    num_cores: cores,
    memory_mb: memoryGb * 1024,
  }));
  const { server, pass } = await setUp({
    run: { ...NOTEBOOK, ...choice },
    rows: [...OHIO, spotRow(A, 'r5.2xlarge', 0.05)],
    server: { short: [A], nodeTypes },
  });
  await pass();
  expect(
    server.runs.map(({ cluster }) => [
      cluster.aws_attributes.zone_id,
      cluster.node_type_id,
      cluster.num_workers,
      cluster.driver_node_type_id,
    ]),
  ).toEqual([
    [A, 'r5.2xlarge', 5, 'r5.xlarge'],
    [B, 'r5.xlarge', 9, 'r5.xlarge'],
  ]);
});

test('every kind of run is told its interval and the shadow flag', async () => {
  const named = expect.objectContaining({
    millrace_start: '2024-01-01T00:00:00.000Z',
    millrace_shadow: 'true',
    table: 'prices',
  });
  const new_cluster = {
    spark_env_vars: { MILLRACE_END: '2024-01-02T00:00:00.000Z', MILLRACE_SHADOW: 'true' },
  };
  const parameters = { table: 'prices' };
  for (const [run, body] of [
    [
      { notebook: '/n', cluster: CLUSTER, parameters },
      { tasks: [{ notebook_task: { notebook_path: '/n', base_parameters: named } }] },
    ],
    [
      { python: 's3://b/p.py', cluster: CLUSTER, parameters: ['-v'] },
      { tasks: [{ new_cluster, spark_python_task: { python_file: 's3://b/p.py', parameters: ['-v'] } }] },
    ],
    [
      { jar: 'Main', libraries: [{ jar: 's3://b/j.jar' }], cluster: CLUSTER },
      {
        tasks: [
          { new_cluster, libraries: [{ jar: 's3://b/j.jar' }], spark_jar_task: { main_class_name: 'Main' } },
        ],
      },
    ],
    [
      { sql: '/q.sql', warehouse: 'w1', parameters },
      { tasks: [{ sql_task: { file: { path: '/q.sql' }, warehouse_id: 'w1', parameters: named } }] },
    ],
    [
      { job: 7, parameters },
      { job_id: 7, job_parameters: named },
    ],
  ]) {
    const { server, pass, load } = await setUp({
      run: { connection: 'lakehouse', ...run },
      task: { shadow: true },
    });
    await pass();
    expect(server.runs).toMatchObject([{ body }]);
    expect((await load()).state).toBe('success');
  }
});

test('a lost reply, failed polls and 429s start no second job and fail nothing', async () => {
  const faults = {
    submit: [{ status: 429, headers: { 'retry-after': '120' } }, 'lost', { status: 502 }],
    get: [{ status: 500 }, 'lost', { status: 429 }, { status: 401 }],
  };
  const { server, pass, load } = await setUp({
    server: { fault: (path) => faults[path.split('/').at(-1)]?.shift() },
  });
  await pass(119);
  expect(server.requests.filter((path) => path.endsWith('submit'))).toHaveLength(1);
  await pass();
  expect(server.runs).toHaveLength(1);
  expect(faults).toEqual({ submit: [], get: [] });
  expect(await load()).toMatchObject({ state: 'success', tries: 1 });
});

test('a submit that Databricks refuses fails the try at once', async () => {
  const { pass, load } = await setUp({ run: { ...NOTEBOOK, cluster: { ...CLUSTER, spark_version: '' } } });
  await pass(1);
  expect(await load()).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('Missing spark_version'),
  });
});

test('an OAuth token is reused, and replaced when it expires', async () => {
  const { server, api, pass, load } = await setUp({ oauth: true, server: { pollsToEnd: 10 } });
  await pass(60);
  expect(server.issued).toHaveLength(1);
  server.issued[0].expired = true;
  await pass();
  expect([server.issued.length, (await load()).state]).toEqual([2, 'success']);
  const started = await api.testConnection({ name: 'lakehouse' });
  await pass(1);
  expect((await api.getConnectionTest(started)).state).toBe('success');
});

test.each(['clear', 'cancel', 'timeout'])(
  'a %s cancels the run, and it has ended before another begins',
  async (how) => {
    const overlaps = [];
    const fault = (path) =>
      void (path.endsWith('submit') && overlaps.push(server.runs.some(({ end }) => !end)));
    const { server, api, pass } = await setUp({
      task: { timeout: how === 'timeout' ? '5m' : '1h', retries: 1 },
      server: { pollsToEnd: Infinity, fault },
    });
    await pass(60);
    await api[how]?.(DAY);
    await pass(400);
    expect(server.runs[0].end.code).toBe('USER_CANCELED');
    expect(overlaps).toEqual(how === 'cancel' ? [false] : [false, false]);
  },
);

test.each([
  [{}, 12 * 60],
  [{ timeout: '1h' }, 60],
])("a run's own timeout is ten minutes past that of a task with %j", async (task, minutes) => {
  const { server, pass } = await setUp({ task });
  await pass(60);
  expect(server.runs[0].body.timeout_seconds).toBe((minutes + 10) * 60);
});

test('a run whose submit was never recorded is still cancelled', async () => {
  const faults = ['lost'];
  const { server, api, pass } = await setUp({
    server: { pollsToEnd: Infinity, fault: (path) => path.endsWith('submit') && faults.pop() },
  });
  await pass(1);
  await api.cancel(DAY);
  await pass();
  expect(server.runs).toMatchObject([{ end: { code: 'USER_CANCELED' } }]);
});

test('nodes a minute hold across a backfill, fallbacks included, on a handful of price calls', async () => {
  const pools = { nodes: { rate: 50, per: '1m' } };
  const { server, api, pass, prices } = await setUp({
    startPaused: true,
    pools,
    options: { nodePool: 'nodes' },
    server: { short: [B] },
  });
  const request = { dag: 'd', from: '2023-12-01', to: '2023-12-20', maxRuns: 20 };
  const { id } = await api.confirmBackfill({ ...request, token: (await api.previewBackfill(request)).token });
  await pass(1);
  expect((await api.why({ dag: 'd', date: '2023-12-20', task: 'load' })).reason).toContain('pool "nodes"');
  await pass();
  expect((await api.getBackfill({ id })).state).toBe('success');
  expect(server.runs).toHaveLength(40);
  // A backfill may fill four fifths of the pool: four clusters of ten nodes.
  const inMinuteFrom = ({ at: from }) =>
    server.runs.filter(({ at }) => at >= from && at < from + 60_000).length;
  expect(Math.max(...server.runs.map(inMinuteFrom))).toBe(4);
  expect(prices).toHaveBeenCalledTimes(1);
});

test('a cluster that waits for its pool is cancelled without being started, and one too large fails', async () => {
  const options = { nodePool: 'nodes' };
  const { server, api, pass } = await setUp({
    pools: { nodes: { rate: 10, per: '1h' } },
    options,
    server: { short: [B] },
  });
  await pass(600);
  await api.cancel(DAY);
  await pass(7200);
  expect(server.runs).toHaveLength(1);
  const tooLarge = await setUp({ pools: { nodes: { rate: 9, per: '1m' } }, options });
  await tooLarge.pass();
  expect((await tooLarge.load()).reason).toContain('It takes 10 of "nodes", which has only 9');
});

test('mistakes are reported at load, and a simulation starts no real job', async () => {
  const withJob = (job) => simulate([dag('d', (d) => d.job('load', job))]);
  await expect(withJob(databricks({ ...NOTEBOOK, paramters: {} }))).rejects.toThrow(
    'Did you mean "parameters"?',
  );
  await expect(withJob(databricks({ connection: 'c', python: 'p.py' }))).rejects.toThrow(
    'It needs a "cluster"',
  );
  await expect(withJob(databricks(NOTEBOOK, { nodePool: 'nodes' }))).rejects.toThrow('no rate pool "nodes"');
  await expect(withJob(databricks(NOTEBOOK))).rejects.toThrow('starts no real job');
});

test.each([
  ['no disk of its own gets elastic ones', {}, true],
  ['volumes keeps to those', { aws_attributes: { ebs_volume_count: 1, ebs_volume_size: 100 } }, undefined],
])('a cluster with %s', async (_, more, elastic) => {
  const { server, pass, load } = await setUp({ run: { ...NOTEBOOK, cluster: { ...CLUSTER, ...more } } });
  await pass();
  expect((await load()).state).toBe('success');
  expect(server.runs[0].cluster.enable_elastic_disk).toBe(elastic);
});

test.each([Infinity, 0])('runs of one job take turns, with room for %d in its queue', async (queueSize) => {
  const { server, api, pass } = await setUp({
    run: { connection: 'lakehouse', job: 7 },
    server: { queueSize },
  });
  await api.trigger({ dag: 'd', date: '2023-12-31' });
  await pass();
  expect((await api.listRuns({ dag: 'd' })).items.map(({ state }) => state)).toEqual(['success', 'success']);
  expect(server.runs.filter(({ end }) => end.life === 'SKIPPED')).toHaveLength(queueSize === 0 ? 1 : 0);
});

test('a result that Databricks cut short is not passed on', async () => {
  const { pass, load } = await setUp({ server: { notebookOutput: { result: 'do', truncated: true } } });
  await pass();
  expect(await load()).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('cut its result short'),
  });
});

test("each item is a run of its own, whose text is a parameter and none of the cluster's variables", async () => {
  const { server, pass, load } = await setUp({ task: { each: ["it's", { n: 1 }] } });
  await pass();
  expect((await load()).items).toEqual({ total: 2, success: 2 });
  const bodies = server.runs.map(({ body }) => body).sort((a, b) => a.run_name.localeCompare(b.run_name));
  expect(bodies.map(({ run_name: name }) => name)).toEqual(['d load[0] 2024-01-01', 'd load[1] 2024-01-01']);
  const tasks = bodies.map(({ tasks: [task] }) => task);
  expect(tasks.map((task) => task.notebook_task.base_parameters.millrace_item)).toEqual(["it's", '{"n":1}']);
  expect(tasks[1].new_cluster.spark_env_vars.MILLRACE_INDEX).toBe('1');
  expect(tasks[1].new_cluster.spark_env_vars).not.toHaveProperty('MILLRACE_ITEM');
});
