import { expect, test } from 'vitest';
import { z } from 'zod';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { daily, fail, FIRST, firstRun, ok, runStates, takes, taskStates } from './helpers.js';

/** The DAG `d` starts `child`, whose one task notes its `conf` in `seen`. */
async function play(trigger, { body = takes('5m'), childOptions = {}, ...options } = {}) {
  const seen = [];
  const child = dag('child', childOptions, (d) => d.task('t', (ctx) => (seen.push(ctx.conf), body(ctx))));
  const parent = daily({}, (d) => d.task('next', { after: d.trigger('go', { dag: child, ...trigger }) }, ok));
  const sim = await simulate([parent, child], { now: '2024-01-02', ...options });
  await sim.until('2024-01-02 00:01');
  return { sim, seen };
}
const reasonOf = async (sim) => (await sim.why('d', { ...FIRST, task: 'go' })).reason;

test('a trigger starts the other DAG with its conf, and waits without holding the only slot', async () => {
  const conf = z.object({ day: z.string(), region: z.string().default('eu') });
  const { sim, seen } = await play(
    { conf: (ctx) => ({ day: ctx.date }) },
    { slots: 1, childOptions: { conf } },
  );
  expect(seen).toEqual([{ day: '2024-01-01', region: 'eu' }]);
  expect(await reasonOf(sim)).toMatch(
    /^It has started the run d\.20240101T0000Z\.go-\w+ of child, and waits/,
  );
  await sim.until('2024-01-02 01:00');
  const [{ run }] = await sim.runs('child');
  expect((await firstRun(sim)).tasks).toMatchObject({
    go: { state: 'success', tries: 1, endedAt: '2024-01-02T00:05:00.000Z', output: { dag: 'child', run } },
    next: { state: 'success' },
  });
});

test('with wait: false it ends at once, whatever becomes of that run', async () => {
  const { sim } = await play({ wait: false }, { body: fail });
  expect(await taskStates(sim)).toEqual({ go: 'success', next: 'success' });
  expect((await sim.runs('child')).map(({ state }) => state)).toEqual(['failed']);
});

test('a retry starts nothing, and finds the run as it then stands', async () => {
  const { sim, seen } = await play({ retries: 2, retryDelay: '10m' }, { body: fail });
  await sim.until('2024-01-02 00:15');
  expect(await reasonOf(sim)).toMatch(/^Try 2 failed.* of child, which failed/);
  await sim.mark('child', 'success', { id: (await sim.runs('child'))[0].run });
  await sim.until('2024-01-02 01:00');
  expect([seen.length, (await taskStates(sim)).go]).toEqual([1, 'success']);
});

test.each(['00:02', '00:30'])(
  'a clear at %s runs it again with the new conf, and waits for that pass',
  async (time) => {
    let pass = 0;
    const { sim, seen } = await play({ conf: () => ({ pass: ++pass }) });
    await sim.until(`2024-01-02 ${time}`);
    const endsAt = new Date(sim.now().getTime() + 5 * 60_000).toISOString();
    await sim.clear('d', { ...FIRST, tasks: 'go' });
    await sim.until('2024-01-02 01:00');
    expect(seen).toEqual([{ pass: 1 }, { pass: 2 }]);
    expect((await firstRun(sim)).tasks.go).toMatchObject({ state: 'success', endedAt: endsAt });
    expect(await sim.runs('child')).toHaveLength(1);
  },
);

test("a scheduled DAG runs the trigger's interval, once the schedule's own pass is over", async () => {
  const { sim, seen } = await play({ conf: { mine: true } }, { childOptions: { schedule: '@daily' } });
  expect(await reasonOf(sim)).toMatch(/waits to start the run 2024-01-01 of child/);
  await sim.until('2024-01-02 01:00');
  expect(seen).toEqual([{}, { mine: true }]);
  await sim.backfill('d', { from: '2023-12-01', to: '2023-12-01' });
  await sim.until('2024-01-02 02:00');
  expect((await sim.runs('child')).map(({ date }) => date)).toEqual(['2023-12-01', '2024-01-01']);
});

