import { expect, test, vi } from 'vitest';
import { emptyPool, grantShares } from '../../src/core/pools/pool.ts';
import { poolRecords } from '../../src/engine/records/pools.ts';
import { stepPool } from '../../src/engine/steps/step-pool.ts';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { deployedEngine } from '../support/deployed-engine.js';
import { begin, daily, fail, FIRST, firstRun, ok, takes, taskStates, timeOf } from './helpers.js';

const withPools = (pools) => ({ config: { pools } });

/** Runs one DAG for each `[id, pools, duration]`, asked for in that order, and gives their starts. */
async function startsOf(pools, tasks) {
  const starts = {};
  const dags = tasks.map(([id, wanted, duration]) =>
    dag(id, (d) =>
      d.task('t', { pools: wanted }, (ctx) => ((starts[id] = timeOf(ctx)), ctx.sleep(duration))),
    ),
  );
  const sim = await simulate(dags, { now: '2024-01-02', ...withPools(pools) });
  for (const { id } of dags) await sim.trigger(id).then(() => sim.until(sim.now()));
  await sim.until('2024-01-03');
  return starts;
}

test('a full pool holds up only its own tasks', async () => {
  const build = (d) => {
    for (const id of ['a', 'b', 'c']) d.task(id, { pools: { warehouse: 1 }, priority: 9 }, takes('1m'));
    d.task('free', ok);
  };
  const sim = await begin(daily({ maxActiveTasks: 2 }, build), {
    config: { pools: { warehouse: { slots: 1 } } },
  });
  expect(await taskStates(sim)).toEqual({ a: 'running', b: 'pending', c: 'pending', free: 'success' });
  expect((await sim.why('d', { task: 'b' })).reason).toMatch(
    /pool "warehouse": 1 of 1 are held, by d 2024-01-01 a/,
  );
  await sim.until('2024-01-02 01:00');
  expect((await firstRun(sim)).endedAt).toBe('2024-01-02T00:03:00.000Z');
});

test('a task that one pool refuses does not hold up the tasks of its other pool', async () => {
  const build = (d) => {
    d.task('holder', { pools: { b: 1 } }, takes('5m'));
    const gate = d.task('gate', ok);
    d.task('both', { after: gate, pools: { a: 1, b: 1 } }, ok);
    d.task('only_a', { after: gate, pools: { a: 1 } }, ok);
  };
  const sim = await begin(daily({}, build), withPools({ a: { slots: 1 }, b: { slots: 1 } }));
  expect(await taskStates(sim)).toMatchObject({ both: 'pending', only_a: 'success' });
  await sim.until('2024-01-02 00:05');
  expect((await firstRun(sim)).state).toBe('success');
});

test('a heavy task is not starved by light ones from other DAGs', async () => {
  const tasks = [
    ['first', { tb: 400 }, '5m'],
    ['heavy', { tb: 1000 }, '5m'],
    ['light', { tb: 1 }, '5m'],
  ];
  expect(await startsOf({ tb: { slots: 1000 } }, tasks)).toEqual({
    first: '00:00',
    heavy: '00:05',
    light: '00:10',
  });
});

test('tasks that name two pools in either order do not deadlock', async () => {
  const tasks = [
    ['p', { a: 1 }, '1m'],
    ['q', { b: 1 }, '2m'],
    ['ab', { a: 1, b: 1 }, '1m'],
    ['ba', { b: 1, a: 1 }, '1m'],
  ];
  const { ab, ba } = await startsOf({ a: { slots: 1 }, b: { slots: 1 } }, tasks);
  expect([ab, ba].sort()).toEqual(['00:02', '00:03']);
});

test('a rate counts starts, however long the tasks take', async () => {
  const tasks = ['a', 'b', 'c'].map((id) => [id, { nodes: 100 }, '9m']);
  expect(await startsOf({ nodes: { rate: 200, per: '1m' } }, tasks)).toEqual({
    a: '00:00',
    b: '00:00',
    c: '00:01',
  });
});

test('fractions add up', async () => {
  const tasks = [
    ['a', { gpu: 0.1 }, '1m'],
    ['b', { gpu: 0.2 }, '1m'],
  ];
  expect(await startsOf({ gpu: { slots: 0.3 } }, tasks)).toEqual({ a: '00:00', b: '00:00' });
});

