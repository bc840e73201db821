import { expect, test } from 'vitest';
import { simulate } from '../../src/testing/index.ts';
import { begin, daily, fail, FIRST, firstRun, ok, takes, taskStates, timeOf } from './helpers.js';

/** start → a → b → stop → report, and start → slow → b. `calls` lists what began, and when. */
function pipeline({ options = {}, ...bodies } = {}) {
  const calls = [];
  const task = (d, id, taskOptions, usual = ok) =>
    d.task(id, taskOptions, (ctx) => {
      calls.push(`${id} ${timeOf(ctx)}`);
      return (bodies[id] ?? usual)(ctx);
    });
  const definition = daily(options, (d) => {
    const before = task(d, 'before', {});
    const start = task(d, 'start', { after: before }, async (ctx) => (await ctx.sleep('1m'), 'cluster-1'));
    const work = [task(d, 'a', { after: start }), task(d, 'slow', { after: start }, takes('5m'))];
    const stop = task(d, 'stop', { after: task(d, 'b', { after: work }), teardown: start }, (ctx) =>
      ctx.output(start),
    );
    task(d, 'report', { after: stop });
  });
  return { definition, calls, callsOf: (id) => calls.filter((call) => call.startsWith(`${id} `)) };
}
const stateOf = async (sim) => (await firstRun(sim)).state;
const reasonOf = async (sim, task) => (await sim.why('d', { ...FIRST, task })).reason;

test('a teardown waits for its whole scope after a failure, and hides none', async () => {
  const { definition, callsOf } = pipeline({ a: fail });
  const sim = await begin(definition);
  await sim.until('2024-01-02 00:03');
  expect(await reasonOf(sim, 'stop')).toBe('It tears down start, and waits for slow to end.');
  await sim.until('2024-01-02 01:00');
  expect(callsOf('stop')).toEqual(['stop 00:06']);
  expect(await taskStates(sim)).toMatchObject({ stop: 'success', report: 'upstream_failed' });
  expect(await reasonOf(sim, 'report')).toMatch(/because a did not succeed/);
  expect(await stateOf(sim)).toBe('failed');
});

test('it runs after a setup that failed, and not after one that never began', async () => {
  const failed = await begin(pipeline({ start: fail, stop: ok }).definition);
  expect(await taskStates(failed)).toMatchObject({ stop: 'success', report: 'upstream_failed' });
  const blocked = await begin(pipeline({ before: fail }).definition);
  expect(await taskStates(blocked)).toMatchObject({ stop: 'skipped', report: 'upstream_failed' });
  expect(await reasonOf(blocked, 'stop')).toBe('It had nothing to tear down, as start never began.');
});

test.each([
  ['a cancel', (sim) => sim.cancel('d', FIRST), 'cancelled'],
  ['a mark as failed', (sim) => sim.mark('d', 'failed', FIRST), 'failed'],
  ['a mark as a success', (sim) => sim.mark('d', 'success', FIRST), 'success'],
])("after %s it runs with the setup's output, and the run ends after it", async (_, ask, state) => {
  const sim = await begin(pipeline().definition);
  await sim.until('2024-01-02 00:03');
  expect((await ask(sim)).tasks).not.toContain('stop');
  expect(await stateOf(sim)).toBe('running');
  await sim.until('2024-01-02 00:04');
  expect(await firstRun(sim)).toMatchObject({
    state,
    tasks: { stop: { state: 'success', output: 'cluster-1' } },
  });
});

test('a cancel during the setup runs it, and one before the setup does not', async () => {
  const during = await begin(pipeline({ stop: ok }).definition);
  await during.cancel('d', FIRST);
  await during.until('2024-01-02 00:10');
  expect(await taskStates(during)).toMatchObject({ start: 'cancelled', stop: 'success' });
  const early = await begin(pipeline({ before: takes('1m') }).definition);
  await early.cancel('d', FIRST);
  expect(await firstRun(early)).toMatchObject({
    state: 'cancelled',
    tasks: { stop: { state: 'cancelled' } },
  });
});

test('a setup that was still queued has not begun', async () => {
  const definition = daily({}, (d) => {
    d.task('busy', { priority: 1 }, takes('5m'));
    d.task('stop', { teardown: d.task('start', ok) }, ok);
  });
  const sim = await begin(definition, { slots: 1 });
  expect((await taskStates(sim)).start).toBe('queued');
  await sim.cancel('d', FIRST);
  await sim.until('2024-01-02 00:10');
  expect(await firstRun(sim)).toMatchObject({ state: 'cancelled', tasks: { stop: { state: 'skipped' } } });
});