test.each([
  [{ conf: { regoin: 'eu' } }, /It cannot start child\..*regoin/s],
  [{ conf: () => [1] }, /conf must be a JSON object/],
  [{ conf: (ctx) => ctx.later('1m') }, /Put a sensor before the trigger/],
  [{ conf: async (ctx) => ({ region: await ctx.secret('key') }) }, /A secret is never stored/],
  [{ dag: 'absent' }, /cannot start absent, as that DAG is not deployed/],
])('%o fails the task with the cause, and starts nothing', async (trigger, cause) => {
  const childOptions = { conf: z.object({ region: z.string().optional() }) };
  const { sim } = await play(trigger, { childOptions, secrets: { key: 'hunter2-hunter2' } });
  expect(await reasonOf(sim)).toMatch(cause);
  expect([(await taskStates(sim)).go, await sim.runs('child')]).toEqual(['failed', []]);
});

test('its timeout leaves the other run going, and a skip or a stub starts none', async () => {
  const { sim } = await play({ timeout: '2m' });
  await sim.until('2024-01-02 01:00');
  expect([(await taskStates(sim)).go, (await sim.runs('child'))[0].state]).toEqual(['failed', 'success']);
  const skipped = await play({ conf: (ctx) => ctx.skip() });
  expect([(await taskStates(skipped.sim)).go, skipped.seen]).toEqual(['skipped', []]);
  const stubbed = await play({}, { stubs: { go: ok } });
  expect([(await taskStates(stubbed.sim)).go, stubbed.seen]).toEqual(['success', []]);
});

test('a trigger that is renamed keeps its run', async () => {
  const child = dag('child', (d) => d.task('t', ok));
  const named = (id, options) => daily({}, (d) => d.trigger(id, { dag: child, ...options }));
  const sim = await simulate([named('go'), child], { now: '2024-01-02' });
  await sim.until('2024-01-02 00:01');
  await sim.deploy([named('notify', { renamedFrom: 'go' }), child]);
  await sim.clear('d', FIRST);
  await sim.until('2024-01-02 00:02');
  expect((await sim.runs('child')).map(({ tasks }) => tasks.t.tries)).toEqual([2]);
});

const starts = (id, options) => dag(id, { schedule: '@daily' }, (d) => d.trigger('go', options));

test.each([
  [[starts('a', {})], /A trigger needs "dag"/],
  [[starts('a', { dag: 'b', conf: 'eu' })], /conf must be a JSON object/],
  [[starts('a', { dag: 'a' })], /without end: a\/go → a\/go/],
  [
    [starts('a', { dag: 'b', wait: false }), starts('b', { dag: 'c' }), starts('c', { dag: 'a' })],
    /without end: .*a\/go → b\/go/,
  ],
  [
    [starts('a', { dag: 'b' }), dag('b', (d) => d.wait('w', { dag: 'a' }))],
    /wait for each other.*a\/go → b\/w/,
  ],
])('mistake %# is refused', async (dags, message) => {
  await expect(simulate(dags)).rejects.toThrow(message);
});

test("an edit of the other DAG's schedule does not make a trigger start a second run", async () => {
  const child = (schedule) => dag('child', { schedule, startPaused: true }, (d) => d.task('t', takes('5m')));
  const parent = daily({}, (d) => d.trigger('go', { dag: 'child' }));
  const sim = await simulate([parent, child('0 0 * * fri')], { now: '2024-01-02' });
  await sim.until('2024-01-02 00:01');
  await sim.deploy([parent, child('@daily')]);
  await sim.until('2024-01-02 01:00');
  expect((await sim.runs('child')).map(({ date }) => date)).toEqual(['2023-12-22']);
  expect(await taskStates(sim)).toEqual({ go: 'success' });
});

test.each([
  ['waits for its past', '2024-01-03 01:00'],
  ['comes to wait for its past', '2024-01-03 00:01'],
])('a run gives way to an earlier one when the run that it started %s', async (_, clearedAt) => {
  let isBroken = true;
  const options = { schedule: '@daily', start: '2024-01-01', catchup: 'all', maxActiveRuns: 1 };
  const child = dag('child', options, (d) =>
    d.task('t', { after: d.task('first', takes('5m')), dependsOnPast: true }, () =>
      isBroken ? fail() : ok(),
    ),
  );
  const parent = dag('d', options, (d) => d.trigger('go', { dag: child }));
  const sim = await simulate([parent, child], { now: '2024-01-02' });
  await sim.pause('child');
  await sim.until(clearedAt);
  isBroken = false;
  await sim.clear('d', FIRST);
  await sim.until('2024-01-03 02:00');
  expect(await runStates(sim)).toEqual(['success', 'success']);
});