test.each([
  ['fails', {}, fail],
  ['waits to retry', { retries: 1, retryDelay: '1h' }, fail],
  ['times out', { timeout: '1m' }, takes('1h')],
  ['says later', {}, (ctx) => ctx.later('1h')],
  ['is marked', {}, takes('9m'), (sim) => sim.mark('d', 'failed', { ...FIRST, tasks: 'a' })],
])('a share is freed when its task %s', async (_, options, body, act) => {
  const build = (d) => [d.task('a', options, body), d.task('b', ok)];
  const sim = await begin(
    daily({ defaults: { pools: { one: 1 } } }, build),
    withPools({ one: { slots: 1 } }),
  );
  await act?.(sim);
  await sim.until('2024-01-02 00:01');
  expect((await taskStates(sim)).b).toBe('success');
});

test('a throttled task spends no retry, and pauses its pool', async () => {
  const build = (d) => {
    d.task('a', { pools: { api: 1 } }, (ctx) => ctx.state ?? ctx.throttled('600', 'again'));
    d.task('b', { after: d.task('gate', takes('1m')), pools: { api: 1 } }, timeOf);
  };
  const sim = await begin(daily({}, build), withPools({ api: { slots: 5 } }));
  await sim.until('2024-01-02 00:05');
  expect((await sim.why('d', { task: 'b' })).reason).toMatch(/"api": a service asked for a pause/);
  await sim.until('2024-01-02 01:00');
  expect((await firstRun(sim)).tasks).toMatchObject({
    a: { tries: 1, output: 'again' },
    b: { output: '00:10' },
  });
});

test('a backfill fills at most 80% of a pool, and a live run goes ahead of it', async () => {
  const started = [];
  const load = (ctx) => (started.push(`${timeOf(ctx)} ${ctx.dag}`), ctx.sleep('5m'));
  const past = daily({ startPaused: true }, (d) => d.task('t', { pools: { w: 1 } }, load));
  const live = dag('live', (d) => ['a', 'b'].map((id) => d.task(id, { pools: { w: 1 } }, load)));
  const sim = await simulate([past, live], { now: '2024-01-02', ...withPools({ w: { slots: 5 } }) });
  await sim.backfill('d', { from: '2023-01-01', to: '2023-01-12' });
  await sim.until('2024-01-02 00:01');
  await sim.trigger('live');
  await sim.until('2024-01-02 00:05');
  expect(started.slice(0, 5)).toEqual([...Array(4).fill('00:00 d'), '00:01 live']);
  expect(started.slice(5).sort()).toEqual([...Array(3).fill('00:05 d'), '00:05 live']);
});

test('a task that asks for more than a shrunken pool has gets it to itself', () => {
  const asks = [
    { task: 0, amount: 8 },
    { task: 1, amount: 1 },
  ];
  const taker = { dag: 'd', run: 'r', version: 1, token: 't' };
  expect(grantShares(emptyPool, asks, taker, { size: 4, now: 0, backfillShare: 0.8 }).shares).toMatchObject([
    { task: 0 },
  ]);
});

test('a long line is stored small and in order, and a step reads only the runs at its front', async () => {
  const line = Array.from({ length: 1_000 }, (_, at) => ({ dag: 'd', run: `run-${at}`, task: 0, amount: 1 }));
  const changes = [{ dag: 'e' }, { task: 1 }, { amount: 2 }, { background: true }, { shadow: true }];
  changes.forEach((change, at) => Object.assign(line[500 + 2 * at], change));
  const { engine } = await deployedEngine([daily()], 0, { pools: { one: { slots: 1 } } });
  await poolRecords.add(engine.table, 'one', { shares: [], line });
  const { value, body } = await poolRecords.read(engine.table, 'one');
  expect(value.line).toEqual(line);
  expect(body.length).toBeLessThan(12_000);
  const getMany = vi.spyOn(engine.table, 'getMany');
  await stepPool(engine, 'one');
  expect(getMany.mock.calls.flat(2)).toHaveLength(100);
  // None of these runs exists.
  expect((await poolRecords.read(engine.table, 'one')).value.line).toEqual(line.slice(100));
});
