import { expect, test } from 'vitest';
import { begin, daily, fail, FIRST, firstRun, ok, runStates, takes, taskStates, timeOf } from './helpers.js';

test.each([
  [{}, ['00:00']],
  [{ retries: 2, retryDelay: '5m' }, ['00:00', '00:05', '00:10']],
  [{ retries: 3, retryDelay: '1m', retryBackoff: true }, ['00:00', '00:01', '00:03', '00:07']],
  [
    { retries: 3, retryDelay: '1m', retryBackoff: 10, maxRetryDelay: '15m' },
    ['00:00', '00:01', '00:11', '00:26'],
  ],
])('%j tries at %j', async (defaults, expected) => {
  const times = [];
  const sim = await begin(
    daily({ defaults }, (d) => void d.task('a', (ctx) => fail(times.push(timeOf(ctx))))),
  );
  await sim.until('2024-01-02 12:00');
  expect(times).toEqual(expected);
  expect((await firstRun(sim)).tasks.a).toMatchObject({
    state: 'failed',
    tries: expected.length,
    reason: 'Broken.',
  });
});

test('a clear renews the retries, and tries go on counting', async () => {
  const sim = await begin(
    daily(
      {},
      (d) => void d.task('a', { retries: 1, retryDelay: '0' }, (ctx) => (ctx.try < 4 ? fail() : ctx.try)),
    ),
  );
  await sim.clear('d', FIRST);
  await sim.until(sim.now());
  expect((await firstRun(sim)).tasks.a).toMatchObject({ state: 'success', output: 4 });
});

test('a function times out after 10 minutes, which spends a retry', async () => {
  const sim = await begin(daily({}, (d) => void d.task('a', { retries: 1, retryDelay: '1m' }, takes('1h'))));
  await sim.until('2024-01-02 12:00');
  expect((await firstRun(sim)).tasks.a).toMatchObject({
    state: 'failed',
    tries: 2,
    endedAt: '2024-01-02T00:21:00.000Z',
    reason: 'It timed out after 10m.',
  });
});

test("a run's timeout fails what had begun, cancels the rest, and spares shadows; a clear starts it anew", async () => {
  const sim = await begin(
    daily({ timeout: '3m' }, (d) => {
      d.task('done', ok);
      d.task(
        'next',
        { after: d.task('slow', { retries: 5 }, (ctx) => ctx.sleep(ctx.try === 1 ? '5m' : '2m')) },
        ok,
      );
      d.task('shadow', { shadow: true }, takes('5m'));
    }),
  );
  await sim.until('2024-01-02 01:00');
  expect(await firstRun(sim)).toMatchObject({
    state: 'failed',
    timedOut: true,
    endedAt: '2024-01-02T00:03:00.000Z',
  });
  expect(await taskStates(sim)).toEqual({
    done: 'success',
    slow: 'failed',
    next: 'cancelled',
    shadow: 'success',
  });
  await sim.clear('d', { ...FIRST, failed: true });
  await sim.until('2024-01-02 02:00');
  expect(await runStates(sim)).toEqual(['success']);
});

test('a run stays timed out while any task stands as the timeout left it', async () => {
  const sim = await begin(
    daily(
      { timeout: '3m' },
      (d) => void d.task('next', { after: d.task('slow', (ctx) => ctx.try === 1 && ctx.sleep('5m')) }, ok),
    ),
  );
  await sim.until('2024-01-02 01:00');
  await sim.clear('d', { ...FIRST, tasks: 'slow' });
  await sim.until(sim.now());
  expect(await firstRun(sim)).toMatchObject({
    state: 'failed',
    timedOut: true,
    tasks: { slow: { state: 'success' } },
  });
  expect((await sim.why('d', { task: 'next' })).reason).toContain('timeout');
  await sim.mark('d', 'skipped', { ...FIRST, tasks: 'next' });
  expect(await runStates(sim)).toEqual(['success']);
});
