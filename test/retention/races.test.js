import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { DAY } from '../../src/core/time/duration.ts';
import { poolRecords } from '../../src/engine/records/pools.ts';
import { stepPool } from '../../src/engine/steps/step-pool.ts';
import { readLog } from '../../src/engine/queries/logs.ts';
import { viewRun } from '../../src/engine/queries/run-view.ts';
import { runRecords } from '../../src/engine/records/runs.ts';
import { clear } from '../../src/engine/commands/amend.ts';
import { trigger } from '../../src/engine/commands/trigger.ts';
import { readRun } from '../../src/engine/reads/select-runs.ts';
import { tick } from '../../src/engine/steps/tick.ts';
import { deploy } from '../../src/engine/commands/deploy.ts';
import { isStored, saveRelease } from '../../src/engine/effects/keep-release.ts';
import { idOfRelease } from '../../src/engine/records/releases.ts';
import { expireReleases } from '../../src/engine/steps/retention/expire-releases.ts';
import { hashOf } from '../../src/engine/store/format.ts';
import { releaseOfCode } from '../../src/testing/test-code.ts';
import { dag } from '../../src/index.ts';
import { daily, fail, FIRST, ok } from '../engine/helpers.js';
import { before, FIRST_DAY, isRun, retaining, RETRY, wordy } from './helpers.js';

const oneTask = (work = wordy) => daily({}, (d) => void d.task('a', { ...RETRY, timeout: '10d' }, work));
const first = { dag: 'd', run: '20240101T0000Z' };
const firstRun = async ({ engine, dag }) => viewRun(engine, await readRun(engine, await dag(), FIRST));
const output = 'output '.repeat(100);

test('a clear that comes between the verdict and the deletion saves the run whole', async () => {
  const world = await retaining([oneTask()]);
  const { engine } = world;
  before(engine.table, 'delete', isRun, async () => clear(engine, await world.dag(), FIRST));
  await world.days(4);
  expect((await firstRun(world)).tasks.a).toMatchObject({ state: 'success', tries: 3, output });
  expect((await readLog(engine, await world.dag(), { ...FIRST, task: 'a', try: 1 })).text).toContain(
    'log log',
  );
});

test('a backfill that is confirmed between the two keeps the results that its preview counted on', async () => {
  const slow = (ctx) => (ctx.date === '2023-12-31' ? ctx.sleep('9d') : wordy(ctx));
  const world = await retaining([oneTask(slow)]);
  before(world.engine.table, 'delete', isRun, () => world.backfill({ from: '2023-12-31', to: '2024-01-01' }));
  await world.days(4);
  expect((await firstRun(world)).tasks.a).toMatchObject({ tries: 2, output });
});

