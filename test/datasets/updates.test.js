import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { ok, on, oneTask, redo, simulateTo } from './helpers.js';

const NOW = '2024-01-04';
const config = { datasets: { a: { external: true }, b: { external: true } } };
const listing = async (ctx) => {
  await ctx.sleep('5m');
  return ctx.updates.map(({ dataset, date }) => dataset + Number(date.slice(8))).join(' ');
};
const follower = (names, options, task = {}) =>
  dag('f', { schedule: { on: names }, ...options }, (d) => d.task('t', task, listing));
const taken = async (sim) => (await sim.work(), (await sim.runs('f')).map(({ tasks }) => tasks.t.output));

test("a writer's success starts a run that is told its interval, and a skip or the same fingerprint starts none", async () => {
  const write = (ctx) => (ctx.date === '2024-01-03' ? ctx.skip() : ctx.fingerprint(ctx.try > 2));
  const told = dag('f', { schedule: { on: 'w' } }, (d) =>
    d.task('t', { reads: 'w', each: [0] }, (ctx) => [ctx.interval, ctx.updates]),
  );
  const sim = await simulateTo('2024-01-02', [told, oneTask('w', { writes: 'w' }, write)]);
  const interval = { start: '2024-01-01T00:00:00.000Z', end: '2024-01-02T00:00:00.000Z' };
  expect(await taken(sim)).toEqual([[[null, [{ dataset: 'w', date: '2024-01-01', interval }]]]]);
  await sim.until(NOW);
  await redo(sim, 'w', 1);
  expect(await taken(sim)).toHaveLength(2);
  await redo(sim, 'w', 1);
  expect([(await taken(sim)).length, await sim.stale()]).toEqual([3, []]);
});

test('the next run takes all the updates that came during one, and a clear keeps them', async () => {
  const sim = await simulateTo(NOW, [follower(['a', 'b'], { maxActiveRuns: 1 })], { config });
  for (const [at, [dataset, day]] of [
    ['a', 1],
    ['a', 3],
    ['b', 1],
    ['a', 2],
    ['a', 3],
  ].entries()) {
    await sim.touch(dataset, on(day));
    await sim.until(`${NOW} 00:0${at}`);
  }
  expect(await taken(sim)).toEqual(['a1', 'a2 a3 b1']);
  await sim.clear('f', { id: (await sim.runs('f'))[1].run });
  expect(await taken(sim)).toEqual(['a1', 'a2 a3 b1']);
});

test('with all, inputs at one instant make one run, and one input twice makes none', async () => {
  const sim = await simulateTo(NOW, [follower({ all: ['a', 'b'] })], { config });
  await Promise.all([sim.touch('a', on(1)), sim.touch('b', on(1))]);
  expect(await taken(sim)).toEqual(['a1 b1']);
  await sim.touch('a', on(2));
  await sim.touch('a', on(3));
  expect(await taken(sim)).toEqual(['a1 b1']);
  await sim.touch('b', on(1));
  expect(await taken(sim)).toEqual(['a1 b1', 'a2 a3 b1']);
});

test.each([
  [undefined, 'a1 a2 a3'],
  ['latest', 'a3'],
])('with catchup %s, the updates of a pause give %s', async (catchup, updates) => {
  const sim = await simulateTo(NOW, [follower('a', { catchup })], { config });
  await sim.pause('f');
  await sim.touch('a', { from: '2024-01-01', to: '2024-01-03' });
  expect(await taken(sim)).toEqual([]);
  await sim.resume('f');
  expect(await taken(sim)).toEqual([updates]);
});

test.each([
  [{}, 'w3 a2'],
  [{ catchup: 'all' }, 'w1 w2 w3 a1 a2'],
  [{ catchup: 'all', start: '2024-01-02', end: '2024-01-02' }, 'w2 a2'],
])('a new DAG with %j is handed %s', async (options, updates) => {
  const writer = oneTask('w', { writes: 'w' });
  const sim = await simulateTo(NOW, [writer], { config });
  await sim.touch('a', { from: '2024-01-01', to: '2024-01-02' });
  await sim.work();
  await sim.deploy([writer, follower(['w', 'a'], options)]);
  expect(await taken(sim)).toEqual([updates]);
});

test('such a DAG can start another, be triggered by hand, and say what it waits for', async () => {
  const first = dag('first', { schedule: { on: 'a' } }, (d) => d.task('t', { writes: 'c' }, ok));
  const sim = await simulateTo(NOW, [first, follower('c')], { config });
  expect(await sim.status('f')).toMatchObject({ schedule: 'on c', next: null });
  expect((await sim.why('f')).reason).toContain('runs on c, and waits for an update');
  await sim.trigger('f');
  await sim.work();
  await sim.touch('a', on(1));
  expect(await taken(sim)).toEqual(['', 'c4']);
  expect((await sim.datasets()).map(({ starts }) => starts)).toEqual([['first'], [], ['f']]);
});

const relay = (id, from, writes) => dag(id, { schedule: { on: from } }, (d) => d.task('t', { writes }, ok));

test.each([
  [[relay('x', 'p', 'q'), relay('y', 'q', 'p')], /cycle.*x\/t → y\/t/],
  [[relay('x', 'p', 'p')], /cycle/],
  [[follower('c')], /schedule: No task writes the dataset "c"/],
  [[follower([])], /names no dataset/],
  [[follower({ any: ['a'] })], /takes no "any"/],
  [[follower('a', { deadline: '1h' })], /no intervals/],
  [[follower('a', {}, { dependsOnPast: true })], /does nothing.*scheduled on datasets/],
])('mistake %# is refused', async (dags, message) => {
  await expect(simulate(dags, { config })).rejects.toThrow(message);
});
