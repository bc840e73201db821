import { describe, expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { ok, oneTask, simulateTo, SINCE, stateOn } from './helpers.js';

const writer = (run, options) => oneTask('w', { writes: ['a'] }, run, options);
const failingOn = (date) => (ctx) => {
  if (ctx.date === date && ctx.try === 1) throw new Error('Broken.');
};
const waiter = (wait, options) =>
  dag('r', { schedule: '@daily', ...SINCE, ...options }, (d) => d.wait('t', { dag: 'w', ...wait }));
const awaited = async (sim, date) =>
  (await sim.runs('r')).find((run) => run.date === date).tasks.t.output?.map((one) => one.date.slice(5));

test('a window waits for each of its days, says which is missing, and goes on once that is repaired', async () => {
  const reader = oneTask('r', { reads: [{ dataset: 'a', window: '3d' }] });
  const sim = await simulateTo('2024-01-08', [reader, writer(failingOn('2024-01-03'))]);
  const states = async () => (await sim.runs('r')).map(({ tasks }) => tasks.t.state[0]).join('');
  expect(await states()).toBe('sspppss');
  const why = await sim.why('r', { date: '2024-01-05', task: 't' });
  expect(why.reason).toMatch(
    /reads a, and waits for t in w, which for 2024-01-03 .* failed. It lacks 1 of 3/,
  );
  expect(why.causes).toMatchObject([{ dag: 'w', date: '2024-01-03', state: 'failed' }]);
  await sim.clear('w', { date: '2024-01-03' });
  await sim.work();
  expect(await states()).toBe('sssssss');
});

test('a read waits for every writer, and for a task of its own run', async () => {
  const both = dag('r', { schedule: '@daily', ...SINCE }, (d) => {
    d.task('t', { reads: 'a' }, ok);
    d.task('own', { writes: 'a' }, (ctx) => ctx.sleep(ctx.date.endsWith('1') ? '5m' : '1m'));
  });
  const sim = await simulateTo('2024-01-03', [both, writer((ctx) => ctx.sleep('3m'))]);
  await sim.work();
  expect((await sim.runs('r')).map(({ tasks }) => tasks.t.startedAt.slice(11, 16))).toEqual([
    '00:05',
    '00:03',
  ]);
});

test.each([
  [{ window: '3d' }, ['01-03', '01-04', '01-05']],
  [{ offset: '-2d' }, ['01-03']],
  [{ offset: ' − 1 day', window: '2d' }, ['01-03', '01-04']],
  [{ offset: '+1d' }, ['01-06']],
  [{ window: '30d' }, ['01-01', '01-02', '01-03', '01-04', '01-05']],
  [{ offset: '-30d' }, []],
])('a wait with %j takes %j', async (wait, dates) => {
  const sim = await simulateTo('2024-01-08', [waiter(wait), writer()]);
  expect(await awaited(sim, '2024-01-05')).toEqual(dates);
});

test('a week has seven days when the clocks change', async () => {
  const zone = { timezone: 'America/New_York', start: '2024-03-01' };
  const sim = await simulateTo('2024-03-14', [waiter({ window: '7d' }, zone), writer(ok, zone)]);
  expect(await awaited(sim, '2024-03-11')).toHaveLength(7);
});

test('a window does not wait for days from before a new writer was deployed', async () => {
  const live = { start: undefined, catchup: undefined };
  const sim = await simulateTo('2024-01-08', [waiter({ window: '7d' }, live), writer(ok, live)]);
  expect(await awaited(sim, '2024-01-07')).toEqual(['01-07']);
});

test('a dataset can pass from one writer to another', async () => {
  const next = oneTask('next', { writes: 'a' }, ok, { start: '2024-01-03' });
  const sim = await simulateTo('2024-01-06', [
    oneTask('r', { reads: 'a' }),
    writer(ok, { end: '2024-01-02' }),
    next,
  ]);
  expect((await sim.runs('r')).map(({ state }) => state)).toEqual(Array(5).fill('success'));
});

describe('two DAGs that run once a date', () => {
  const pair = (match) => [
    waiter({ match }, { schedule: '0 2 * * *' }),
    writer(ok, { schedule: '0 4 * * *' }),
  ];

  test('must say how they pair, if time gives another date', async () => {
    await expect(simulate(pair())).rejects.toThrow(
      /for 2024-01-01 would take that of w for 2023-12-31.*match: 'date'/,
    );
  });

  test.each([
    ['date', '01-03'],
    ['time', '01-02'],
  ])('pair by %s', async (match, date) => {
    expect(await awaited(await simulateTo('2024-01-06', pair(match)), '2024-01-03')).toEqual([date]);
  });

  test.each([
    ['0 4 * * *', '0 2 * * *'],
    ['0 2 * * *', '@monthly'],
    ['@monthly', '0 4 * * *'],
    ['0 2 * * *', '@hourly'],
  ])('need not say so for %s and %s', async (own, other) => {
    await expect(
      simulate([waiter({}, { schedule: own }), writer(ok, { schedule: other })]),
    ).resolves.toBeDefined();
  });
});

test.each([
  [
    'read',
    (d) => d.task('t', { writes: 'a', reads: { dataset: 'a', offset: '-1d' } }, failingOn('2024-01-02')),
  ],
  [
    'wait',
    (d) => d.task('t', { after: d.wait('past', { dag: 'r', offset: '-1d' }) }, failingOn('2024-01-02')),
  ],
])("a %s for the DAG's own past gives its only run slot to the run that it waits for", async (_, build) => {
  const sim = await simulateTo('2024-01-05', [
    dag('r', { schedule: '@daily', ...SINCE, maxActiveRuns: 1 }, build),
  ]);
  expect(await stateOn(sim, 'r', '2024-01-03')).toBe('pending');
  await sim.clear('r', { date: '2024-01-02' });
  await sim.work();
  expect((await sim.runs('r')).map(({ state }) => state)).toEqual(Array(4).fill('success'));
});

test('a mapped task waits for its read before any item begins', async () => {
  const reader = oneTask('r', { reads: 'a', each: [1, 2] }, (ctx) => ctx.now().getUTCMinutes());
  const sim = await simulateTo('2024-01-02', [reader, writer((ctx) => ctx.sleep('7m'))]);
  await sim.work();
  expect((await sim.runs('r'))[0].tasks.t.output).toEqual([7, 7]);
});

test('datasets lists writers, readers and the latest partition, and an external read never waits', async () => {
  const reader = oneTask('r', { reads: ['s3://lake/x', { dataset: 'a', window: '7d' }] });
  const config = { datasets: { 's3://lake/x': { external: true } } };
  const sim = await simulateTo('2024-01-04', [reader, writer(failingOn('2024-01-03'))], { config });
  expect(await stateOn(sim, 'r', '2024-01-02')).toBe('success');
  expect(await sim.datasets()).toMatchObject([
    {
      name: 'a',
      writers: [{ dag: 'w', task: 't' }],
      readers: [{ dag: 'r', task: 't', window: '7d' }],
      latest: { date: '2024-01-02' },
    },
    { name: 's3://lake/x', external: true, latest: null },
  ]);
});

test('retention keeps the days that a coming window needs', async () => {
  const dags = [waiter({ window: '7d' }), writer()];
  const sim = await simulateTo('2024-01-02', dags, { config: { retention: '2d' } });
  await sim.until('2024-01-20');
  expect(await awaited(sim, '2024-01-19')).toHaveLength(7);
  expect((await sim.runs('w')).length).toBeLessThan(12);
});

const chained = (id, reads, writes) => oneTask(id, { reads, writes });

test.each([
  [
    [oneTask('r', { reads: 'orders' }), oneTask('w', { writes: 'order' })],
    /No task writes .*Did you mean "order"/,
  ],
  [[chained('x', 'b', 'a'), chained('y', 'a', 'b')], /cycle.*x\/t → y\/t → x\/t/],
  [[chained('x', { dataset: 'a', window: '7d' }, 'a')], /cycle.*x\/t → x\/t/],
  [
    [chained('x', { dataset: 'b', offset: '-1d' }, 'a'), chained('y', { dataset: 'a', offset: '+1d' }, 'b')],
    /cycle/,
  ],
  [[oneTask('r', { reads: 'a' }), dag('w', (d) => d.task('t', { writes: 'a' }, ok))], /has no intervals/],
  [[oneTask('r', { reads: { dataset: 'a', windw: '7d' } }), writer()], /Did you mean "window"/],
  [[oneTask('r', { reads: { window: '7d' } })], /needs a dataset/],
  [
    [oneTask('r', { reads: { dataset: 'a', window: '3650d' } }), writer(ok, { schedule: '* * * * *' })],
    /limit of 200,000/,
  ],
  [[oneTask('w', { writes: 'a b' })], /holds " "/],
  [[oneTask('w', { writes: 'a', shadow: true })], /shadow task cannot write/],
  [[waiter({ dag: undefined, for: '1h', window: '1d' })], /window: It does nothing/],
  [[waiter({ dag: 'r', offset: '1d' })], /cannot wait for itself.*'-1d'/],
])('mistake %# is refused', async (dags, message) => {
  await expect(simulate(dags)).rejects.toThrow(message);
});

test('a cycle that goes into the past is none', async () => {
  const sim = await simulateTo('2024-01-04', [
    chained('x', { dataset: 'b', offset: '-1d' }, 'a'),
    chained('y', 'a', 'b'),
  ]);
  expect(await stateOn(sim, 'y', '2024-01-03')).toBe('success');
});
