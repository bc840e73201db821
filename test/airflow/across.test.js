import { expect, test } from 'vitest';
import { dag } from '../../dist/src/index.js';
import { tasksOf } from '../support/project.js';
import { begin } from './support.js';

const at = (time) => `2024-03-${time}:00+00:00`;
const outputsOf = async (sim, id, task = 'dates') =>
  (await sim.runs(id)).map(({ tasks }) => tasks[task].output);
const typescript = (options) => dag('typescript', options, (d) => d.task('t', (ctx) => ctx.sleep('5m')));

test("each timetable gives Airflow's logical dates and intervals", async () => {
  const sim = await begin('across.py', ['early', 'intervals', 'periods', 'once'], {
    now: '2024-03-06 01:00',
  });
  await sim.later(5);
  const id = (time) => `scheduled__2024-03-${time}:00+00:00`;
  expect(await outputsOf(sim, 'early')).toEqual(
    ['04', '05'].map((day) => [id(`${day}T02:00`), ...Array(3).fill(at(`${day} 02:00`)), {}]),
  );
  expect(await outputsOf(sim, 'intervals')).toEqual([
    [id('05T23:00'), at('04 23:00'), at('04 23:00'), at('05 23:00'), {}],
  ]);
  expect((await outputsOf(sim, 'once'))[0][1]).toBe(at('04 00:00'));
  const periods = await sim.runs('periods');
  expect(periods.map(({ interval }) => interval.end.slice(8, 16))).toEqual([
    '04T00:00',
    '04T10:00',
    '04T20:00',
  ]);
  expect(periods.map(({ tasks }) => tasks.dates.state)).toEqual(['skipped', 'skipped', 'skipped']);
});

test('a task sees earlier runs', async () => {
  const sim = await begin('across.py', 'early', { now: '2024-03-04 03:00' });
  await sim.until('2024-03-05 03:00');
  expect((await outputsOf(sim, 'early', 'history')).map(([previous]) => previous)).toEqual([
    'None',
    at('04 02:00'),
  ]);
});

test('an ExternalTaskSensor finds the run of exactly its logical date, in either language', async () => {
  const sim = await begin('across.py', ['early', 'late'], {
    now: '2024-03-05 04:00',
    others: [typescript({ schedule: '@daily' })],
  });
  await sim.later(90);
  expect(tasksOf((await sim.runs('late'))[0])).toEqual({
    task: 'success',
    run: 'success',
    ours: 'success',
    no_such_date: 'failed',
  });
});

test('a TriggerDagRunOperator starts a run with its date and conf, and refuses to start it twice', async () => {
  const sim = await begin('across.py', ['parent', 'child', 'told'], {
    now: '2024-03-05 00:30',
    slots: 1,
    others: [typescript({})],
  });
  await sim.later(10);
  expect(tasksOf((await sim.runs('parent'))[0])).toEqual({
    dated: 'success',
    next: 'success',
    ours: 'success',
  });
  const dated = at('05 00:00');
  expect(await outputsOf(sim, 'child')).toEqual([
    ['manual__2024-03-05T00:00:00+00:00', dated, dated, dated, { day: '2024-03-05' }],
  ]);
  await sim.trigger('told');
  await sim.clear('parent', { date: '2024-03-05' });
  await sim.later(10);
  expect(await outputsOf(sim, 'told', 'get')).toEqual(['2024-03-05']);
  expect((await sim.tasksOf('parent')).dated).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('exists already'),
  });
  expect((await sim.runs('typescript')).map(({ state }) => state)).toEqual(['success', 'success']);
});

test('a TypeScript DAG waits for, and starts, an Airflow one', async () => {
  const ours = dag('ours', { schedule: '0 2 * * *' }, (d) =>
    d.trigger('start', {
      dag: 'child',
      conf: { from: 'ours' },
      after: d.wait('early', { dag: 'early', task: 'dates', match: 'time' }),
    }),
  );
  const sim = await begin('across.py', ['early', 'child'], { now: '2024-03-04 03:00', others: [ours] });
  await sim.later(5);
  expect((await sim.runs('ours'))[0].state).toBe('success');
  expect((await outputsOf(sim, 'child'))[0].at(-1)).toEqual({ from: 'ours' });
});

test('a backfill runs the logical dates that it names', async () => {
  const sim = await begin('across.py', 'early', { now: '2024-03-04 03:00' });
  await sim.backfill('early', { from: '2024-02-01', to: '2024-02-02' });
  await sim.later(5);
  expect((await outputsOf(sim, 'early')).map(([, date]) => date.slice(0, 16))).toEqual([
    '2024-02-01 02:00',
    '2024-02-02 02:00',
    '2024-03-04 02:00',
  ]);
});

test('assets start their DAGs, which see the events and their extras', async () => {
  const sim = await begin('assets.py', ['orders', 'prices', 'either', 'both'], { now: '2024-03-05 01:00' });
  await sim.later(5);
  const order = ['orders', 's3://lake/orders', { team: 'sales' }, { day: '2024-03-05' }, 'orders', 'load'];
  expect(await outputsOf(sim, 'either', 'events')).toEqual([['asset_triggered', null, 1, [order]]]);
  expect(await sim.runs('both')).toEqual([]);
  await sim.trigger('prices');
  await sim.later(5);
  const price = ['prices', 'prices', {}, {}, 'prices', 'load'];
  expect(await outputsOf(sim, 'both', 'events')).toEqual([['asset_triggered', null, 1, [order, price]]]);
  expect(await sim.runs('either')).toHaveLength(2);
});

test('an ExternalTaskSensor is stale once the run that it found has run again, and a refresh mends that', async () => {
  const sim = await begin('across.py', ['early', 'late'], {
    now: '2024-03-05 04:00',
    others: [typescript({ schedule: '@daily' })],
  });
  await sim.later(90);
  const stale = async () => (await sim.stale()).map(({ dag: id, task }) => `${id}.${task}`).sort();
  expect(await stale()).toEqual([]);
  const again = async (id, date) => {
    await sim.clear(id, { from: date, to: date });
    await sim.later(10);
  };
  await again('early', '2024-03-04');
  expect(await stale()).toEqual([]);
  await again('early', '2024-03-05');
  await again('typescript', '2024-03-04');
  expect(await stale()).toEqual(['late.ours', 'late.run', 'late.task']);
  await sim.refresh();
  await sim.later(10);
  expect(await stale()).toEqual([]);
});
