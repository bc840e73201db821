import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { begin, daily, fail, FIRST, firstRun, ok, taskStates } from './helpers.js';

const tries = async (sim) => Object.values((await firstRun(sim)).tasks).map((task) => task.tries);
const settle = (sim) => sim.until(sim.now());
const failsLater = daily({}, (d) => {
  d.task('first', fail);
  d.task('second', (ctx) => ctx.sleep('1h').then(fail));
});

test('a clear whose preview no longer holds changes nothing', async () => {
  const sim = await begin(failsLater);
  const { token, tasks } = await sim.clear('d', { ...FIRST, failed: true, dryRun: true });
  expect(tasks).toEqual(['first']);
  await sim.until('2024-01-02T02:00Z');
  await expect(sim.clear('d', { ...FIRST, failed: true, token })).rejects.toThrow(
    'changed after the preview',
  );
  await expect(sim.mark('d', 'success', { ...FIRST, tasks: 'first', token })).rejects.toThrow(
    'changed after',
  );
  await settle(sim);
  expect(await tries(sim)).toEqual([1, 1]);
});

/** Nine days of hourly runs are more than a page. The task `late` fails an hour on, but only in the very last run. */
async function manyFailedRuns() {
  const range = { from: '2023-03-01', to: '2023-03-09' };
  const hourly = daily({ schedule: '@hourly', startPaused: true }, (d) => {
    d.task('first', { allowFailure: true }, fail);
    d.task('late', { timeout: '2h' }, async (ctx) => {
      if (ctx.interval.start.toISOString().startsWith('2023-03-09T23')) await ctx.sleep('1h').then(fail);
    });
  });
  const sim = await begin(hourly);
  await sim.backfill('d', range);
  await sim.until('2024-01-02T00:30Z');
  return { sim, selection: { ...range, failed: true } };
}

const triesOfFirst = async (sim) => new Set((await sim.runs('d')).map(({ tasks }) => tasks.first.tries));

test('a clear changes nothing if the last of its many runs has changed since the preview', async () => {
  const { sim, selection } = await manyFailedRuns();
  const { token, taskInstances } = await sim.clear('d', { ...selection, dryRun: true });
  expect(taskInstances).toBe(216);
  await sim.until('2024-01-02T02:00Z');
  await expect(sim.clear('d', { ...selection, token })).rejects.toThrow('changed after the preview');
  await settle(sim);
  expect(await triesOfFirst(sim)).toEqual(new Set([1]));
});

test('a clear of many runs that is confirmed twice runs each once', async () => {
  const { sim, selection } = await manyFailedRuns();
  const { token } = await sim.clear('d', { ...selection, dryRun: true });
  for (const taskInstances of [216, 0]) {
    expect(await sim.clear('d', { ...selection, token })).toMatchObject({ state: 'done', taskInstances });
    await sim.until('2024-01-02T00:40Z');
  }
  expect(await triesOfFirst(sim)).toEqual(new Set([2]));
});

test('a backfill of the existing runs leaves out the intervals between them', async () => {
  const sim = await begin(daily({ startPaused: true }));
  const range = { from: '2023-03-01', to: '2023-03-31', rerun: true, existing: true };
  await expect(sim.backfill('d', range)).rejects.toThrow('d has no run from 2023-03-01');
  for (const date of ['2023-03-02', '2023-03-20']) await sim.trigger('d', { date });
  await settle(sim);
  expect(await sim.backfill('d', range)).toMatchObject({ intervals: 2, taskInstances: 2 });
  await settle(sim);
  expect((await sim.runs('d')).map(({ date, tasks }) => [date, Object.values(tasks)[0].tries])).toEqual([
    ['2023-03-02', 2],
    ['2023-03-20', 2],
  ]);
});

test('a clear that is confirmed twice runs its tasks once', async () => {
  const sim = await begin(daily());
  const { token } = await sim.clear('d', { ...FIRST, dryRun: true });
  for (const taskInstances of [1, 0]) {
    expect(await sim.clear('d', { ...FIRST, token })).toMatchObject({ state: 'done', taskInstances });
    await settle(sim);
  }
  expect(await tries(sim)).toEqual([2]);
});

test('a mark tells the tasks that it marks from those that it lets run', async () => {
  const sim = await begin(daily({}, (d) => d.task('b', { after: d.task('a', fail) }, ok)));
  const { freed, tasks } = await sim.mark('d', 'success', { ...FIRST, tasks: 'a' });
  expect([tasks, freed]).toEqual([['a', 'b'], { tasks: ['b'], taskInstances: 1 }]);
  await settle(sim);
  expect(await taskStates(sim)).toEqual({ a: 'success', b: 'success' });
  expect(Object.values((await firstRun(sim)).tasks).map(({ marked }) => marked)).toEqual([true, undefined]);
});

test('a trigger that is confirmed twice makes one run', async () => {
  const sim = await begin(dag('d', (d) => void d.task('a', ok)));
  const { token, effect } = await sim.trigger('d', { dryRun: true });
  expect([effect, await sim.runs('d')]).toEqual(['start', []]);
  for (const minute of ['01', '02']) {
    await sim.trigger('d', { token });
    await sim.until(`2024-01-02T00:${minute}Z`);
  }
  expect((await sim.runs('d')).map(({ tasks }) => tasks.a.tries)).toEqual([1]);
});

test('a trigger that was previewed to join a run does not run it again once it has ended', async () => {
  const sim = await begin(failsLater);
  const { token, effect } = await sim.trigger('d', { dryRun: true });
  expect(effect).toBe('join');
  await sim.until('2024-01-02T02:00Z');
  await expect(sim.trigger('d', { token })).rejects.toThrow(
    'The run 2024-01-01 of d changed after the preview',
  );
  expect(await sim.trigger('d', { dryRun: true })).toMatchObject({ effect: 'rerun', state: 'failed' });
});

test.each([
  [{ timezone: 'Asia/Tokyo' }, '2023-04-04', '2023-04-04'],
  [{ timezone: 'Europe/Berlin' }, '2023-03-26', '2023-03-26'],
  [{ schedule: '@monthly' }, '2023-02-01', '2023-02-01'],
  [{ schedule: '@hourly', timezone: 'Asia/Tokyo' }, '2023-04-04 00:00', '2023-04-04 00:00+09:00'],
  [{ schedule: '@hourly', datedBy: 'end' }, '2023-04-04 05:00', '2023-04-04 05:00Z'],
  [{ schedule: '0 9,17 * * MON' }, '2023-04-03 17:00', '2023-04-03 17:00Z'],
])('under %j the run of %s is named %s, and --date takes that name', async (options, date, name) => {
  const sim = await begin(daily({ startPaused: true, ...options }));
  const asked = await sim.trigger('d', { date });
  expect(asked.name).toBe(name);
  expect(await sim.trigger('d', { date: name, dryRun: true })).toMatchObject({
    run: asked.run,
    effect: 'join',
  });
});
