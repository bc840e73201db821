import { expect, test } from 'vitest';
import { begin, daily, fail, firstRun, takes } from './helpers.js';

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

test('a callback gets the whole event, and only the last try is a failure', async () => {
  const heard = [];
  const hear = (event) => void heard.push(event);
  const on = { 'task.retrying': hear, 'task.failed': hear };
  const sim = await begin(daily({}, (d) => d.task('a', { retries: 1, on }, fail)));
  await sim.until('2024-01-02 01:00');
  expect(heard.map(({ type }) => type)).toEqual(['task.retrying', 'task.failed']);
  expect(heard[1]).toEqual({
    id: expect.any(String),
    type: 'task.failed',
    at: '2024-01-02T00:00:30.000Z',
    startedAt: '2024-01-02T00:00:30.000Z',
    dag: 'd',
    run: '20240101T0000Z',
    runName: '2024-01-01',
    task: 'a',
    interval: { start: '2024-01-01T00:00:00.000Z', end: '2024-01-02T00:00:00.000Z' },
    origin: 'schedule',
    reason: 'Broken.',
    remediation: null,
    url: null,
  });
});

test('one that throws or hangs is tried again with the same event, and changes no state', async () => {
  const ids = [];
  const answers = [fail, () => new Promise(() => undefined), () => undefined];
  const on = { 'task.succeeded': ({ id }) => (ids.push(id), answers.shift()()) };
  const sim = await begin(daily({ on }));
  await sim.until('2024-01-02 12:00');
  expect(ids).toEqual(Array(3).fill(ids[0]));
  expect(await firstRun(sim)).toMatchObject({ state: 'success', tasks: { a: { tries: 1 } } });
});

test('one that hangs takes no slot from the tasks', async () => {
  const build = (d) =>
    d.task('b', { after: d.task('gate', { after: d.task('a', { on }, () => 1) }, takes('1s')) }, () => 1);
  const on = { 'task.succeeded': () => new Promise(() => undefined) };
  const sim = await begin(daily({}, build), { slots: 1 });
  await sim.until('2024-01-02 00:00:01');
  expect((await firstRun(sim)).state).toBe('success');
});

test('one that always throws gets ten tries', async () => {
  let tries = 0;
  const sim = await begin(daily({ on: { 'run.succeeded': () => fail(tries++) } }));
  await sim.until('2024-01-02 23:00');
  expect(tries).toBe(10);
});

test("a task that the run's timeout stops is reported", async () => {
  const sim = await begin(daily({ timeout: '1m' }, (d) => d.task('a', takes('5m'))));
  await sim.until('2024-01-02 01:00');
  expect((await sim.events()).map(({ type, reason }) => `${type}: ${reason}`)).toEqual([
    'task.failed: The run reached its timeout.',
    'run.failed: The run reached its timeout.',
  ]);
});

test("a shadow's failure reaches only its own callback, and a run blames only what failed it", async () => {
  const heard = [];
  const hear = (who) => (event) => void heard.push(`${who}: ${event.task ?? event.reason}`);
  await begin(
    daily({ on: { 'task.failed': hear('dag'), 'run.failed': hear('run') } }, (d) => {
      d.task('shadow', { shadow: true, on: { 'task.failed': hear('own') } }, fail);
      d.task('optional', { allowFailure: true }, fail);
      d.task('load', fail);
    }),
  );
  expect(heard.sort()).toEqual(['dag: load', 'dag: optional', 'own: shadow', 'run: load failed.']);
});

test.each([
  ['succeeds at last', 5, ['task.retrying', 'task.succeeded']],
  ['is given up', Infinity, ['task.succeeded']],
])("a task's success is told only once the callback for its failure %s", async (_, failures, order) => {
  const heard = { a: [], b: [] };
  let tries = 0;
  const hear = ({ type, task }) => void heard[task].push(type);
  const on = {
    'task.retrying': (event) => (tries++ < failures ? fail() : hear(event)),
    'task.succeeded': hear,
  };
  const sim = await begin(
    daily({ on }, (d) => {
      const a = d.task('a', { retries: 1 }, (ctx) => ctx.try > 1 || fail());
      d.task('b', { after: a }, () => 1);
    }),
  );
  await sim.until('2024-01-02 00:01');
  expect(heard).toEqual({ a: [], b: ['task.succeeded'] });
  await sim.until('2024-01-02 06:00');
  expect(heard.a).toEqual(order);
});
