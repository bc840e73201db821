import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import {
  daily,
  fail,
  firstRun,
  ok,
  runStates,
  statesIn,
  takes,
  taskStates,
  timeOf,
} from '../engine/helpers.js';
import { chain, DECEMBER, idle, latest, ONE_DAY, work, YEAR } from './helpers.js';

const preview = (sim, options) => sim.backfill('d', { ...DECEMBER, ...options, dryRun: true });

test('the preview takes the intervals that start between two times', async () => {
  const nightly = dag('d', { schedule: '21 2 * * *' }, chain([], ['task1', 'task2']));
  const sim = await simulate([nightly], { now: '2021-07-01' });
  const preview = await sim.backfill('d', { from: '2021-06-01T16:03', to: '2021-06-02T16:03', dryRun: true });
  const start = '2021-06-02T02:21:00.000Z';
  expect(preview).toMatchObject({
    state: 'preview',
    intervals: 1,
    first: start,
    last: start,
    tasks: ['task1', 'task2'],
    taskInstances: 2,
  });
  expect(preview.instances.items.map(({ run, task }) => `${run} ${task}`)).toEqual([
    '20210602T0221Z task1',
    '20210602T0221Z task2',
  ]);
  expect(await sim.backfills()).toEqual([]);
});

test('a selection takes what it needs upstream, and a second backfill leaves that alone', async () => {
  const calls = [];
  const sim = await idle(chain(calls, ['a', 'b', 'c']));
  await sim.backfill('d', { ...DECEMBER, to: '2023-12-01', tasks: 'b' });
  await work(sim);
  expect(await runStates(sim)).toEqual(['partial']);
  await sim.backfill('d', { ...DECEMBER, to: '2023-12-02' });
  await work(sim);
  expect(calls.sort()).toEqual(['a 12-01', 'a 12-02', 'b 12-01', 'b 12-02', 'c 12-01', 'c 12-02']);
  expect((await sim.backfill('d', { ...DECEMBER, to: '2023-12-02' })).notes.join()).toContain('--rerun');
  expect((await sim.events()).filter(({ type }) => type === 'backfill.ended')).toHaveLength(2);
});

test('ignoring dependencies runs only the selection, in its own order', async () => {
  const times = [];
  const noteTime = async (ctx) => void (times.push(`${ctx.task} ${timeOf(ctx)}`), await ctx.sleep('5m'));
  const sim = await idle(chain([], ['a', 'b', 'c', 'e'], { b: noteTime, e: noteTime }));
  await sim.backfill('d', { ...DECEMBER, to: '2023-12-01', tasks: 'b|e', ignoreDependencies: true });
  await work(sim);
  expect(times).toEqual(['b 00:00', 'e 00:05']);
  expect(statesIn(await firstRun(sim))).toEqual({ a: 'none', b: 'success', c: 'none', e: 'success' });
});

test('the preview lists the parameters, and what it takes upstream, leaves alone and leaves stale', async () => {
  const sim = await idle(chain([], ['a', 'b', 'c']));
  await sim.backfill('d', ONE_DAY);
  await work(sim);
  const shown = await preview(sim, { tasks: 'b', conf: { v: 2 } });
  expect(shown).toMatchObject({
    parameters: { ...DECEMBER, tasks: ['b'], conf: { v: 2 }, maxRuns: 16, ignoreDependencies: false },
    intervals: 3,
    tasks: ['a', 'b'],
    taskInstances: 4,
    leftAlone: 1,
    upstream: { tasks: ['a'], taskInstances: 2 },
    stale: { tasks: [] },
  });
  expect(shown.notes.join()).toMatch(/Left alone.*also takes upstream tasks that have not succeeded: a/);
  expect(await preview(sim, { tasks: 'b', rerun: true })).toMatchObject({
    taskInstances: 5,
    stale: { tasks: ['c'], taskInstances: 1 },
    notes: expect.arrayContaining([expect.stringContaining('stale: c')]),
  });
  expect(await preview(sim, { tasks: 'b', rerun: true, downstream: true })).toMatchObject({
    tasks: ['a', 'b', 'c'],
    taskInstances: 8,
    stale: { tasks: [] },
  });
});

test('the preview says how much can really run at once, and its estimate comes true', async () => {
  const config = { pools: { warehouse: { slots: 5 } } };
  const sim = await idle(chain([], ['a'], { a: takes('10m') }, { pools: { warehouse: 1 } }), { config });
  const range = { from: '2023-12-02', to: '2023-12-21', maxRuns: 100 };
  expect((await preview(sim, range)).estimateSeconds).toBeNull();
  await sim.backfill('d', ONE_DAY);
  await work(sim);
  expect(await preview(sim, range)).toMatchObject({
    atOnce: { runs: 20, limits: [{ what: 'the pool "warehouse"', tasks: 4 }] },
    estimateSeconds: 3000,
  });
  await sim.backfill('d', range);
  await work(sim);
  const { createdAt, endedAt } = await latest(sim);
  expect(Date.parse(endedAt) - Date.parse(createdAt)).toBe(3_000_000);
});

