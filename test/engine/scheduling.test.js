import { describe, expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { update } from '../../src/engine/context/write.ts';
import { viewRun } from '../../src/engine/queries/run-view.ts';
import { why } from '../../src/engine/queries/why.ts';
import { readDag } from '../../src/engine/reads/known-dag.ts';
import { runRecords } from '../../src/engine/records/runs.ts';
import { prepareCode } from '../../src/testing/test-code.ts';
import { deployedEngine, deployGraphs } from '../support/deployed-engine.js';
import { begin, daily, firstRun, ok, runDates, runStates, taskStates } from './helpers.js';

describe('which intervals run', () => {
  test.each([
    [{}, ['01-01', '01-02']],
    [{ start: '2023-12-30' }, ['01-01', '01-02']],
    [{ catchup: 'all', start: '2023-12-30' }, ['12-30', '12-31', '01-01', '01-02']],
    [{ catchup: 'all', start: '2023-12-30 00:01' }, ['12-31', '01-01', '01-02']],
    [{ catchup: 'all', firstRun: '2024-01-01' }, ['12-31', '01-01', '01-02']],
    [{ catchup: 'all', start: '2023-12-30', end: '2023-12-31' }, ['12-30', '12-31']],
    [{ datedBy: 'end' }, ['01-02', '01-03']],
    [{ datedBy: 'end', end: '2024-01-02' }, ['01-02']],
    [{ start: '2024-01-02' }, ['01-02']],
    [{ startPaused: true }, []],
    [{ schedule: null }, []],
  ])('%j runs %j', async (options, dates) => {
    const sim = await begin(daily(options));
    await sim.until('2024-01-03');
    expect(await runDates(sim)).toEqual(dates);
  });

  test('a run starts as its interval ends in its zone, and its tasks are told the interval', async () => {
    const options = {
      schedule: '30 17 * * *',
      timezone: 'America/New_York',
      firstRun: '2023-09-19',
      datedBy: 'end',
    };
    const sim = await begin(
      daily(options, (d) => void d.task('a', ({ date, key, interval }) => ({ date, key, interval }))),
      { now: '2023-09-19 12:00' },
    );
    await sim.until('2023-09-20');
    const interval = { start: '2023-09-18T21:30:00.000Z', end: '2023-09-19T21:30:00.000Z' };
    expect(await sim.runs('d')).toMatchObject([
      {
        startedAt: interval.end,
        interval,
        tasks: { a: { output: { date: '2023-09-19', key: '20230918T2130Z', interval } } },
      },
    ]);
  });

  test('a holiday keeps its interval and is skipped, even in a long stretch of them', async () => {
    const skipDates = Array.from({ length: 30 }, (_, at) => `2023-12-${at + 2}`);
    const sim = await begin(daily({ catchup: 'all', start: '2023-12-01', skipDates, maxActiveRuns: 1 }));
    expect(await runStates(sim)).toEqual(['success', ...skipDates.map(() => 'skipped'), 'success']);
    expect((await sim.runs('d'))[1].tasks.a).toMatchObject({ state: 'skipped', tries: 0 });
  });

  test('a year of a daily DAG has a run for each day', async () => {
    const sim = await begin(
      daily({ timezone: 'Europe/London' }, (d) => void d.task('b', { after: d.task('a', ok) }, ok)),
    );
    await sim.until('2025-01-01');
    expect(await runStates(sim)).toEqual(Array(366).fill('success'));
  });

  test('the schedule does not repeat an interval that a person has run', async () => {
    const sim = await begin(daily({ startPaused: true }));
    await sim.trigger('d');
    await sim.until('2024-01-02 01:00');
    await sim.resume('d');
    await sim.until('2024-01-02 02:00');
    expect(await sim.runs('d')).toMatchObject([{ state: 'success', tasks: { a: { tries: 1 } } }]);
  });
});

describe('pauses', () => {
  test.each([
    ['missed', ['01-01', '01-02', '01-03', '01-04'], []],
    ['latest', ['01-01', '01-04'], [{ start: '2024-01-02T00:00:00.000Z', end: '2024-01-04T00:00:00.000Z' }]],
  ])('after a pause, "%s" has run %j', async (catchup, dates, gaps) => {
    const sim = await begin(daily({ catchup }));
    await sim.pause('d');
    await sim.until('2024-01-05 06:00');
    expect(await runDates(sim)).toEqual(['01-01']);
    await sim.resume('d');
    await sim.until('2024-01-05 07:00');
    expect(await runDates(sim)).toEqual(dates);
    expect((await sim.status('d')).gaps).toEqual(gaps);
  });

  test('a DAG that is removed starts no run, and catches up when it returns', async () => {
    const sim = await begin(daily());
    await sim.deploy([dag('other', {}, (d) => void d.task('a', ok))]);
    await sim.until('2024-01-04');
    expect(await runDates(sim)).toEqual(['01-01']);
    await expect(sim.trigger('d')).rejects.toThrow('no longer deployed');
    await sim.deploy([daily()]);
    await sim.until('2024-01-04');
    expect(await runDates(sim)).toEqual(['01-01', '01-02', '01-03']);
  });
});

describe('edits of the schedule', () => {
  const spans = async (sim) =>
    (await sim.runs('d')).map(
      ({ interval }) => `${interval.start.slice(8, 13)}-${interval.end.slice(8, 13)}`,
    );

  test.each([
    [{ schedule: '0 6 * * *' }, ['01T00-02T00', '02T00-03T06']],
    [{ schedule: '0 6,18 * * *' }, ['01T00-02T00', '02T00-02T06', '02T06-02T18', '02T18-03T06']],
    [{ timezone: 'Asia/Tokyo' }, ['01T00-02T00', '02T00-02T15']],
  ])('after %j the next interval starts where the last one ended', async (edit, expected) => {
    const sim = await begin(daily());
    await sim.until('2024-01-02 12:00');
    await sim.deploy([daily(edit)]);
    await sim.until('2024-01-03 12:00');
    expect(await spans(sim)).toEqual(expected);
  });

  test('an edit to a finer schedule just after first sight skips no interval', async () => {
    const sim = await begin(daily(), { now: '2024-01-02 03:30' });
    await sim.deploy([daily({ schedule: '@hourly' })]);
    await sim.until(sim.now());
    expect(await spans(sim)).toEqual(['01T00-02T00', '02T00-02T01', '02T01-02T02', '02T02-02T03']);
  });

  test('an edit from "all" to "missed" drops the backlog', async () => {
    const version = (catchup) =>
      daily(
        { catchup, start: '2023-12-01', maxActiveRuns: 1 },
        (d) => void d.task('a', (ctx) => ctx.sleep('5m')),
      );
    const sim = await begin(version('all'));
    await sim.deploy([version('missed')]);
    await sim.until('2024-01-02 12:00');
    expect(await runDates(sim)).toEqual(['12-01', '01-01']);
  });

  test('a schedule that is taken away and returns owes nothing for the time between', async () => {
    const sim = await begin(daily());
    await sim.deploy([daily({ schedule: null })]);
    await sim.until('2024-01-06');
    await sim.deploy([daily()]);
    await sim.until(sim.now());
    expect(await runDates(sim)).toEqual(['01-01', '01-05']);
  });

  test('an old date resolves through the schedule then in force', async () => {
    const sim = await begin(daily());
    await sim.deploy([daily({ schedule: '@hourly' })]);
    await sim.trigger('d', { date: '2023-12-20' });
    await sim.until('2024-01-02 01:00');
    expect(await spans(sim)).toEqual(['20T00-21T00', '01T00-02T00', '02T00-02T01']);
  });
});

describe('deploys under a running run', () => {
  const pipeline = (ids, version) =>
    daily({}, (d) => {
      const a = d.task('a', (ctx) => ctx.sleep('5m'));
      for (const id of ids) d.task(id, { after: a }, () => version);
    });

  test('the run keeps its graph and its code, and a later request takes the new graph', async () => {
    const sim = await begin(pipeline(['b'], 1));
    await sim.deploy([pipeline(['c', 'b'], 2)]);
    await sim.until('2024-01-02 01:00');
    expect(await taskStates(sim)).toEqual({ a: 'success', b: 'success' });
    await sim.clear('d', { date: '2024-01-01', tasks: 'c' });
    await sim.until('2024-01-02 02:00');
    expect((await firstRun(sim)).tasks).toMatchObject({
      a: { tries: 1 },
      b: { tries: 1, output: 1 },
      c: { state: 'success' },
    });
  });

  test('a cancelled run takes a graph that lacks the task that it stopped', async () => {
    const sim = await begin(pipeline(['b'], 1));
    await sim.cancel('d', { date: '2024-01-01' });
    await sim.deploy([daily({}, (d) => void d.task('c', ok))]);
    await sim.trigger('d');
    await sim.until(sim.now());
    expect(await taskStates(sim)).toEqual({ c: 'success' });
  });

  /** It has no pins, as if it were from before releases, and so runs the newest code. */
  async function unpinned() {
    let code = prepareCode([pipeline(['b'], 1)], {});
    const { engine, runUntil } = await deployedEngine(
      [pipeline(['b'], 1)],
      Date.UTC(2024, 0, 2),
      {},
      () => code,
    );
    await runUntil(engine.clock.now());
    const ref = { dag: 'd', run: '20240101T0000Z' };
    await update(engine, runRecords, ref, (run) => ({ ...run, releases: undefined }));
    return {
      async deploy(next) {
        code = prepareCode([next], {});
        await deployGraphs(engine, [next]);
      },
      async taskAt(time) {
        await runUntil(Date.parse(`2024-01-02T${time}Z`));
        return (await viewRun(engine, (await runRecords.read(engine.table, ref)).value)).tasks.b;
      },
      why: async () => why(engine, await readDag(engine, 'd'), { task: 'b' }),
      current: async () => (await readDag(engine, 'd')).state.release,
    };
  }

  test('in a run from before releases, a task that the code lacks fails after 15 minutes, and says so', async () => {
    const old = await unpinned();
    await old.deploy(pipeline([], 2));
    expect((await old.taskAt('00:19')).state).toBe('retrying');
    await old.taskAt('00:20');
    expect(await old.why()).toMatchObject({
      state: 'failed',
      reason: expect.stringMatching(/15m without its code.*no task "b"/),
    });
  });

  test.each([
    ['00:05:03', '00:05:04'],
    ['00:10', '00:11'],
  ])(
    'if its code returns at %s, it has run the newest release by %s, with no retries to spend',
    async (back, by) => {
      const old = await unpinned();
      await old.deploy(pipeline([], 2));
      expect((await old.taskAt(back)).state).toBe('retrying');
      await old.deploy(pipeline(['b', 'c'], 3));
      expect(await old.taskAt(by)).toMatchObject({
        state: 'success',
        output: 3,
        release: await old.current(),
      });
    },
  );
});
