import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { begin, daily, fail, ok, runStates, takes } from './helpers.js';

const chained = (work, options) =>
  daily(
    { catchup: 'all', start: '2023-12-30', ...options },
    (d) => void d.task('a', { dependsOnPast: true }, work),
  );
const failsOnce = (date) => (ctx) => (ctx.date === date && ctx.try === 1 ? fail() : undefined);
const startTimes = async (sim) => (await sim.runs('d')).map(({ tasks }) => tasks.a.startedAt.slice(11, 16));

test('intervals go one after another, the first at once, and so they do in a rerun', async () => {
  const sim = await begin(chained(takes('5m')));
  await sim.until('2024-01-02 01:00');
  expect(await startTimes(sim)).toEqual(['00:00', '00:05', '00:10']);
  await sim.clear('d', { from: '2023-12-30', to: '2024-01-01' });
  await sim.until('2024-01-02 02:00');
  expect(await startTimes(sim)).toEqual(['01:00', '01:05', '01:10']);
});

test('a skip, or a holiday, lets the next interval go', async () => {
  const sim = await begin(chained((ctx) => ctx.skip(), { skipDates: ['2023-12-31'] }));
  expect(await runStates(sim)).toEqual(['success', 'skipped', 'success']);
});

test('a failure holds later intervals until it is marked', async () => {
  const sim = await begin(chained(failsOnce('2023-12-30')));
  expect(await runStates(sim)).toEqual(['failed', 'running', 'running']);
  await sim.mark('d', 'success', { date: '2023-12-30' });
  await sim.until(sim.now());
  expect(await runStates(sim)).toEqual(['success', 'success', 'success']);
});

test('with maxActiveRuns 1, a run that waits on an earlier one gives way when that is cleared', async () => {
  const sim = await begin(chained(failsOnce('2023-12-30'), { maxActiveRuns: 1 }));
  expect(await runStates(sim)).toEqual(['failed', 'running']);
  await sim.clear('d', { date: '2023-12-30' });
  await sim.until(sim.now());
  expect(await runStates(sim)).toEqual(['success', 'success', 'success']);
});

test('it passes across a gap that "latest" left', async () => {
  const sim = await begin(chained(failsOnce('2024-01-01'), { catchup: 'latest' }));
  await sim.pause('d');
  await sim.until('2024-01-05');
  await sim.resume('d');
  await sim.until(sim.now());
  expect(await runStates(sim)).toEqual(['failed', 'success']);
});

test('it passes for a new task', async () => {
  const sim = await begin(daily({}, (d) => void d.task('old', fail)));
  await sim.deploy([daily({}, (d) => void d.task('a', { dependsOnPast: true }, ok))]);
  await sim.until('2024-01-03');
  expect(await runStates(sim)).toEqual(['failed', 'success']);
});

test('a deploy that adds it does not leave the next run waiting once the earlier one has ended', async () => {
  const version = (dependsOnPast) =>
    daily({}, (d) => void d.task('a', { dependsOnPast, timeout: '2d' }, takes('25h')));
  const sim = await begin(version(false));
  await sim.deploy([version(true)]);
  await sim.until('2024-01-03 02:00');
  expect((await sim.runs('d'))[1].tasks.a.startedAt).toBe('2024-01-03T01:00:00.000Z');
});

test('the day after a skipped date waits for the day before it', async () => {
  const options = {
    schedule: '@daily',
    start: '2023-12-24',
    catchup: 'all',
    skipDates: ['2023-12-25', '2023-12-26'],
  };
  const ledger = dag('ledger', options, (d) =>
    d.task('post', { dependsOnPast: true }, (ctx) => {
      if (ctx.date === '2023-12-24' && ctx.try === 1) throw new Error('Not yet.');
    }),
  );
  const sim = await simulate([ledger], { now: '2023-12-28' });
  const states = async () => (await sim.runs('ledger')).map(({ state }) => state);
  await sim.until('2023-12-28 01:00');
  expect(await states()).toEqual(['failed', 'skipped', 'skipped', 'running']);
  await sim.clear('ledger', { date: '2023-12-24' });
  await sim.until('2023-12-28 01:00');
  expect(await states()).toEqual(['success', 'skipped', 'skipped', 'success']);
});