test.each([
  ['an exact id comes before an expression', 'load.eu', ['load.eu']],
  ['an expression must match the whole id', 'load...', ['load.eu', 'load_eu']],
  ['a prefix selects only the task of that name', 'load', ['load']],
])('%s', async (_, tasks, expected) => {
  const sim = await idle((d) => ['load', 'load.eu', 'load_eu', 'reload_eu'].forEach((id) => d.task(id, ok)));
  expect((await preview(sim, { tasks })).tasks).toEqual(expected);
});

test.each([
  [{ tasks: 'lod' }, /No task matches "lod".*load/],
  [{ tasks: 'load(' }, /neither a task id nor a regular expression/],
  [{ from: '2023-12-04' }, /reversed/],
  [{ from: '2023-12-01T01:00', to: '2023-12-01T02:00' }, /No interval is dated.*nearest/],
  [{ from: '2024-01-02', to: '2024-01-05' }, /has not ended/],
  [{ conf: [1] }, /JSON object/],
  [{ maxRuns: 0 }, /Runs at once must be/],
  [{ workers: 499 }, /workers.lendable/],
])('%j is refused with its cause, and creates nothing', async (options, message) => {
  const sim = await idle(chain([], ['load']));
  await expect(sim.backfill('d', { ...DECEMBER, ...options })).rejects.toThrow(message);
  await work(sim);
  expect([await sim.backfills(), await sim.runs('d')]).toEqual([[], []]);
});

test('intervals that have not ended are left out, though they end while it runs', async () => {
  const sim = await idle(chain([], ['a'], { a: takes('9m') }), { now: '2024-01-02T23:59' });
  const range = { from: '2023-12-31', to: '2024-01-04', maxRuns: 1 };
  expect(await preview(sim, range)).toMatchObject({
    intervals: 2,
    notes: ['Left out, as not ended yet: 3 intervals.'],
  });
  await sim.backfill('d', range);
  await work(sim);
  expect(await runStates(sim)).toEqual(['success', 'success']);
});

test('a rerun of some tasks keeps the history of the others, and needs no sensor whose data is gone', async () => {
  let isThere = true;
  const sim = await idle((d) => {
    const file = d.sensor('file', { every: '1m', timeout: '5m' }, () => isThere);
    const load = d.task('load', { after: [file] }, (ctx) => ctx.conf.v);
    d.task('report', { after: [load] }, (ctx) => ctx.conf.v);
  });
  await sim.backfill('d', { ...ONE_DAY, conf: { v: 1 } });
  await work(sim);
  isThere = false;
  await sim.clear('d', { date: ONE_DAY.from, tasks: 'file' });
  await work(sim);
  await sim.backfill('d', {
    ...ONE_DAY,
    tasks: 'load',
    ignoreDependencies: true,
    rerun: true,
    conf: { v: 2 },
  });
  await work(sim);
  expect((await firstRun(sim)).tasks).toMatchObject({
    file: { state: 'failed' },
    load: { state: 'success', tries: 2, output: 2 },
    report: { state: 'success', tries: 1, output: 1 },
  });
  expect((await latest(sim)).state).toBe('success');
});

test('what was skipped only because a sensor gave up runs with that sensor', async () => {
  let isThere = false;
  const sim = await idle((d) => {
    d.sensor('file', { every: '1m', timeout: '5m', softFail: true }, () => isThere);
    d.task('load', { after: 'file' }, ok);
  });
  await sim.backfill('d', ONE_DAY);
  await work(sim);
  expect(await taskStates(sim)).toEqual({ file: 'skipped', load: 'skipped' });
  isThere = true;
  expect(await sim.backfill('d', ONE_DAY)).toMatchObject({ taskInstances: 2 });
  await work(sim);
  expect(await taskStates(sim)).toEqual({ file: 'success', load: 'success' });
});

test('a date among skipDates is recorded as skipped, and runs nothing', async () => {
  const sim = await simulate([daily({ startPaused: true, skipDates: ['2023-12-02'] })], {
    now: '2024-01-02',
  });
  expect(await sim.backfill('d', DECEMBER)).toMatchObject({ intervals: 3, taskInstances: 2 });
  await work(sim);
  expect(await runStates(sim)).toEqual(['success', 'skipped', 'success']);
});

test('a task that is deployed after the preview neither runs nor holds up the others', async () => {
  const tasks = (first) => (d) => {
    first.forEach((id) => d.task(id, fail));
    d.task('candidate', { after: first, shadow: true }, ok);
    d.task('b', { after: 'candidate' }, ok);
  };
  const sim = await idle(tasks([]));
  await sim.backfill('d', ONE_DAY);
  await work(sim);
  await sim.backfill('d', { ...ONE_DAY, tasks: 'b', rerun: true });
  await sim.deploy([daily({ startPaused: true }, tasks(['added']))]);
  await sim.steer((await sim.backfills())[1].id, 'resume');
  await work(sim);
  expect((await firstRun(sim)).tasks).toMatchObject({
    added: { state: 'none' },
    b: { state: 'success', tries: 2 },
  });
});

test('a DAG with no schedule has nothing to backfill', async () => {
  const sim = await simulate([dag('d', chain([], ['a']))]);
  await expect(sim.backfill('d', YEAR)).rejects.toThrow('has no schedule');
});
