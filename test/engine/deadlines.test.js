import { describe, expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { begin, daily, fail, FIRST, ok, takes } from './helpers.js';

const deadlineEvents = async (sim) => (await sim.events()).filter(({ type }) => type.startsWith('deadline.'));
const misses = async (sim) => (await deadlineEvents(sim)).filter(({ type }) => type === 'deadline.missed');
/** As in `missed 01-02T02:00 load`. */
const told = async (sim) =>
  (await deadlineEvents(sim)).map(({ type, at, task }) => `${type.slice(9)} ${at.slice(5, 16)} ${task}`);

async function firstDay(definition) {
  const sim = await begin(definition);
  await sim.until('2024-01-02T23:00Z');
  return sim;
}

describe('daily from 19 September 2023, between 5:30 and 7:30 PM in New York', () => {
  const marketClose = (hasFile) =>
    dag(
      'close',
      {
        schedule: '30 17 * * *',
        timezone: 'America/New_York',
        firstRun: '2023-09-19',
        datedBy: 'end',
        deadline: { by: '19:30', remediation: 'Ask for {date}: {dag}, {task}, {run}, {other}.' },
      },
      (d) => {
        const file = d.sensor('source_file', { every: '10m', timeout: '3h' }, hasFile);
        d.task('load', { after: [file] }, ok);
      },
    );
  const after = (hours) => (ctx) => ctx.now() - ctx.interval.end >= hours * 3_600_000;

  test('first runs on that Tuesday at 17:30, and with no file misses once, at 19:30, naming the sensor', async () => {
    const sim = await simulate([marketClose(() => false)], { now: '2023-09-15' });
    await sim.until('2023-09-19T23:29:59Z');
    expect(await sim.runs('close')).toMatchObject([{ startedAt: '2023-09-19T21:30:00.000Z' }]);
    expect(await deadlineEvents(sim)).toEqual([]);
    await sim.until('2023-09-19T23:30Z');
    const [miss] = await deadlineEvents(sim);
    expect(miss).toMatchObject({
      type: 'deadline.missed',
      at: '2023-09-19T23:30:00.000Z',
      task: 'source_file',
      reason: expect.stringContaining('The sensor source_file is still waiting.'),
      remediation: 'Ask for 2023-09-19: close, source_file, 20230918T2130Z, {other}.',
    });
    await sim.until('2023-09-20T21:00Z');
    expect(await deadlineEvents(sim)).toEqual([miss]);
  });

  test('raises nothing when the file is on time, even after days on which it was late', async () => {
    const hasFile = (ctx) => after(ctx.date < '2023-09-21' ? 2.5 : 1.5)(ctx);
    const sim = await simulate([marketClose(hasFile)], { now: '2023-09-19' });
    await sim.until('2023-09-25');
    expect(await told(sim)).toEqual([
      'missed 09-19T23:30 source_file',
      'recovered 09-20T00:00 source_file',
      'missed 09-20T23:30 source_file',
      'recovered 09-21T00:00 source_file',
    ]);
  });

  test.each([
    ['2023-11-04T12:00Z', '2023-11-06T12:00Z', ['11-04T23:30', '11-06T00:30']],
    ['2024-03-09T12:00Z', '2024-03-11T12:00Z', ['03-10T00:30', '03-10T23:30']],
  ])('keeps to 19:30 across the clock change after %s', async (now, end, times) => {
    const sim = await simulate([marketClose(() => false)], { now });
    await sim.until(end);
    expect(await told(sim)).toEqual(times.map((time) => `missed ${time} source_file`));
  });
});

describe('a miss names its cause', () => {
  test('a task that is running, for the deadline of its child', async () => {
    const sim = await firstDay(
      daily({}, (d) =>
        d.task('b', { after: [d.task('a', { timeout: '5h' }, takes('3h'))], deadline: '2h' }, ok),
      ),
    );
    expect(await told(sim)).toEqual(['missed 01-02T02:00 b', 'recovered 01-02T03:00 b']);
    expect((await misses(sim))[0].reason).toContain('Blocked by a (running): Try 1 has been running since');
  });

  test('a task that is queued', async () => {
    const build = (d) => {
      d.task('hog', { timeout: '5h', priority: 1 }, takes('3h'));
      d.task('a', { deadline: '2h' }, ok);
    };
    const sim = await begin(daily({}, build), { slots: 1 });
    await sim.until('2024-01-02T04:00Z');
    expect((await misses(sim))[0].reason).toContain('Blocked by a (queued): It is queued');
  });

  test('a pause, each day, and each recovers when the DAG catches up', async () => {
    const sim = await begin(daily({ deadline: '2h', startPaused: true }));
    await sim.until('2024-01-03T12:00Z');
    expect((await misses(sim)).map(({ reason }) => reason)).toEqual(
      Array(2).fill(expect.stringMatching(/a has not begun.*The DAG is paused/)),
    );
    await sim.resume('d');
    await sim.until('2024-01-03T13:00Z');
    expect((await told(sim)).slice(2)).toEqual(Array(2).fill('recovered 01-03T12:00 a'));
  });

  test('no free run slot', async () => {
    const sim = await begin(
      daily({ deadline: '2h', maxActiveRuns: 1 }, (d) => d.task('a', { timeout: '3d' }, takes('2d'))),
    );
    await sim.until('2024-01-03T03:00Z');
    expect((await misses(sim))[1].reason).toContain('maxActiveRuns is 1, held by 2024-01-01');
  });

  test('a DAG that is no longer deployed', async () => {
    const sim = await firstDay(daily({ deadline: '2h' }));
    await sim.deploy([]);
    await sim.until('2024-01-03T03:00Z');
    expect(await misses(sim)).toMatchObject([{ reason: expect.stringContaining('no longer deployed') }]);
  });

  test('a removed DAG misses once and no more, and is watched again when it returns', async () => {
    const definition = daily({ deadline: '2h', startPaused: true });
    const sim = await begin(definition);
    await sim.until('2024-01-02T23:00Z');
    await sim.deploy([]);
    await sim.until('2024-01-09T12:00Z');
    await sim.deploy([definition]);
    await sim.until('2024-01-10T12:00Z');
    expect((await misses(sim)).map(({ at }) => at.slice(5, 10))).toEqual(['01-02', '01-03', '01-10']);
  });

  test('a run that is partial', async () => {
    const sim = await begin(
      daily({ deadline: '2h', startPaused: true }, (d) => ['a', 'b'].map((id) => d.task(id, ok))),
    );
    await sim.mark('d', 'success', { ...FIRST, tasks: 'a' });
    await sim.until('2024-01-02T03:00Z');
    expect(await misses(sim)).toMatchObject([{ task: 'b', reason: expect.stringContaining('No request') }]);
  });
});

describe('what meets a deadline', () => {
  const chain = (first, dagOptions, lastOptions) =>
    daily(dagOptions, (d) => {
      const middle = d.task('middle', { after: [first(d)], shadow: true }, ok);
      d.task('last', { after: [d.task('next', { after: [middle] }, ok)], ...lastOptions }, ok);
    });
  const timesOut = (d) => d.sensor('file', { timeout: '1h', every: '30m', softFail: true }, () => false);

  test('a skip on purpose does, however far down it is passed', async () => {
    const skips = (d) => d.task('a', (ctx) => ctx.skip());
    expect(await told(await firstDay(chain(skips, { deadline: '2h' }, { deadline: '2h' })))).toEqual([]);
  });

  test("a skip that stems from a sensor's timeout does not, on a task or on a DAG", async () => {
    const sim = await firstDay(chain(timesOut, { deadline: '3h' }, { deadline: '2h' }));
    expect((await told(sim)).slice(2)).toEqual(['missed 01-02T02:00 last', 'missed 01-02T03:00 file']);
    expect((await misses(sim))[0].reason).toContain('Blocked by file (skipped): It timed out');
    await sim.mark('d', 'success', { ...FIRST, tasks: 'file' });
    await sim.until('2024-01-02T23:30Z');
    expect(await told(sim)).toHaveLength(4);
  });

  test('a run that goes on without its sensor does', async () => {
    const build = (d) => d.task('a', { after: [timesOut(d)], rule: 'none_failed' }, ok);
    expect(await told(await firstDay(daily({ deadline: '2h' }, build)))).toEqual([]);
  });

  test('a success in time stays met through a clear that fails', async () => {
    const sim = await begin(daily({ deadline: '2h' }, (d) => d.task('a', (ctx) => ctx.try > 1 && fail())));
    await sim.clear('d', FIRST);
    await sim.until('2024-01-02T23:00Z');
    expect(await sim.runs('d')).toMatchObject([{ state: 'failed' }]);
    expect(await told(sim)).toEqual([]);
  });

  test('a clear does not disarm it, and data that comes months later is a recovery', async () => {
    const build = (d) => d.task('a', (ctx) => ctx.try < 3 && fail());
    const sim = await begin(daily({ deadline: '2h', end: '2024-01-01' }, build));
    await sim.clear('d', FIRST);
    await sim.until('2024-06-01');
    await sim.clear('d', FIRST);
    await sim.until('2024-06-02');
    expect(await told(sim)).toEqual([
      'at_risk 01-02T00:00 a',
      'missed 01-02T02:00 a',
      'recovered 06-01T00:00 a',
    ]);
  });

  test("a shadow holds up no DAG's deadline, and its own tells only its own callback", async () => {
    const heard = [];
    const on = (who) => ({ 'deadline.missed': ({ task }) => void heard.push(`${who} ${task}`) });
    const sim = await firstDay(
      daily({ deadline: '2h', on: on('dag') }, (d) => {
        const options = { shadow: true, timeout: '5h', deadline: '1h', on: on('task') };
        d.task('a', { after: [d.task('new', options, takes('3h'))] }, ok);
      }),
    );
    expect(await told(sim)).toEqual(['missed 01-02T01:00 new', 'recovered 01-02T03:00 new']);
    expect(heard).toEqual(['task new']);
  });
});

describe('which intervals have one', () => {
  const paused = (options) => daily({ deadline: '2h', startPaused: true, ...options });
  const missTimes = async (sim, end) => {
    await sim.until(end);
    return (await misses(sim)).map(({ at }) => at.slice(5, 13));
  };

  test('none of skipDates, none before start and none after end', async () => {
    const sim = await begin(paused({ start: '2024-01-03', end: '2024-01-05', skipDates: ['2024-01-04'] }));
    expect(await missTimes(sim, '2024-01-10')).toEqual(['01-04T02', '01-06T02']);
  });

  test('none that passed before the DAG was first seen, but each that had not', async () => {
    const options = { deadline: '50h', catchup: 'all', start: '2023-12-01' };
    const sim = await begin(paused(options), { now: '2024-01-02T12:00Z' });
    expect(await missTimes(sim, '2024-01-04T12:00Z')).toEqual(['01-03T02', '01-04T02']);
  });

  test("each that catchup 'latest' passes over", async () => {
    const sim = await begin(paused({ catchup: 'latest', deadline: '30h' }));
    await sim.until('2024-01-03T01:00Z');
    await sim.resume('d');
    expect(await missTimes(sim, '2024-01-05')).toEqual(['01-03T06']);
    expect((await misses(sim))[0].reason).toContain('passed it over');
  });

  test('an edit of the deadline or the schedule holds from the next interval to end', async () => {
    const broken = (options) => daily(options, (d) => d.task('a', fail));
    const sim = await begin(broken({ deadline: '2h' }));
    await sim.deploy([broken({ schedule: '0 12 * * *', deadline: '5h' })]);
    expect(await missTimes(sim, '2024-01-03T20:00Z')).toEqual(['01-02T02', '01-03T17']);
  });

  test.each([
    ['the deadline', { deadline: '50h' }],
    ['the end of its interval', { deadline: '2h', schedule: '0 0 1,3 * *' }],
  ])('a recovery counts from the time that was missed, though an edit has moved %s', async (_, edit) => {
    const sim = await begin(paused({ deadline: '2h' }));
    await sim.until('2024-01-02T03:00Z');
    await sim.deploy([paused(edit)]);
    await sim.until('2024-01-03T01:00Z');
    await sim.trigger('d', { date: '2024-01-01' });
    await sim.resume('d');
    await sim.until('2024-01-03T01:30Z');
    const recovery = (await deadlineEvents(sim)).find(({ type }) => type === 'deadline.recovered');
    expect(recovery.at).toBe('2024-01-03T01:00:00.000Z');
    expect(recovery.reason).toMatch(/was due by 2024-01-02 02:00.*was done 23h late/);
  });

  test('a deadline that is added, or comes back, does not reach into the past, even by a rerun', async () => {
    const broken = (options) => daily(options, (d) => d.task('a', fail));
    const sim = await firstDay(broken({ deadline: '2h' }));
    await sim.deploy([broken({})]);
    await sim.until('2024-01-05T12:00Z');
    await sim.deploy([broken({ deadline: '2h' })]);
    await sim.clear('d', { date: '2024-01-04' });
    expect(await missTimes(sim, '2024-01-06T12:00Z')).toEqual(['01-02T02', '01-06T02']);
  });

  test('each of 300 tasks is reported once', async () => {
    const ids = Array.from({ length: 300 }, (_, at) => `t${at}`);
    const sim = await firstDay(
      daily({ startPaused: true }, (d) => ids.map((id) => d.task(id, { deadline: '2h' }, ok))),
    );
    expect((await misses(sim)).map(({ task }) => task).sort()).toEqual(ids.sort());
  });
});

describe('early warning', () => {
  /** Two tasks of 30 minutes, due in 80. On 4 January the first takes `slow`. */
  const pair = (slow) =>
    daily({ deadline: '80m', defaults: { timeout: '5h' } }, (d) => {
      const a = d.task('a', (ctx) => ctx.sleep(ctx.date === '2024-01-04' ? slow : '30m'));
      d.task('b', { after: [a] }, takes('30m'));
    });

  test('comes once, as soon as a task on the way has failed for good', async () => {
    const sim = await firstDay(
      daily({}, (d) => {
        d.task('aside', fail);
        d.task('b', { after: [d.task('a', { retries: 1, retryDelay: '10m' }, fail)], deadline: '2h' }, ok);
      }),
    );
    expect(await told(sim)).toEqual(['at_risk 01-02T00:10 b', 'missed 01-02T02:00 b']);
    expect((await deadlineEvents(sim))[0].reason).toMatch(/Blocked by a \(failed\).*Broken/);
  });

  test('comes once, while the slow task still runs, when recent durations say so', async () => {
    const sim = await begin(pair('2h'));
    await sim.until('2024-01-05T00:50Z');
    expect(await deadlineEvents(sim)).toMatchObject([
      { type: 'deadline.at_risk', task: 'a', reason: expect.stringContaining('is expected at') },
    ]);
    await sim.until('2024-01-08');
    expect((await told(sim)).slice(1)).toEqual(['missed 01-05T01:20 a', 'recovered 01-05T02:30 a']);
  });

  test('does not come for a delay that there is room for', async () => {
    const sim = await begin(pair('38m'));
    await sim.until('2024-01-06');
    expect(await told(sim)).toEqual([]);
  });

  test('status shows the deadline, the expected finish and the next deadline', async () => {
    const sim = await begin(pair('30m'));
    expect((await sim.status('d')).deadlines).toMatchObject([{ state: 'pending', expectedAt: null }]);
    await sim.until('2024-01-03T00:10Z');
    expect(await sim.status('d')).toMatchObject({
      deadlines: [{ task: null, at: '2024-01-03T01:20:00.000Z', expectedAt: '2024-01-03T01:00:00.000Z' }],
      next: { deadlines: [{ task: null, at: '2024-01-04T01:20:00.000Z' }] },
    });
    await sim.until('2024-01-03T02:00Z');
    expect((await sim.status('d')).deadlines).toMatchObject([
      { state: 'met', expectedAt: null, deliveredAt: '2024-01-03T01:00:00.000Z' },
    ]);
  });
});
