import { expect, test } from 'vitest';
import { coveredIntervals } from '../../src/core/waits/coverage.ts';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { begin, daily, fail, FIRST, firstRun, ok, takes, taskStates } from './helpers.js';

const reasonOf = async (sim) => (await sim.why('d', { ...FIRST, task: 'w' })).reason;

test('waits end at their time, on their signal and with the other DAG', async () => {
  const other = dag('other', { schedule: '@daily' }, (d) => d.task('slow', { timeout: '5h' }, takes('3h')));
  const waiting = daily({}, (d) => {
    d.wait('clock', { until: '01:30' });
    d.wait('approval', { signal: 'go' });
    d.wait('upstream', { dag: 'other' });
  });
  const sim = await simulate([waiting, other], { now: '2024-01-02' });
  await sim.until('2024-01-02 02:00');
  expect((await sim.why('d', { task: 'upstream' })).reason).toMatch(
    /waits for other, which for 2024-01-01 .* is running/,
  );
  await sim.signal('d', 'go', { payload: { by: 'finance' } });
  await sim.until('2024-01-02 04:00');
  expect((await firstRun(sim)).tasks).toMatchObject({
    clock: { endedAt: '2024-01-02T01:30:00.000Z' },
    approval: { endedAt: '2024-01-02T02:00:00.000Z', output: { by: 'finance' } },
    upstream: { endedAt: '2024-01-02T03:00:00.000Z' },
  });
});

test('a duration counts from when the rule allows the wait, and a time is local', async () => {
  const build = (d) => {
    d.wait('rest', { after: d.task('a', takes('5m')), for: '1h' });
    d.wait('instant', { until: '2024-01-02 07:00' });
  };
  const sim = await begin(daily({ timezone: 'America/New_York' }, build), { now: '2024-01-02 05:00' });
  await sim.until('2024-01-02 13:00');
  expect((await firstRun(sim)).tasks).toMatchObject({
    rest: { endedAt: '2024-01-02T06:05:00.000Z' },
    instant: { endedAt: '2024-01-02T12:00:00.000Z' },
  });
});

test('a run that holds no run slot takes a signal that a deploy has since removed', async () => {
  const sim = await begin(daily({}, (d) => [d.task('a', ok), d.wait('w', { signal: 'go', shadow: true })]));
  await sim.deploy([daily({})]);
  await sim.signal('d', 'go', FIRST);
  await sim.until('2024-01-02 00:01');
  expect(await taskStates(sim)).toEqual({ a: 'success', w: 'success' });
});

test('a signal sent before its run exists reaches that run, and no other', async () => {
  const sim = await begin(daily({}, (d) => d.wait('w', { signal: 'go' })));
  await sim.signal('d', 'go', { date: '2024-01-02', payload: 7 });
  await sim.until('2024-01-04');
  expect((await sim.runs('d')).map(({ tasks }) => tasks.w.output ?? tasks.w.state)).toEqual([
    'waiting',
    7,
    'waiting',
  ]);
  await expect(sim.signal('d', 'go')).rejects.toThrow(/Several runs wait/);
  await expect(sim.signal('d', 'gone')).rejects.toThrow(/Did you mean "go"/);
});

test('a wait may time out, softly or not', async () => {
  const build = (d) => {
    d.wait('hard', { signal: 'go', timeout: '1h' });
    d.wait('soft', { signal: 'go', timeout: '1h', softFail: true });
  };
  const sim = await begin(daily({}, build));
  await sim.until('2024-01-02 01:00');
  expect(await taskStates(sim)).toEqual({ hard: 'failed', soft: 'skipped' });
});

test('a day waits for all its hours, and why names the one that failed until it is mended', async () => {
  const hourly = dag('hourly', { schedule: '@hourly', start: '2024-01-01', catchup: 'all' }, (d) => {
    d.task('load', (ctx) => ctx.key === '20240101T0500Z' && ctx.try === 1 && fail());
    d.task('other', fail);
  });
  const waiting = daily({}, (d) => d.wait('w', { dag: hourly, task: 'load' }));
  const sim = await simulate([waiting, hourly], { now: '2024-01-02' });
  await sim.until('2024-01-02 00:30');
  expect(await reasonOf(sim)).toMatch(/load in hourly, which for .*05:00.* failed/);
  await sim.clear('hourly', { date: '2024-01-01 05:00' });
  await sim.until('2024-01-02 00:31');
  expect(await taskStates(sim)).toEqual({ w: 'success' });
});

test('a day waits for the latest month, and is blocked while that has no run', async () => {
  const monthly = dag('monthly', { schedule: '@monthly', startPaused: true }, (d) => d.task('a', ok));
  const sim = await simulate([daily({}, (d) => d.wait('w', { dag: 'monthly' })), monthly], {
    now: '2024-01-02',
  });
  await sim.until('2024-01-02 01:00');
  expect(await reasonOf(sim)).toMatch(/2023-12-01.* has no run/);
  await sim.mark('monthly', 'success', { date: '2023-12-01' });
  await sim.until('2024-01-02 01:01');
  expect(await taskStates(sim)).toEqual({ w: 'success' });
});

test('why names a DAG that is not deployed', async () => {
  const sim = await begin(daily({}, (d) => d.wait('w', { dag: 'absent' })));
  expect(await reasonOf(sim)).toBe('It waits for absent, but that DAG is not deployed.');
});

test.each(['time', 'date'])(
  'the newest of endless covered intervals is found without the others, by %s',
  (match) => {
    const own = { start: Date.UTC(1000, 0), end: Date.UTC(2024, 0), zone: 'UTC', datedBy: 'start' };
    const minutely = { timeline: [{ cron: '* * * * *', zone: 'UTC' }], datedBy: 'start' };
    const [newest, next] = coveredIntervals(own, { match }, minutely);
    expect([newest.end, next.end]).toEqual([own.end, own.end - 60_000]);
  },
);

test('a wait that is cleared or times out keeps each of its tries', async () => {
  const sim = await begin(daily({}, (d) => d.wait('w', { signal: 'go', timeout: '2h' })));
  await sim.until('2024-01-02 01:00');
  await sim.clear('d', FIRST);
  await sim.until('2024-01-02 04:00');
  expect((await firstRun(sim)).tasks.w).toMatchObject({ state: 'failed', tries: 2 });
});
