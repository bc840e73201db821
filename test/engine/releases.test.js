import { describe, expect, test } from 'vitest';
import { clear, mark } from '../../src/engine/commands/amend.ts';
import { retireOthers } from '../../src/engine/commands/deploy.ts';
import { makeCurrent } from '../../src/engine/commands/releases.ts';
import { trigger } from '../../src/engine/commands/trigger.ts';
import { update } from '../../src/engine/context/write.ts';
import { readDag } from '../../src/engine/reads/known-dag.ts';
import { projectRecords, PROJECTS } from '../../src/engine/records/releases.ts';
import { runRecords } from '../../src/engine/records/runs.ts';
import { dag } from '../../src/index.ts';
import { before, isRun } from '../retention/helpers.js';
import { deployedEngine, deployGraphs } from '../support/deployed-engine.js';
import { begin, daily, FIRST, firstRun } from './helpers.js';

const outputs = async (sim) =>
  Object.fromEntries(Object.entries((await firstRun(sim)).tasks).map(([id, { output }]) => [id, output]));
const ids = async (sim) => (await sim.releases()).map(({ release }) => release);

describe('a request runs one release', () => {
  const version = (name) =>
    daily({}, (d) => {
      const early = d.task('early', () => name);
      const flaky = d.task('flaky', { retries: 1, retryDelay: '10m' }, (ctx) => {
        if (ctx.try === 1) throw new Error('Not yet.');
        return name;
      });
      d.task('late', { after: [early, flaky] }, () => name);
    });

  test('through a deploy, retries included, and the next run takes the new one', async () => {
    const sim = await begin(version('old'));
    await sim.deploy([version('new')]);
    await sim.until('2024-01-03 01:00');
    const [old, current] = await ids(sim);
    const seen = ({ tasks }) => [
      ...new Set(Object.values(tasks).map((task) => `${task.output} ${task.release}`)),
    ];
    expect((await sim.runs('d')).map(seen)).toEqual([[`old ${old}`], [`new ${current}`]]);
  });

  test('a clear of one task in a run at work leaves the others their release', async () => {
    const sim = await begin(version('old'));
    await sim.deploy([version('new')]);
    await sim.clear('d', { ...FIRST, tasks: 'early' });
    await sim.trigger('d', FIRST);
    await sim.until('2024-01-02 01:00');
    expect(await outputs(sim)).toEqual({ early: 'new', flaky: 'old', late: 'old' });
  });

  test('a clear takes the newest, or with sameCode what each task ran, and its preview says which', async () => {
    const sim = await begin(version('one'));
    await sim.until('2024-01-02 01:00');
    await sim.deploy([version('two')]);
    const [one, two] = await ids(sim);
    expect((await sim.clear('d', { ...FIRST, dryRun: true })).releases).toEqual([two]);
    await sim.clear('d', { ...FIRST, tasks: 'late' });
    await sim.until('2024-01-02 02:00');
    await sim.deploy([version('three')]);
    expect((await sim.clear('d', { ...FIRST, sameCode: true })).releases).toEqual([one, two]);
    await sim.until('2024-01-02 03:00');
    expect(await outputs(sim)).toEqual({ early: 'one', flaky: 'one', late: 'two' });
    expect((await firstRun(sim)).tasks.early.tries).toBe(2);
  });

  test('a task keeps its release through a rename', async () => {
    const sim = await begin(daily({}, (d) => void [d.task('a', () => 'old'), d.task('other', () => 1)]));
    await sim.deploy([
      daily({}, (d) => void [d.task('b', { renamedFrom: 'a' }, () => 'new'), d.task('other', () => 2)]),
    ]);
    await sim.clear('d', { ...FIRST, tasks: 'other' });
    await sim.until('2024-01-02 01:00');
    await sim.clear('d', { ...FIRST, tasks: 'b', sameCode: true });
    await sim.until('2024-01-02 02:00');
    expect((await firstRun(sim)).tasks).toMatchObject({
      b: { tries: 2, output: 'old' },
      other: { output: 2 },
    });
  });

  test('a job is cancelled by the code that started it', async () => {
    const cancels = [];
    const withJob = (name) =>
      daily({}, (d) => {
        d.job('remote', {
          start: () => ({ id: 1 }),
          check: (ctx) => ctx.later(),
          cancel: () => void cancels.push(name),
        });
      });
    const sim = await begin(withJob('old'));
    await sim.deploy([withJob('new')]);
    await sim.clear('d', FIRST);
    await sim.until('2024-01-02 00:10');
    await sim.cancel('d', FIRST);
    await sim.until('2024-01-02 00:20');
    expect(cancels).toEqual(['old', 'new']);
  });

  test('items keep it, in slices that begin later too, while one that is cleared takes the newest', async () => {
    const mapped = (name) =>
      daily({ maxActiveTasks: 400 }, (d) => {
        d.task('items', { each: Array(1100).fill(0) }, async (ctx) => (await ctx.sleep('8m'), name));
      });
    const sim = await begin(mapped('old'));
    await sim.deploy([mapped('new')]);
    await sim.clear('d', { ...FIRST, tasks: 'items', item: 3 });
    await sim.until('2024-01-02 02:00');
    expect((await outputs(sim)).items.flatMap((name, at) => (name === 'old' ? [] : [[at, name]]))).toEqual([
      [3, 'new'],
    ]);
  });
});