test('a run that is made again while the old one is being erased loses nothing', async () => {
  const world = await retaining([oneTask()]);
  const { engine } = world;
  const isTasks = ({ partition }) => partition.startsWith('task#');
  before(engine.table, 'range', isTasks, async () => {
    await trigger(engine, await world.dag(), FIRST);
    while ((await firstRun(world)).endedAt === null) await setImmediate();
  });
  await world.days(4);
  expect((await firstRun(world)).tasks.a).toMatchObject({ state: 'success', tries: 2, output });
  expect(await world.stored(/^task#d#20240101/)).toHaveLength(1);
});

test('neither an old dispatch nor an old version counts for an interval that is backfilled again', async () => {
  const calls = [];
  const world = await retaining([oneTask((ctx) => void calls.push(ctx.date))]);
  const { table, work } = world.engine;
  const [send, sent] = [work.send, []];
  work.send = (messages) => (sent.push(...messages), send(messages));
  await world.days(1);
  const [dispatch] = sent;
  const old = await runRecords.read(table, first);

  await world.days(4);
  await send([dispatch]);
  await world.days(0);
  expect(await world.stored(/20240101/)).toEqual([]);
  await world.backfill(FIRST_DAY);
  await send([dispatch]);
  await world.days(0);
  expect(calls.filter((date) => date === '2024-01-01')).toHaveLength(2);
  expect(sent.at(-1).body.body.fence).toBeGreaterThan(old.version);
  expect(await table.delete(runRecords.keyOf(first), old.version)).toBe(false);
  expect((await firstRun(world)).state).toBe('success');
});

test('a dispatch that has queued for days still runs if its run wants it', async () => {
  const world = await retaining([daily()]);
  const { work } = world.engine;
  const { send } = work;
  work.send = (messages) => send(messages.map((message) => ({ ...message, delay: 2 * DAY })));
  await world.days(2);
  expect((await firstRun(world)).state).toBe('success');
});

test('whichever write of a pass fails, before or after it lands, a later pass leaves the same', async () => {
  async function leftAfter(failing) {
    const world = await retaining([
      dag('d', { on: { 'run.failed': ok } }, (d) => (d.task('a', RETRY, wordy), void d.task('b', fail))),
    ]);
    const { table, blobs } = world.engine;
    await trigger(world.engine, await world.dag(), { id: 'one' });
    await world.days(2.9);
    let moments = 0;
    const moment = () => (moments++ === failing ? fail() : undefined);
    for (const [port, method] of [
      [table, 'put'],
      [table, 'delete'],
      [blobs, 'deleteIn'],
    ]) {
      const original = port[method];
      port[method] = async (...args) => {
        moment();
        const reply = await original(...args);
        moment();
        return reply;
      };
    }
    const crashed = await world.days(0.2).then(
      () => false,
      () => true,
    );
    failing = -1;
    await world.days(1);
    return {
      crashed,
      left: await world.stored(/^(?!audit|dags|sweep|wait|releases)/),
      deleting: (await world.dag()).state.deleting,
    };
  }
  let failing = 0;
  for (let crashed = true; crashed; failing++) {
    const { crashed: again, ...rest } = await leftAfter(failing);
    expect(rest, `moment ${failing}`).toEqual({ left: [], deleting: undefined });
    crashed = again;
  }
  expect(failing).toBeGreaterThan(25);
});

test('a pool takes back what an expired run had leaked', async () => {
  const { engine } = await retaining([daily()], { pools: { one: { slots: 1 } } });
  const ask = { ...first, task: 0, amount: 1 };
  const pool = { shares: [{ ...ask, version: 2, token: 'old', at: 0 }], line: [ask] };
  await poolRecords.add(engine.table, 'one', pool);
  await stepPool(engine, 'one');
  expect((await poolRecords.read(engine.table, 'one')).value).toMatchObject({ shares: [], line: [] });
});

test('a pool keeps a share whose slice is just being written', async () => {
  const { engine } = await retaining([daily()], { pools: { one: { slots: 1 } } });
  const share = { ...first, task: 0, amount: 1, version: 1, token: 'new', at: engine.clock.now() };
  await poolRecords.add(engine.table, 'one', { shares: [{ ...share, run: `${first.run}:2-0:0` }], line: [] });
  await stepPool(engine, 'one');
  expect((await poolRecords.read(engine.table, 'one')).value.shares).toHaveLength(1);
});

test('a step makes a bounded number of deletions, and a tick between passes reads one record', async () => {
  const wide = dag('d', (d) => Array.from({ length: 2_500 }, (_, at) => d.task(`t${at}`, ok)).at(0));
  const world = await retaining([wide]);
  const { engine } = world;
  engine.recordsRoutine = false;
  await trigger(engine, await world.dag(), {});
  await world.days(2.9);
  const calls = [];
  for (const [name, method] of Object.entries(engine.table))
    engine.table[name] = (...args) => (calls.push([name, engine.clock.now()]), method(...args));
  await world.days(0.2);
  const deletions = calls.filter(([name]) => name === 'delete').map(([, at]) => at);
  expect(await world.stored(/^(run|task)#/)).toEqual([]);
  for (const step of new Set(deletions))
    expect(deletions.filter((at) => at === step).length).toBeLessThanOrEqual(1_100);

  calls.length = 0;
  await tick(engine);
  expect(calls.map(([name]) => name)).toEqual(['get', 'due']);
});

test('a retention that is taken out of the config stops the passes', async () => {
  const world = await retaining([daily()]);
  await world.days(1);
  delete world.engine.settings.retention;
  await world.days(9);
  expect(await world.dates()).toHaveLength(11);
});

describe('a release that is stored while retention deletes an old one', () => {
  /** The old release has been replaced, and is about to expire. */
  async function replaced() {
    const world = await retaining([dag('d', (d) => void d.task('a', ok))]);
    const { graph } = await world.dag();
    function releaseOf(...texts) {
      const layers = texts.map((text) => ({ hash: hashOf(text), text }));
      const release = { ...releaseOfCode({ graphs: [graph] }).release, layers };
      return { id: idOfRelease(release), release, read: ({ text }) => text };
    }
    await deploy(world.engine, [graph], releaseOf('old'));
    await deploy(world.engine, [graph], releaseOf('current'));
    return { world, engine: world.engine, releaseOf };
  }
  const isLayer = (folder) => folder.includes('layers');

  test.each([
    ['is that one', ['old']],
    ['shares its layer', ['old', 'new']],
  ])('is whole if it %s, though a second sweep comes by', async (_, texts) => {
    const { world, engine, releaseOf } = await replaced();
    let saved;
    before(engine.blobs, 'deleteIn', isLayer, async () => {
      const now = engine.clock.now();
      await expireReleases({ engine, now, cutoff: now - 3 * DAY, budget: 1000 }, '');
      saved = saveRelease(engine, releaseOf(...texts));
      await setImmediate();
    });
    await world.days(5);
    await saved;
    expect(await isStored(engine, releaseOf(...texts))).toBe(true);
  });

  test('takes the place of one that a sweep left half deleted', async () => {
    const { engine, releaseOf } = await replaced();
    const now = engine.clock.now();
    const isManifest = (folder) => folder.includes('manifests');
    before(engine.blobs, 'deleteIn', isManifest, () => Promise.reject(new Error('Killed')));
    const lapsing = { ...engine, timing: { ...engine.timing, lease: 1000 } };
    await expect(expireReleases({ engine: lapsing, now, cutoff: now, budget: 1000 }, '')).rejects.toThrow(
      'Killed',
    );
    await saveRelease({ ...engine, clock: { ...engine.clock, now: () => now + 1000 } }, releaseOf('old'));
    expect(await isStored(engine, releaseOf('old'))).toBe(true);
  });
});
