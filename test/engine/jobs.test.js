import { expect, test } from 'vitest';
import { begin, daily, fail, FIRST, firstRun, ok, taskStates, timeOf } from './helpers.js';

/** A job that never ends, unless `parts` say otherwise. */
async function beginJob(options, parts, dagOptions = {}) {
  const calls = [];
  const job = {
    start: (ctx) => (calls.push(`start ${ctx.try} ${timeOf(ctx)}`), ctx.try),
    check: () => false,
    cancel: (ctx, id) => void calls.push(`cancel ${id} ${timeOf(ctx)}`),
    ...parts,
  };
  const sim = await begin(daily(dagOptions, (d) => d.job('j', options, job)));
  const after = async (time) => (await sim.until(`2024-01-02 ${time}`), (await firstRun(sim)).tasks.j);
  return { sim, calls, after };
}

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

test.each([
  ['a cancel', (sim) => sim.cancel('d', FIRST)],
  ['a mark', (sim) => sim.mark('d', 'success', FIRST)],
])('%s stops the job', async (_, act) => {
  const { sim, calls, after } = await beginJob();
  await act(sim);
  await after('01:00');
  expect(calls).toEqual(['start 1 00:00', 'cancel 1 00:00']);
});

test("the job's timeout stops it before a retry, and so does the run's", async () => {
  const { calls, after } = await beginJob(
    { timeout: '1h', retries: 1, retryDelay: '0s' },
    {},
    { timeout: '90m' },
  );
  expect((await after('03:00')).state).toBe('failed');
  expect(calls).toEqual(['start 1 00:00', 'cancel 1 01:00', 'start 2 01:00', 'cancel 2 01:30']);
});

test('a check that throws, hangs or saves too much is not a failed job', async () => {
  const answers = [
    fail,
    (ctx) => ctx.sleep('1h'),
    (ctx) => ctx.later('1m', 'x'.repeat(70_000)),
    () => 'done',
  ];
  const { calls, after } = await beginJob({ retries: 3 }, { check: (ctx) => answers.shift()(ctx) });
  expect(await after('01:00')).toMatchObject({ state: 'success', tries: 1 });
  expect(calls).toEqual(['start 1 00:00']);
});

test('a job that cannot be checked for half an hour is cancelled', async () => {
  const { calls, after } = await beginJob({ every: '1m' }, { check: fail });
  expect((await after('01:00')).state).toBe('failed');
  expect(calls).toEqual(['start 1 00:00', 'cancel 1 00:31']);
});

test('a job that fails is retried under a new token', async () => {
  const tokens = new Set();
  const check = (ctx) => (tokens.add(ctx.token), ctx.fail('Out of disk.'));
  const { after } = await beginJob({ retries: 1 }, { check });
  expect(await after('01:00')).toMatchObject({ state: 'failed', tries: 2, reason: 'Out of disk.' });
  expect(tokens.size).toBe(2);
});

test('after a start that hung, one that throws does not give the job up', async () => {
  const tokens = [];
  const answers = [(ctx) => ctx.sleep('1h'), fail, () => 'found'];
  const start = (ctx) => (tokens.push(ctx.token), answers.shift()(ctx));
  const { after } = await beginJob({}, { start, check: (_, state) => state });
  expect(await after('01:00')).toMatchObject({ state: 'success', output: 'found' });
  expect(tokens).toEqual(Array(3).fill(tokens[0]));
});

test('a job that was cancelled during its start is found again, though the service refuses once', async () => {
  const answers = [(ctx) => ctx.sleep('1h'), fail, () => 'found'];
  const { sim, calls, after } = await beginJob({}, { start: (ctx) => answers.shift()(ctx) });
  await sim.cancel('d', FIRST);
  await after('01:00');
  expect(calls).toEqual(['cancel found 00:00']);
});

test('a job whose state cannot be saved is cancelled at once', async () => {
  const cancelled = [];
  const parts = {
    start: () => ({ id: 7, log: 'x'.repeat(70_000) }),
    cancel: (_, { id }) => cancelled.push(id),
  };
  const { after } = await beginJob({}, parts);
  expect((await after('01:00')).reason).toMatch(/bytes of state/);
  expect(cancelled).toEqual([7]);
});

test('a job that can never be cancelled is reported once, and its task goes on', async () => {
  const heard = [];
  const on = { 'job.abandoned': ({ task, reason }) => void heard.push([task, reason]) };
  const { sim, calls, after } = await beginJob({ on }, { cancel: fail });
  await sim.clear('d', FIRST);
  await after('08:00');
  expect(heard).toEqual([['j', expect.stringMatching(/may still be running: 10 tries.*Broken/)]]);
  const { at } = (await sim.events()).find(({ type }) => type === 'job.abandoned');
  expect(calls).toEqual(['start 1 00:00', `start 2 ${at.slice(11, 16)}`]);
});

test('the next try waits while the cancel fails, and why says so', async () => {
  const cancel = (ctx) => timeOf(ctx) < '00:10' && fail();
  const { sim, calls, after } = await beginJob({}, { cancel });
  await sim.clear('d', FIRST);
  await after('00:05');
  expect((await sim.why('d', { task: 'j' })).reason).toMatch(/to be cancelled.*Broken/);
  await after('01:00');
  expect(calls).toEqual(['start 1 00:00', 'start 2 00:12']);
});

test('a waiting job frees its slot, and keeps its share of a pool', async () => {
  const job = { start: ok, check: () => false, cancel: ok };
  const build = (d) => {
    for (const id of ['a', 'b']) d.job(id, { pools: { one: 1 } }, job);
    d.task('c', ok);
  };
  const sim = await begin(daily({}, build), { slots: 1, config: { pools: { one: { slots: 1 } } } });
  await sim.until('2024-01-02 00:10');
  expect(await taskStates(sim)).toEqual({ a: 'waiting', b: 'pending', c: 'success' });
});