describe('a backfill', () => {
  const version = (name, extra = []) =>
    daily({ startPaused: true }, (d) => {
      d.task('load', async (ctx) => {
        await ctx.sleep('8m');
        if (name === 'broken') throw new Error('Broken.');
        return name;
      });
      for (const id of extra) d.task(id, () => name);
    });
  const range = { from: '2023-12-01', to: '2023-12-03', maxRuns: 1 };
  const loaded = async (sim) => (await sim.runs('d')).map(({ tasks }) => tasks.load?.output);

  test('keeps its release and its graph until it is resumed', async () => {
    const sim = await begin(version('old'));
    const { id } = await sim.backfill('d', range);
    await sim.deploy([daily({ startPaused: true }, (d) => void d.task('other', () => 1))]);
    await sim.until('2024-01-02 00:15');
    await sim.steer(id, 'pause');
    await sim.deploy([version('new')]);
    expect((await sim.steer(id, 'resume')).release).toBe((await ids(sim))[2]);
    await sim.until('2024-01-02 01:00');
    expect(await loaded(sim)).toEqual(['old', 'old', 'new']);
  });

  test('takes the repair when it is retried, unless it is told to keep its code', async () => {
    const sim = await begin(version('broken'));
    const { id } = await sim.backfill('d', range);
    await sim.until('2024-01-02 01:00');
    await sim.deploy([version('new')]);
    await sim.steer(id, 'retry', { sameCode: true });
    await sim.until('2024-01-02 02:00');
    expect((await sim.backfills())[0].state).toBe('failed');
    await sim.steer(id, 'retry');
    await sim.until('2024-01-02 03:00');
    expect(await loaded(sim)).toEqual(['new', 'new', 'new']);
  });

  test('takes from no run the result of a task that is newer than itself', async () => {
    const sim = await begin(version('old'));
    await sim.backfill('d', { ...range, rerun: true });
    await sim.deploy([version('new', ['added'])]);
    await sim.trigger('d', { date: range.to });
    await sim.until('2024-01-02 01:00');
    expect((await sim.runs('d'))[2].tasks).toMatchObject({
      load: { output: 'old' },
      added: { output: 'new' },
    });
  });
});

test('each rollback goes one release further back, or to the one that it names', async () => {
  const version = (name) => dag('d', (d) => void d.task('only', () => name));
  const sim = await begin(version('one'));
  async function ran() {
    await sim.trigger('d', { id: 'r' });
    await sim.until(new Date(sim.now().getTime() + 1000));
    return (await outputs(sim)).only;
  }
  for (const name of ['two', 'three'])
    await ran().then(() => sim.deploy([version(name), dag(name, (d) => void d.task('a', () => 1))]));
  await sim.rollback();
  expect(await ran()).toBe('two');
  await expect(sim.trigger('three')).rejects.toThrow('no longer deployed');
  await sim.rollback();
  expect(await ran()).toBe('one');
  await expect(sim.rollback()).rejects.toThrow('no earlier release');
  await expect(sim.rollback('zz')).rejects.toThrow('There is no release "zz"');
  await sim.rollback(` ${(await ids(sim))[2].slice(0, 8).toUpperCase()}`);
  expect(await ran()).toBe('three');
  expect((await sim.releases()).map(({ current }) => current)).toEqual([false, false, true]);
});

test('a deploy of the current release brings its DAGs back, also if it loses a race', async () => {
  const { engine } = await deployedEngine([daily()], Date.parse('2024-01-02'));
  const { release } = (await readDag(engine, 'd')).state;
  await makeCurrent(engine, release, { action: 'deploy' });
  await retireOthers(engine, [], 'Its stack was deleted.');
  const isSwitch = ({ partition }) => partition === 'projects';
  before(engine.table, 'put', isSwitch, () => update(engine, projectRecords, PROJECTS, (same) => same));
  await makeCurrent(engine, release, { action: 'deploy' });
  expect((await readDag(engine, 'd')).state.absent).toBeUndefined();
});

test("a slow request carries out another's on the graph that was pushed meanwhile", async () => {
  const version = (...ids) => daily({}, (d) => ids.forEach((id) => d.wait(id, { signal: id })));
  const { engine, runUntil } = await deployedEngine([version('kept', 'gone')], Date.parse('2024-01-02'));
  await runUntil(engine.clock.now());
  const old = await readDag(engine, 'd');
  await deployGraphs(engine, [version('kept')]);
  const dies = () => Promise.reject(new Error('It died.'));
  before(engine.table, 'put', isRun, dies);
  await expect(clear(engine, await readDag(engine, 'd'), FIRST)).rejects.toThrow('It died.');
  await trigger(engine, old, FIRST);
  const { value: run } = await runRecords.read(engine.table, { dag: 'd', run: '20240101T0000Z' });
  expect(run.spec).toBe((await readDag(engine, 'd')).graph.hash);
});

test('a task that the code of a slow request lacks is pinned to the current release', async () => {
  const { engine, runUntil } = await deployedEngine([daily()], Date.parse('2024-01-02'));
  await runUntil(engine.clock.now());
  const old = await readDag(engine, 'd');
  await deployGraphs(engine, [daily({}, (d) => void d.wait('added', { signal: 'go' }))]);
  const current = await readDag(engine, 'd');
  await mark(engine, current, 'success', FIRST);
  await clear(engine, old, FIRST);
  const { value: run } = await runRecords.read(engine.table, { dag: 'd', run: '20240101T0000Z' });
  expect([run.phases, run.releases]).toEqual(['r', [current.state.release]]);
});