test("it outlasts the run's timeout, and a clear meanwhile gets the timeout anew", async () => {
  let tries = 0;
  const slow = (ctx) => ctx.sleep(tries++ === 0 ? '9m' : '1s');
  const { definition } = pipeline({ options: { timeout: '3m' }, slow, stop: takes('1m') });
  const sim = await begin(definition);
  await sim.until('2024-01-02 00:03:30');
  expect(await taskStates(sim)).toMatchObject({ slow: 'failed', stop: 'running', report: 'cancelled' });
  await sim.clear('d', { ...FIRST, failed: true });
  await sim.until('2024-01-02 00:20');
  expect(await stateOf(sim)).toBe('success');
});

test('a mark that names only the teardown stands', async () => {
  const { definition, callsOf } = pipeline();
  const sim = await begin(definition);
  await sim.mark('d', 'success', { ...FIRST, tasks: 'stop' });
  await sim.until('2024-01-02 01:00');
  expect([callsOf('stop'), callsOf('report')]).toEqual([[], ['report 00:06']]);
});

test('a clear takes the setup and the teardown along, and the work waits for the setup', async () => {
  const { definition, calls } = pipeline();
  const sim = await begin(definition);
  await sim.until('2024-01-02 01:00');
  calls.length = 0;
  expect((await sim.clear('d', { ...FIRST, tasks: 'b', dryRun: true })).tasks).toEqual([
    'start',
    'b',
    'stop',
  ]);
  await sim.clear('d', { ...FIRST, tasks: 'b' });
  await sim.until('2024-01-02 01:00:30');
  expect(await reasonOf(sim, 'b')).toBe('It waits for its setup, start.');
  await sim.until('2024-01-02 02:00');
  expect(calls).toEqual(['start 01:00', 'b 01:01', 'stop 01:01']);
  expect((await sim.clear('d', { ...FIRST, tasks: 'stop' })).tasks).toEqual(['stop']);
  await sim.until('2024-01-02 02:00');
  expect(calls.slice(3)).toEqual(['stop 02:00']);
});

test('a clear while the cluster is up starts no second one', async () => {
  const { definition, callsOf } = pipeline();
  const sim = await begin(definition);
  await sim.until('2024-01-02 00:03');
  await sim.clear('d', { ...FIRST, tasks: 'slow' });
  await sim.until('2024-01-02 01:00');
  expect([callsOf('start'), callsOf('stop')]).toEqual([['start 00:00'], ['stop 00:08']]);
});

test('work that a mark frees gets its setup and its teardown again', async () => {
  const { definition, calls } = pipeline({ a: fail });
  const sim = await begin(definition);
  await sim.until('2024-01-02 01:00');
  calls.length = 0;
  await sim.mark('d', 'success', { ...FIRST, tasks: 'a' });
  await sim.until('2024-01-02 02:00');
  expect(calls).toEqual(['start 01:00', 'b 01:01', 'stop 01:01', 'report 01:01']);
});

test.each([{ rerun: true }, { rerun: true, ignoreDependencies: true }])(
  'a backfill of some tasks with %o takes them along',
  async (options) => {
    const { definition, calls } = pipeline();
    const sim = await begin(definition);
    await sim.until('2024-01-02 01:00');
    calls.length = 0;
    const asked = { from: FIRST.date, to: FIRST.date, tasks: 'b', ...options };
    const preview = await sim.backfill('d', { ...asked, dryRun: true });
    expect(preview.instances.items.map(({ task }) => task)).toEqual(['start', 'b', 'stop']);
    await sim.backfill('d', asked);
    await sim.until('2024-01-02 02:00');
    expect(calls).toEqual(['start 01:00', 'b 01:01', 'stop 01:01']);
  },
);

test('a backfill that is cancelled ends after its teardowns, and runs no other work of their scopes', async () => {
  const { definition, calls } = pipeline({ options: { startPaused: true }, stop: takes('2m') });
  const sim = await begin(definition);
  const { id } = await sim.backfill('d', { from: FIRST.date, to: FIRST.date, tasks: 'slow' });
  await sim.until('2024-01-02 00:03');
  await sim.steer(id, 'cancel');
  await sim.until('2024-01-02 00:04');
  expect((await sim.backfills())[0].state).toBe('cancelling');
  await sim.until('2024-01-02 00:06');
  expect((await sim.backfills())[0].state).toBe('cancelled');
  expect(calls).toEqual(['before 00:00', 'start 00:00', 'slow 00:01', 'stop 00:03']);
});

test('nested scopes are torn down from the inside, also after a move to a newer graph', async () => {
  const calls = [];
  const nested = (extra) =>
    daily({}, (d) => {
      const task = (id, options, body = ok) => d.task(id, options, (ctx) => (calls.push(id), body(ctx)));
      for (const id of extra) d.task(id, ok);
      const network = task('network', {});
      const cluster = task('cluster', { after: network }, takes('5m'));
      const stop = task('stop', { after: task('work', { after: cluster }), teardown: cluster });
      task('unplug', { after: stop, teardown: network });
    });
  const sim = await begin(nested(['gone', 'kept']));
  await sim.deploy([nested(['kept'])]);
  await sim.clear('d', { ...FIRST, tasks: 'kept' });
  await sim.cancel('d', FIRST);
  await sim.until('2024-01-02 00:10');
  expect(calls.splice(0)).toEqual(['network', 'cluster', 'stop', 'unplug']);
  await sim.clear('d', { ...FIRST, tasks: 'work' });
  await sim.until('2024-01-02 00:20');
  expect(calls).toEqual(['network', 'cluster', 'work', 'stop', 'unplug']);
});

