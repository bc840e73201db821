import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { mark } from '../../src/engine/commands/amend.ts';
import { wholeAmendment } from '../../src/engine/commands/amendment.ts';
import { readDag } from '../../src/engine/reads/known-dag.ts';
import { deployedEngine } from '../support/deployed-engine.js';
import {
  begin,
  daily,
  fail,
  FIRST,
  firstRun,
  ok,
  runDates,
  runStates,
  takes,
  taskStates,
} from './helpers.js';

/** a → b → c, and `side` apart. */
const chain = (b = ok, options = {}) =>
  daily(options, (d) => {
    d.task('c', { after: d.task('b', { after: d.task('a', ok) }, b) }, ok);
    d.task('side', ok);
  });
const failsOnce = (ctx) => (ctx.try === 1 ? fail() : undefined);

describe('clear', () => {
  test.each([
    [{}, ['a', 'b', 'c', 'side']],
    [{ tasks: 'b' }, ['b']],
    [{ tasks: 'a, side' }, ['a', 'side']],
    [{ tasks: 's.*' }, ['side']],
    [{ tasks: 'b', upstream: true }, ['a', 'b']],
    [{ tasks: 'b', downstream: true }, ['b', 'c']],
  ])('%j previews %j, and then runs just those again', async (selection, tasks) => {
    const sim = await begin(chain());
    const before = await sim.runs('d');
    const preview = await sim.clear('d', { ...FIRST, ...selection, dryRun: true });
    expect(preview).toMatchObject({ state: 'preview', tasks, taskInstances: tasks.length });
    expect(await sim.runs('d')).toEqual(before);
    const { token, ...shown } = preview;
    expect(await sim.clear('d', { ...FIRST, ...selection, token })).toEqual({ ...shown, state: 'done' });
    await sim.until(sim.now());
    const again = Object.entries((await firstRun(sim)).tasks).filter(([, { tries }]) => tries === 2);
    expect(again.map(([id]) => id)).toEqual(tasks);
  });

  test('failed only, over a range, touches the failures and what they blocked', async () => {
    const sim = await begin(chain((ctx) => ctx.date === '2024-01-02' && failsOnce(ctx)));
    await sim.until('2024-01-04');
    const done = await sim.clear('d', { from: '2024-01-01', to: '2024-01-09', failed: true });
    expect(done).toMatchObject({ runs: [{ date: '2024-01-02' }], tasks: ['b', 'c'] });
    await sim.until(sim.now());
    expect(await runStates(sim)).toEqual(['success', 'success', 'success']);
  });

  test('a stale try can neither record its result nor publish over a newer one', async () => {
    let release, late;
    const released = new Promise((resolve) => (release = resolve));
    const work = async (ctx) => {
      if (ctx.try === 1) {
        late = released.then(() => ctx.publish('out.txt', (path) => writeFile(path, 'stale')));
        await ctx.sleep('5m').catch(ok);
      } else await ctx.publish('out.txt', (path) => writeFile(path, 'fresh'));
      return ctx.try;
    };
    const sim = await begin(chain(work));
    await sim.clear('d', { ...FIRST, tasks: 'b' });
    await sim.until('2024-01-02 01:00');
    release();
    await expect(late).rejects.toThrow('no longer owns its task');
    expect(readFileSync(join(sim.data, 'out.txt'), 'utf8')).toBe('fresh');
    expect((await firstRun(sim)).tasks.b.output).toBe(2);
  });

  test.each([
    [{}, 'Say which runs'],
    [{ ...FIRST, tasks: 'sied' }, 'Did you mean "side"'],
    [{ date: '03/04/2023' }, 'ambiguous'],
    [{ date: '2023-06-01' }, 'has no run'],
    [{ date: '2024-01-02' }, 'has not ended'],
    [{ from: '2024-01-01' }, 'both --from and --to'],
    [{ from: '2024-01-01', to: '2023-12-01' }, 'reversed'],
  ])('%j is refused, and changes nothing: %s', async (selection, cause) => {
    const sim = await begin(chain());
    const before = await sim.runs('d');
    await expect(sim.clear('d', selection)).rejects.toThrow(cause);
    expect(await sim.runs('d')).toEqual(before);
  });
});

