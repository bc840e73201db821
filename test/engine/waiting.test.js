import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { begin, daily, fail, FIRST, firstRun, ok, takes, taskStates, timeOf } from './helpers.js';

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

test('a cleared job is cancelled before its next try starts', async () => {
  const calls = [];
  const job = {
    start: (ctx) => (calls.push(`start ${ctx.try}`), { id: ctx.try }),
    check: (ctx, { id }) => id === 2 && 'done',
    cancel: (ctx, { id }) => void calls.push(`cancel ${id}`),
  };
  const sim = await begin(daily({}, (d) => d.job('train', job)));
  await sim.clear('d', FIRST);
  await sim.until('2024-01-02 01:00');
  expect(calls).toEqual(['start 1', 'cancel 1', 'start 2']);
  expect((await firstRun(sim)).tasks.train).toMatchObject({ state: 'success', output: 'done' });
});

test('waits end at their time, on their signal and with the other DAG', async () => {
  const other = dag('other', { schedule: '@daily' }, (d) => d.task('slow', { timeout: '5h' }, takes('3h')));
  const waiting = daily({}, (d) => {
    d.wait('clock', { until: '01:30' });
    d.wait('approval', { signal: 'go' });
    d.wait('upstream', { dag: 'other' });
  });
  const sim = await simulate([waiting, other], { now: '2024-01-02' });
  await sim.until('2024-01-02 02:00');
  expect((await sim.why('d', { task: 'upstream' })).reason).toMatch(
    /waits for other, which for 2024-01-01 .* is running/,
  );
  await sim.signal('d', 'go', { payload: { by: 'finance' } });
  await sim.until('2024-01-02 04:00');
  expect((await firstRun(sim)).tasks).toMatchObject({
    clock: { endedAt: '2024-01-02T01:30:00.000Z' },
    approval: { endedAt: '2024-01-02T02:00:00.000Z', output: { by: 'finance' } },
    upstream: { endedAt: '2024-01-02T03:00:00.000Z' },
  });
});

test('a full pool holds up only its own tasks', async () => {
  const build = (d) => {
    for (const id of ['a', 'b', 'c']) d.task(id, { pools: { warehouse: 1 }, priority: 9 }, takes('1m'));
    d.task('free', ok);
  };
  const sim = await begin(daily({ maxActiveTasks: 2 }, build), {
    config: { pools: { warehouse: { slots: 1 } } },
  });
  expect(await taskStates(sim)).toEqual({ a: 'running', b: 'pending', c: 'pending', free: 'success' });
  expect((await sim.why('d', { task: 'b' })).reason).toMatch(/pool "warehouse": 1 of 1 are held, by d \w+ a/);
  await sim.until('2024-01-02 01:00');
  expect((await firstRun(sim)).endedAt).toBe('2024-01-02T00:03:00.000Z');
});

test('callbacks on a task, a DAG and the config each hear of a failure', async () => {
  const heard = [];
  const on = (who) => ({ 'task.failed': (event) => void heard.push([who, event.task, event.reason]) });
  const sim = await begin(
    daily({ on: on('dag') }, (d) => d.task('a', { on: on('task') }, fail)),
    { config: { on: on('config') } },
  );
  expect(heard.sort()).toEqual(['config', 'dag', 'task'].map((who) => [who, 'a', 'Broken.']));
  expect((await sim.events()).map(({ type }) => type)).toEqual(['task.failed', 'run.failed']);
});
