import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { begin, daily, fail, FIRST, firstRun, ok, runStates, statesIn, takes, timeOf } from './helpers.js';

const DECEMBER = { from: '2023-12-01', to: '2023-12-03' };

/** A chain of tasks that note each call in `calls`, and then do their own work, if any. */
function chain(calls, ids, work = {}, options = {}) {
  return (d) =>
    ids.forEach((id, at) =>
      d.task(id, { after: ids.slice(Math.max(at - 1, 0), at), ...options }, (ctx) => {
        calls.push(`${id} ${ctx.date.slice(5)}`);
        return work[id]?.(ctx);
      }),
    );
}

/** The DAG is paused, so only backfills run. */
const idle = (build, options) =>
  simulate([daily({ startPaused: true }, build)], { now: '2024-01-02', ...options });
const work = (sim) => sim.until(new Date(sim.now().getTime() + 6 * 3_600_000));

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

test("a backfill waits for the schedule's run, and takes nothing from it", async () => {
  const calls = [];
  const sim = await begin(daily({}, chain(calls, ['task1', 'task2'], { task1: takes('5m') })));
  await sim.backfill('d', { from: FIRST.date, to: FIRST.date, tasks: 'task1', rerun: true });
  await work(sim);
  expect(calls).toEqual(['task1 01-01', 'task2 01-01', 'task1 01-01']);
  expect(await sim.backfills()).toMatchObject([{ state: 'success' }]);
});

test('the schedule runs the rest of a run that a backfill began, without its conf', async () => {
  const calls = [];
  const sim = await idle(chain(calls, ['a', 'b'], { a: (ctx) => ctx.conf, b: (ctx) => ctx.conf }));
  await sim.backfill('d', { from: FIRST.date, to: FIRST.date, tasks: 'a', conf: { v: 2 } });
  await work(sim);
  await sim.resume('d');
  await work(sim);
  expect(calls).toEqual(['a 01-01', 'b 01-01']);
  expect(await firstRun(sim)).toMatchObject({ state: 'success', tasks: { a: { output: { v: 2 } } } });
  expect((await firstRun(sim)).tasks.b.output).toEqual({});
});

test('dependsOnPast goes oldest first, and a retry takes up only what failed', async () => {
  const calls = [];
  const flaky = (ctx) => (ctx.date === '2023-12-02' && ctx.try === 1 ? fail() : ok());
  const sim = await idle(chain(calls, ['a'], { a: flaky }, { dependsOnPast: true }));
  const { id } = await sim.backfill('d', DECEMBER);
  await work(sim);
  expect(await sim.backfills()).toMatchObject([{ state: 'failed', runs: { succeeded: 1, failed: 2 } }]);
  await sim.steer(id, 'retry');
  await work(sim);
  expect(calls).toEqual(['a 12-01', 'a 12-02', 'a 12-02', 'a 12-03']);
  expect(await runStates(sim)).toEqual(['success', 'success', 'success']);
});

test('a backfill whose first runs all fail pauses itself, and says why', async () => {
  const sim = await idle(chain([], ['a'], { a: fail }));
  await sim.backfill('d', { from: '2023-01-01', to: '2023-12-31', maxRuns: 2 });
  await work(sim);
  expect(await sim.backfills()).toMatchObject([
    { state: 'paused', reason: expect.stringMatching(/first 5 runs all failed.*Broken/) },
  ]);
  expect((await sim.runs('d')).length).toBeLessThan(10);
});