test.each([
  ['end', () => undefined, '00:06'],
  ['are cancelled', (sim) => sim.cancel('d', FIRST), '00:02'],
])('it runs as soon as the items of its scope %s', async (_, ask, time) => {
  const [running, seen] = [new Set(), []];
  const definition = daily({}, (d) => {
    const start = d.task('start', { each: ['eu', 'us'] }, ok);
    const work = d.task('work', { after: start, each: [1, 3, 6] }, async (ctx) => {
      running.add(ctx.item);
      ctx.signal.addEventListener('abort', () => running.delete(ctx.item));
      await ctx.sleep(`${ctx.item}m`);
      running.delete(ctx.item);
    });
    d.task('stop', { after: work, teardown: start }, (ctx) => void seen.push(timeOf(ctx), running.size));
  });
  const sim = await begin(definition);
  await sim.until('2024-01-02 00:02');
  await ask(sim);
  await sim.until(`2024-01-02 ${time}`);
  expect(seen).toEqual([time, 0]);
});

test.each([
  ['a task', {}],
  ['the items of a task', { each: [1, 2] }],
])('it waits for %s that a deploy has removed to stop', async (_, options) => {
  const calls = [];
  const job = {
    start: () => 'job',
    check: () => ({ state: 'running' }),
    cancel: async (ctx) => (await ctx.sleep('30s'), void calls.push('cancelled')),
  };
  const version = (hasWork) =>
    daily({}, (d) => {
      const start = d.task('start', ok);
      const work = hasWork ? d.job('work', { after: start, ...options }, job) : start;
      d.task('stop', { after: work, teardown: start }, () => void calls.push('stop'));
      d.task('other', ok);
    });
  const sim = await begin(version(true));
  await sim.deploy([version(false)]);
  await sim.clear('d', { ...FIRST, tasks: 'other' });
  await sim.until('2024-01-02 00:00:10');
  expect(await reasonOf(sim, 'stop')).toBe('It waits for the try of work to stop.');
  await sim.until('2024-01-02 00:10');
  expect(calls).toEqual([...(options.each ?? [0]).map(() => 'cancelled'), 'stop']);
});

test.each([
  [{ teardown: 'start', each: [1] }, /cannot run for each item/],
  [{ teardown: 'start', latestOnly: true }, /latestOnly: A teardown cannot have it/],
  [{ teardown: 'strat' }, /teardown: There is no task "strat"/],
  [{ teardown: [] }, /Name at least one setup/],
  [{ teardown: 'start', rule: 'all_success' }, /rule: A teardown cannot have it/],
  [{ teardown: 'start', shadow: true }, /shadow: A teardown cannot have it/],
  [{ teardown: 'start', after: 'trial' }, /wait for trial, and a shadow never holds production up/],
])('%o is refused', async (options, message) => {
  const definition = daily({}, (d) => {
    d.task('trial', { after: d.task('start', ok), shadow: true }, ok);
    d.task('stop', options, ok);
  });
  await expect(simulate([definition])).rejects.toThrow(message);
});

test('a setup that waits for a signal needs a new one when a clear brings it along', async () => {
  const sim = await begin(
    daily({}, (d) => {
      const approval = d.wait('approval', { signal: 'go' });
      d.task('release', { after: d.task('work', { after: approval }, ok), teardown: approval }, ok);
    }),
  );
  await sim.signal('d', 'go', FIRST);
  await sim.until('2024-01-02 01:00');
  await sim.clear('d', { ...FIRST, tasks: 'work' });
  await sim.until('2024-01-02 02:00');
  expect(await taskStates(sim)).toEqual({ approval: 'waiting', work: 'pending', release: 'pending' });
});

test('a setup that waits for a signal needs a new one when a mark brings it along', async () => {
  const sim = await begin(
    daily({}, (d) => {
      const approval = d.wait('approval', { signal: 'go' });
      const work = d.task('work', { after: d.task('check', { after: approval }, fail) }, ok);
      d.task('release', { after: work, teardown: approval }, ok);
    }),
  );
  await sim.signal('d', 'go', FIRST);
  await sim.until('2024-01-02 01:00');
  await sim.mark('d', 'success', { ...FIRST, tasks: 'check' });
  await sim.until('2024-01-02 02:00');
  expect(await taskStates(sim)).toMatchObject({ approval: 'waiting', release: 'pending' });
});
