/** A request that meets an active run does what was asked, and no more. */
import { describe, expect, test } from 'vitest';
import { cancel, clear, mark } from '../../src/engine/commands/amend.ts';
import { wholeAmendment } from '../../src/engine/commands/amendment.ts';
import { readAudit } from '../../src/engine/queries/audit-log.ts';
import { viewDag } from '../../src/engine/queries/dag-view.ts';
import { readLog } from '../../src/engine/queries/logs.ts';
import { readDag } from '../../src/engine/reads/known-dag.ts';
import { runsOf } from '../../src/engine/records/runs.ts';
import { takeOver } from '../../src/engine/steps/tick.ts';
import { dag } from '../../src/index.ts';
import { chain, idle, latest, work } from '../backfills/helpers.js';
import { deployedEngine, deployGraphs } from '../support/deployed-engine.js';
import { begin, daily, fail, FIRST, firstRun, ok, runStates, takes, taskStates, timeOf } from './helpers.js';

const hours = (count) => ({ timeout: `${count + 1}h` });

describe('a trigger', () => {
  test('of an active run is refused with another conf, and joins it with the same', async () => {
    const sim = await begin(
      dag('d', (d) => void d.task('b', { after: [d.task('a', takes('5m'))] }, (ctx) => ctx.conf)),
    );
    await sim.trigger('d', { id: 'r', conf: { x: 1, y: 2 } });
    await sim.until('2024-01-02 00:01');
    await expect(sim.trigger('d', { id: 'r', conf: { x: 2 } })).rejects.toThrow('millrace cancel d --id r');
    await sim.trigger('d', { id: 'r', conf: { y: 2, x: 1 } });
    await sim.until('2024-01-02 00:10');
    expect((await firstRun(sim)).tasks).toMatchObject({ a: { tries: 1 }, b: { output: { x: 1, y: 2 } } });
  });

  test.each([fail, ok])('runs a run again while only its shadow is running', async (body) => {
    const sim = await begin(
      daily({}, (d) => {
        d.task('a', body);
        d.task('trial', { shadow: true, ...hours(5) }, takes('5h'));
      }),
    );
    await sim.trigger('d', FIRST);
    await sim.until('2024-01-02 00:01');
    expect((await firstRun(sim)).tasks.a.tries).toBe(2);
  });

  test('of named runs is served in the order asked', async () => {
    const order = [];
    const sim = await begin(
      dag(
        'd',
        { maxActiveRuns: 1 },
        (d) => void d.task('a', (ctx) => order.push(ctx.run) && ctx.sleep('1m')),
      ),
    );
    const ids = ['first', 'urgent', 'b', 'a', 'Z', '0'];
    for (const id of ids) await sim.trigger('d', { id });
    await sim.until('2024-01-02 01:00');
    expect(order).toEqual(ids);
  });

  test('of a queued run does not let its next request jump the line', async () => {
    const order = [];
    const sim = await begin(
      dag(
        'd',
        { maxActiveRuns: 1 },
        (d) => void d.task('a', (ctx) => order.push(ctx.run) && ctx.sleep('1m')),
      ),
    );
    for (const id of ['x', 'p', 'q', 'r', 'x', 'late']) await sim.trigger('d', { id });
    await sim.until('2024-01-02 00:01:30');
    await sim.trigger('d', { id: 'x' });
    await sim.until('2024-01-02 01:00');
    expect(order).toEqual(['x', 'p', 'q', 'r', 'late', 'x']);
  });
});

test('the schedule takes over from a backfill after a clear or a mark, which stands', async () => {
  let broken = true;
  const sim = await idle((d) => {
    d.task('a', () => (broken ? fail() : 1));
    d.task('b', ok);
    d.task('c', ok);
  });
  await sim.backfill('d', { from: FIRST.date, to: FIRST.date });
  await work(sim);
  broken = false;
  await sim.clear('d', { ...FIRST, tasks: 'b' });
  await sim.mark('d', 'failed', { ...FIRST, tasks: 'c' });
  await work(sim);
  await sim.resume('d');
  await work(sim);
  expect(await taskStates(sim)).toEqual({ a: 'success', b: 'success', c: 'failed' });
});

describe('shadows give way to production', () => {
  test.each([
    ['maxActiveTasks 4', 4, { maxActiveTasks: 4 }, {}],
    ['maxActiveTasks 1', 1, { maxActiveTasks: 1 }, {}],
    ['a pool of 1', 1, { defaults: { pools: { db: 1 } } }, { pools: { db: { slots: 1 } } }],
  ])('under %s', async (_, limit, options, config) => {
    let [running, most] = [0, 0];
    const counted = (body) => async (ctx) => {
      most = Math.max(most, ++running);
      return Promise.resolve(body(ctx)).finally(() => running--);
    };
    const sim = await begin(
      daily(options, (d) => {
        const load = d.task('load', counted(timeOf));
        for (let at = 0; at < limit; at++)
          d.task(`trial_${at}`, { after: [load], shadow: true, ...hours(5) }, counted(takes('5h')));
      }),
      { config },
    );
    await sim.until('2024-01-02 01:00');
    await sim.clear('d', { ...FIRST, tasks: 'load' });
    await sim.until('2024-01-02 07:00');
    expect((await firstRun(sim)).tasks.load.output).toBe('01:00');
    expect(new Set(Object.values(await taskStates(sim)))).toEqual(new Set(['success']));
    expect(most).toBe(limit);
  });
});

