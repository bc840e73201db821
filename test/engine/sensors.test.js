import { expect, test } from 'vitest';
import { begin, daily, fail, FIRST, firstRun, ok, taskStates, timeOf } from './helpers.js';

test('a sensor checks within one try until it finds something', async () => {
  const checks = [];
  const sim = await begin(
    daily({}, (d) => d.sensor('file', { every: '10m' }, (ctx) => checks.push(timeOf(ctx)) === 3 && 'found')),
  );
  expect(await taskStates(sim)).toEqual({ file: 'waiting' });
  await sim.until('2024-01-02 01:00');
  expect(checks).toEqual(['00:00', '00:10', '00:20']);
  expect((await firstRun(sim)).tasks.file).toMatchObject({ state: 'success', tries: 1, output: 'found' });
});

test('sensors hold neither a slot nor room under maxActiveTasks', async () => {
  const build = (d) => {
    for (const id of ['a', 'b']) d.sensor(id, () => false);
    d.task('c', ok);
  };
  const sim = await begin(daily({ maxActiveTasks: 1 }, build), { slots: 1 });
  expect(await taskStates(sim)).toEqual({ a: 'waiting', b: 'waiting', c: 'success' });
});

test('the time between checks grows up to maxEvery, and the last check is at the timeout', async () => {
  const checks = [];
  const options = { every: '1m', backoff: true, maxEvery: '5m', timeout: '20m', retries: 3 };
  const sim = await begin(daily({}, (d) => d.sensor('s', options, (ctx) => void checks.push(timeOf(ctx)))));
  await sim.until('2024-01-02 02:00');
  expect(checks).toEqual(['00:00', '00:01', '00:03', '00:07', '00:12', '00:17', '00:20']);
  expect((await firstRun(sim)).tasks.s).toMatchObject({ state: 'failed', tries: 1 });
});

test('a check that throws spends a retry, and the timeout counts across retries', async () => {
  const options = { every: '10m', timeout: '1h', retries: 1, retryDelay: '10m' };
  const build = (d) => {
    d.sensor('once', options, (ctx) => timeOf(ctx) === '00:30' && fail());
    d.sensor('always', options, fail);
  };
  const sim = await begin(daily({}, build));
  await sim.until('2024-01-02 02:00');
  expect((await firstRun(sim)).tasks).toMatchObject({
    once: { state: 'failed', tries: 2, endedAt: '2024-01-02T01:00:00.000Z', reason: 'It timed out.' },
    always: { state: 'failed', tries: 2, reason: 'Broken.' },
  });
});

test('a sensor waits a day whatever the defaults say, softFail skips it, and a clear starts afresh', async () => {
  const build = (d) => d.task('load', { after: d.sensor('s', { every: '6h', softFail: true }, () => 0) }, ok);
  const sim = await begin(daily({ defaults: { timeout: '1m' }, end: '2024-01-01' }, build));
  await sim.until('2024-01-02 23:59');
  expect(await taskStates(sim)).toEqual({ s: 'waiting', load: 'pending' });
  await sim.until('2024-01-03');
  expect(await taskStates(sim)).toEqual({ s: 'skipped', load: 'skipped' });
  await sim.clear('d', FIRST);
  await sim.until('2024-01-03 23:59');
  expect(await taskStates(sim)).toEqual({ s: 'waiting', load: 'pending' });
});

test('one check gets a minute', async () => {
  const sim = await begin(daily({}, (d) => d.sensor('s', (ctx) => ctx.sleep('2m'))));
  await sim.until('2024-01-02 01:00');
  expect((await firstRun(sim)).tasks.s.reason).toBe('It timed out after 1m.');
});

test('any task may name its next time, and keeps its state until a retry', async () => {
  const calls = [];
  const task = (ctx) => {
    calls.push([timeOf(ctx), ctx.try, ctx.state]);
    if (ctx.try === 2) return 'done';
    if (!ctx.state) return ctx.later('30m', { page: 2 });
    return timeOf(ctx) === '00:30' ? ctx.later(new Date('2024-01-02T03:00Z')) : fail();
  };
  const sim = await begin(daily({}, (d) => d.task('t', { retries: 1, retryDelay: '1m' }, task)));
  await sim.until('2024-01-02 04:00');
  expect(calls).toEqual([
    ['00:00', 1, undefined],
    ['00:30', 1, { page: 2 }],
    ['03:00', 1, { page: 2 }],
    ['03:01', 2, undefined],
  ]);
});

test('a run with hundreds of sensors keeps the time and the budget of each', async () => {
  const checks = new Map();
  const check = (ctx) => {
    checks.set(ctx.task, [...(checks.get(ctx.task) ?? []), timeOf(ctx)]);
    return ctx.task === 's7' && fail();
  };
  const build = (d) => {
    for (let at = 0; at < 300; at++)
      d.sensor(`s${at}`, { every: `${2 + (at % 2)}m`, timeout: '5m', retries: 1, retryDelay: '1m' }, check);
  };
  const sim = await begin(daily({}, build));
  await sim.until('2024-01-02 01:00');
  expect(['s7', 's298', 's299'].map((id) => checks.get(id).join())).toEqual([
    '00:00,00:01',
    '00:00,00:02,00:04,00:05',
    '00:00,00:03,00:05',
  ]);
});