describe('mark', () => {
  test('a success lets blocked tasks run, as its preview says', async () => {
    const sim = await begin(chain(fail));
    expect((await sim.mark('d', 'success', { ...FIRST, tasks: 'b', dryRun: true })).tasks).toEqual([
      'b',
      'c',
    ]);
    expect(await runStates(sim)).toEqual(['failed']);
    await sim.mark('d', 'success', { ...FIRST, tasks: 'b' });
    await sim.until(sim.now());
    expect(await firstRun(sim)).toMatchObject({
      state: 'success',
      tasks: { b: { tries: 1 }, c: { tries: 1 } },
    });
  });

  test.each([
    ['failed', 'upstream_failed'],
    ['skipped', 'skipped'],
  ])('a running task that is marked %s stays so', async (state, below) => {
    const sim = await begin(chain(takes('5m')));
    await sim.mark('d', state, { ...FIRST, tasks: 'b' });
    await sim.until('2024-01-02 01:00');
    expect(await taskStates(sim)).toMatchObject({ b: state, c: below });
  });

  test('it records history that ran elsewhere, and a run marked in part is partial', async () => {
    const sim = await begin(chain(fail, { startPaused: true }));
    await sim.mark('d', 'success', { from: '2023-12-01', to: '2023-12-02' });
    await sim.mark('d', 'success', { date: '2023-12-03', tasks: 'a' });
    await sim.until('2024-01-03');
    expect(await runStates(sim)).toEqual(['success', 'success', 'partial']);
  });
});

test('cancel stops what runs and keeps what has ended, as its preview says', async () => {
  let signal;
  const sim = await begin(chain((ctx) => (signal = ctx.signal) && ctx.sleep('5m')));
  expect((await sim.cancel('d', { ...FIRST, dryRun: true })).tasks).toEqual(['b', 'c']);
  expect(signal.aborted).toBe(false);
  await sim.cancel('d', FIRST);
  await sim.until(sim.now());
  expect(signal.aborted).toBe(true);
  expect(await taskStates(sim)).toEqual({ a: 'success', b: 'cancelled', c: 'cancelled', side: 'success' });
  expect(await runStates(sim)).toEqual(['cancelled']);
});

describe('trigger', () => {
  test('it joins an active run, and runs a finished one again with its conf', async () => {
    const sim = await begin(chain((ctx) => ctx.sleep('5m').then(() => ctx.conf)));
    await sim.trigger('d');
    await sim.until('2024-01-02 01:00');
    expect(await sim.runs('d')).toMatchObject([{ tasks: { b: { tries: 1 } } }]);
    await sim.trigger('d', { conf: { region: 'eu' } });
    await sim.until('2024-01-02 02:00');
    expect(await sim.runs('d')).toMatchObject([{ tasks: { b: { tries: 2, output: { region: 'eu' } } } }]);
  });

  test.each(['start', 'end'])('the date typed is the date that runs, when dated by %s', async (datedBy) => {
    const sim = await begin(daily({ datedBy, startPaused: true }));
    await sim.trigger('d', { date: '2023-12-20' });
    expect(await runDates(sim)).toEqual(['12-20']);
  });

  test('a DAG with no schedule gets a new run each time', async () => {
    const sim = await begin(daily({ schedule: null }));
    for (const request of [{}, {}, { id: 'named' }]) await sim.trigger('d', request);
    await sim.until(sim.now());
    expect(await sim.runs('d')).toMatchObject(Array(3).fill({ state: 'success', interval: null }));
  });

  test.each([
    ['@daily', { date: '2024-01-02' }, 'has not ended'],
    ['@hourly', { date: '2023-12-20' }, 'names 24 intervals'],
    ['0 0 * * mon-fri', { date: '2023-12-23' }, /nearest are 2023-12-22 .* and 2023-12-25/],
    ['@daily', { id: 'named' }, 'has a schedule'],
    ['@daily', { conf: [] }, 'JSON object'],
    ['@daily', { conf: { text: 'x'.repeat(65_536) } }, 'limit of 65,536'],
  ])('on %s, a bad request makes no run (%#)', async (schedule, request, cause) => {
    const sim = await begin(daily({ schedule, startPaused: true }));
    await expect(sim.trigger('d', request)).rejects.toThrow(cause);
    expect(await sim.runs('d')).toEqual([]);
  });
});

test('a mark over many runs reads and writes in step with their number, and tells its progress', async () => {
  async function markMinutes(to) {
    const { engine } = await deployedEngine([daily({ schedule: '* * * * *' })], Date.UTC(2024, 0, 2));
    const spies = ['get', 'getMany', 'range', 'put'].map((name) => vi.spyOn(engine.table, name));
    const progress = [];
    const { runs } = await wholeAmendment(async (cursor) => {
      const range = { from: '2023-12-01T00:00Z', to, cursor };
      const page = await mark(engine, await readDag(engine, 'd'), 'success', range);
      progress.push(page.progress?.done);
      return page;
    });
    const results = spies.flatMap((spy) => spy.mock.settledResults.map(({ value }) => value));
    return { runs: runs.length, progress, rowsEach: results.flat().length / runs.length };
  }
  const [few, many] = [await markMinutes('2023-12-01T06:39Z'), await markMinutes('2023-12-01T19:59Z')];
  expect(many).toMatchObject({ runs: 1_200, progress: [200, 400, 600, 800, 1_000, undefined] });
  expect(many.rowsEach).toBeLessThan(1.1 * few.rowsEach);
});
