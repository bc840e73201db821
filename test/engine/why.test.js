import { expect, test } from 'vitest';
import { begin, daily, fail, FIRST, ok, takes } from './helpers.js';

const everyFate = daily({}, (d) => {
  d.task('far', { after: d.task('near', { after: d.task('slow', takes('5m')) }, ok) }, ok);
  d.task('blocked', { after: d.task('shadow', { after: d.task('broken', fail), shadow: true }, ok) }, ok);
  d.task('flaky', { retries: 1, retryDelay: '1h' }, fail);
  d.task('idle', { after: d.task('empty', (ctx) => ctx.skip('No rows.')) }, ok);
  d.task('other', { after: d.branch('pick', () => []) }, ok);
});

test.each([
  ['slow', 'running', 'running since 2024-01-02 00:00Z', []],
  ['far', 'pending', 'all_success, waits for near', ['slow']],
  ['broken', 'failed', 'failed on try 1. Broken.', []],
  ['blocked', 'upstream_failed', 'because broken did not succeed', ['broken']],
  ['flaky', 'retrying', 'next is due at 2024-01-02 01:00Z. Broken.', []],
  ['empty', 'skipped', 'skipped itself. No rows.', []],
  ['idle', 'skipped', 'Its parents: empty (skipped)', []],
  ['other', 'skipped', 'The branch pick did not choose it', []],
  ['pick', 'success', 'succeeded at', []],
])('%s is %s: %s', async (task, state, reason, causes) => {
  const answer = await (await begin(everyFate)).why('d', { task });
  expect(answer).toMatchObject({ state, reason: expect.stringContaining(reason) });
  expect(answer.causes.map((cause) => cause.task)).toEqual(causes);
});

const pair = (options) => daily(options, (d) => ['a', 'b'].forEach((id) => d.task(id, takes('5m'))));
const reasonOf = async (sim, query) => (await sim.why('d', { ...FIRST, task: 'b', ...query })).reason;
const catchUp = { catchup: 'all', start: '2023-12-31' };

test.each([
  ['maxActiveTasks is 1', { maxActiveTasks: 1 }],
  ['maxActiveRuns is 1, held by 2023-12-31', { ...catchUp, maxActiveRuns: 1 }],
  ['run of 2023-12-31 it has not ended', { ...catchUp, defaults: { dependsOnPast: true } }],
  ['skipDates', { skipDates: ['2024-01-01'] }],
  ['paused', { startPaused: true }],
  ["before the DAG's start", { start: '2024-02-01' }],
  ["before the DAG's firstRun", { firstRun: '2024-02-01' }],
  ["after the DAG's end", { end: '2023-12-01' }],
  ['no schedule', { schedule: null }, { date: undefined }],
  ['starts at 2024-01-03 00:00Z', {}, { date: '2024-01-02' }],
  ['older than the first', {}, { date: '2023-12-01' }],
  ['passed it over', { catchup: 'latest' }, { date: '2023-12-01' }],
])('a task has not run: %s', async (reason, options, query) => {
  expect(await reasonOf(await begin(pair(options)), query)).toContain(reason);
});

test('a task waits for a slot', async () => {
  expect(await reasonOf(await begin(pair({}), { slots: 1 }))).toContain('waits for a free slot');
});

test.each([
  ['The run was cancelled', (sim) => sim.cancel('d', FIRST)],
  ['marked skipped', (sim) => sim.mark('d', 'skipped', FIRST)],
  ['earlier try to stop', (sim) => sim.clear('d', FIRST)],
])('after a request: %s', async (reason, request) => {
  const sim = await begin(pair({}));
  await request(sim);
  expect(await reasonOf(sim)).toContain(reason);
});

test('a task that nobody asked for, a run in line, and a missing past are named as such', async () => {
  const sim = await begin(pair({ startPaused: true, maxActiveRuns: 1, defaults: { dependsOnPast: true } }));
  await sim.mark('d', 'success', { date: '2023-12-01', tasks: 'a' });
  await sim.trigger('d');
  await sim.until(sim.now());
  expect(await reasonOf(sim, { date: '2023-12-01' })).toContain('No request has asked');
  expect(await reasonOf(sim)).toContain('previous interval has no run');
  await sim.trigger('d', { date: '2023-11-01' });
  await sim.until(sim.now());
  expect(await reasonOf(sim, { task: undefined })).toContain('held by 2023-11-01');
});

test("a run's timeout is named for the run and for each task", async () => {
  const sim = await begin(pair({ timeout: '1m', maxActiveTasks: 1 }));
  await sim.until('2024-01-02 01:00');
  expect(await sim.why('d')).toMatchObject({
    reason: 'The run reached its timeout.',
    causes: [{ task: 'a', reason: expect.stringContaining('timeout of 1m') }],
  });
  expect(await reasonOf(sim)).toContain('before this task began');
});
