import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { listEvents } from '../../src/engine/queries/list-events.ts';
import { retireOthers } from '../../src/engine/commands/deploy.ts';
import { dag } from '../../src/index.ts';
import { deployedEngine } from '../support/deployed-engine.js';
import { fail, ok, takes } from './helpers.js';

const options = {
  schedule: '30 17 * * *',
  timezone: 'America/New_York',
  firstRun: '2023-09-19',
  datedBy: 'end',
  deadline: '19:30',
};
const at = (time) => Date.parse(`2023-09-${time}-04:00`);

/** No scheduler works between two times, though tasks that are running go on. Resolves to the deadline events. */
async function acrossOutage(build, from, to, { meanwhile, until = to } = {}) {
  const { engine, runUntil } = await deployedEngine([dag('close', options, build)], at('19T12:00'));
  await runUntil(at(from));
  for (; engine.clock.now() < at(to); await setImmediate()) engine.clock.stepTowards(at(to));
  await meanwhile?.(engine);
  await runUntil(at(until) + 600_000);
  const { items } = await listEvents(engine, { limit: 100 });
  return items.flatMap(({ event }) => (event.type.startsWith('deadline') ? event : [])).reverse();
}

const noFile = (d) => d.task('load', { after: [d.sensor('source_file', () => false)] }, ok);
const miss = (day, task) => ({ type: 'deadline.missed', at: `2023-09-${day}T23:30:00.000Z`, task });

test.each(['19T17:00', '19T18:00'])(
  'an outage from %s hides no miss, and the sensor is named',
  async (from) => {
    expect(await acrossOutage(noFile, from, '19T21:00')).toMatchObject([miss(19, 'source_file')]);
  },
);

test('an outage of days yields one miss for each', async () => {
  expect(await acrossOutage(noFile, '19T17:00', '21T21:00')).toMatchObject(
    [19, 20, 21].map((day) => miss(day, 'source_file')),
  );
});

test('a DAG that is removed in an outage misses each interval that had ended by then, and one more', async () => {
  const meanwhile = (engine) => retireOthers(engine, [], 'No file exports it.');
  const events = await acrossOutage(noFile, '19T17:00', '21T21:00', { meanwhile, until: '25T21:00' });
  expect(events.filter(({ type }) => type === 'deadline.missed')).toMatchObject(
    [19, 20, 21, 22].map((day) => ({ at: miss(day).at })),
  );
});

test('a task that succeeded late during the outage is a miss, and then a recovery', async () => {
  const build = (d) => d.task('load', { timeout: '5h' }, takes('150m'));
  expect(await acrossOutage(build, '19T18:00', '19T21:00')).toMatchObject([
    { ...miss(19, 'load'), reason: expect.stringContaining('30m late') },
    { type: 'deadline.recovered', at: '2023-09-20T00:00:00.000Z', task: 'load' },
  ]);
});

test('a task that succeeded in time during the outage is no miss', async () => {
  const build = (d) => d.task('load', { timeout: '5h' }, takes('2h'));
  expect(await acrossOutage(build, '19T18:00', '19T21:00')).toEqual([]);
});

test('a skip that is decided after an outage counts from then, and not from the last result', async () => {
  const build = (d) => {
    d.task('load', { timeout: '1h' }, takes('30m'));
    d.task('report', { latestOnly: true, retries: 1, retryDelay: '1h' }, fail);
  };
  const events = await acrossOutage(build, '19T17:45', '20T17:35');
  expect(events.filter(({ run }) => run === events[0].run)).toMatchObject([
    { type: 'deadline.missed', at: miss(19).at },
    { type: 'deadline.recovered', at: '2023-09-20T21:35:00.000Z' },
  ]);
});