describe('a task that is renamed', () => {
  const paused = (ids, bodies) => daily({ startPaused: true }, chain([], ids, bodies));

  test.each([
    [['a', 'c'], 'The task b was renamed or removed'],
    [['a', 'new', 'b'], 'b now comes after new'],
  ])('to %j fails the rest of a backfill that is resumed', async (ids, reason) => {
    const sim = await idle(chain([], ['a', 'b'], { b: takes('10m') }));
    await sim.backfill('d', { from: '2023-12-01', to: '2023-12-04', maxRuns: 2 });
    await sim.until('2024-01-02 00:05');
    await sim.deploy([paused(ids)]);
    await sim.steer((await latest(sim)).id, 'resume');
    await work(sim);
    expect(await latest(sim)).toMatchObject({
      state: 'failed',
      runs: { succeeded: 2, failed: 2 },
      reason: expect.stringContaining(reason),
    });
  });

  const version = (name) =>
    daily({}, (d) => {
      const first = d.task('first', takes('5m'));
      d.task('slow', hours(3), async (ctx) => ctx.sleep('3h'));
      d.task(name, { after: [first] }, name === 'old' ? fail : ok);
    });

  test.each(['00:06', '01:00', '04:00'])(
    'is repaired by a clear of the failed tasks at %s, which disturbs no other',
    async (time) => {
      const sim = await begin(version('old'));
      await sim.deploy([version('new')]);
      await sim.until(`2024-01-02 ${time}`);
      expect((await sim.clear('d', { ...FIRST, failed: true })).tasks).toEqual(['new']);
      await sim.until('2024-01-02 05:00');
      expect(await firstRun(sim)).toMatchObject({
        state: 'success',
        tasks: { first: { tries: 1 }, slow: { tries: 1 }, new: { state: 'success' } },
      });
    },
  );

  test('keeps its log', async () => {
    const { engine, runUntil } = await deployedEngine(
      [daily({}, (d) => void d.task('old', fail))],
      Date.UTC(2024, 0, 2),
    );
    await runUntil(engine.clock.now());
    await deployGraphs(engine, [daily({}, (d) => void d.task('new', ok))]);
    const known = await readDag(engine, 'd');
    await mark(engine, known, 'success', FIRST);
    expect(await readLog(engine, known, { task: 'old' })).toMatchObject({
      outcome: 'failed',
      text: expect.stringContaining('Broken.'),
    });
  });
});

describe('a request for a range', () => {
  const range = { from: '2022-01-01', to: '2022-12-31' };

  async function cutShort() {
    const virtual = await deployedEngine([daily({ startPaused: true })], Date.UTC(2024, 0, 2));
    const { engine } = virtual;
    const known = () => readDag(engine, 'd');
    await wholeAmendment(async (cursor) => mark(engine, await known(), 'failed', { ...range, cursor }));
    await clear(engine, await known(), range);
    async function finish() {
      await takeOver(engine);
      await virtual.runUntil(engine.clock.now());
      const counts = {};
      for await (const {
        status: { state },
      } of runsOf(engine.table, 'd'))
        counts[state] = (counts[state] ?? 0) + 1;
      return counts;
    }
    return { engine, known, finish };
  }

  test('that is cut short says so, is audited once, and is finished by the next engine', async () => {
    const { engine, known, finish } = await cutShort();
    expect((await viewDag(engine, await known(), 1)).requests).toMatchObject([
      { action: 'clear', done: 200, total: 365 },
    ]);
    expect(await finish()).toEqual({ success: 365 });
    expect(await viewDag(engine, await known(), 1)).toMatchObject({ requests: [], failed: { count: 0 } });
    const entries = (await readAudit(engine, { limit: 10 })).items.filter(
      ({ action }) => action !== 'deploy',
    );
    const details = { from: '20220101T0000Z', to: '20221231T0000Z', intervals: 365 };
    expect(entries).toMatchObject([
      { action: 'clear', details },
      { action: 'mark failed', details },
    ]);
  });

  test('comes before a later request, also where it has yet to arrive', async () => {
    const { engine, known, finish } = await cutShort();
    await cancel(engine, await known(), { date: '2022-12-31' });
    expect(await finish()).toEqual({ success: 364, cancelled: 1 });
  });
});

test('an old failure stays in sight, and why follows the waits to it', async () => {
  let broken = true;
  const month = { start: '2024-02-01', catchup: 'all' };
  const waiting = (id, schedule, on) =>
    dag(id, { schedule, ...month }, (d) => void d.task('sum', { after: [d.wait('wait', { dag: on })] }, ok));
  const source = dag('source', { schedule: '0 */12 * * *', ...month }, (d) => {
    d.task('load', (ctx) => (broken && ['20240203T1200Z', '20240210T0000Z'].includes(ctx.key) ? fail() : 1));
  });
  const sim = await begin(source, { now: '2024-03-02' });
  await sim.deploy([source, waiting('days', '@daily', 'source'), waiting('d', '@monthly', 'days')]);
  await sim.until(sim.now());

  expect((await sim.failed('source')).map(({ run }) => run)).toEqual(['20240203T1200Z', '20240210T0000Z']);
  expect((await sim.status('source')).failed).toMatchObject({ count: 2, oldest: { date: '2024-02-03' } });
  expect((await sim.why('source')).reason).toContain('2 runs failed and were not repaired');
  const { causes } = await sim.why('d');
  expect(causes[0].reason).toContain(
    'It lacks 2 of 29 intervals, from 2024-02-03 00:00Z to 2024-02-11 00:00Z.',
  );
  expect(causes.slice(1)).toMatchObject([
    { dag: 'days', date: '2024-02-03', task: 'wait' },
    { dag: 'source', run: '20240203T1200Z', task: 'load', state: 'failed' },
  ]);

  broken = false;
  await sim.clear('source', { from: '2024-02-01', to: '2024-02-29', failed: true });
  await sim.until(sim.now());
  expect(await sim.failed('source')).toEqual([]);
  expect(await runStates(sim)).toEqual(['success']);
});
