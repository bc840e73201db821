/** Two DAGs that are made from each other: `b` from `a`, and `a` from the day before in `b`. */
import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { randomOf } from '../faults/random.js';

const work = (ctx) => ctx.sleep('9m');
const daily = (id, build, maxActiveRuns = 1) =>
  dag(id, { schedule: '@daily', start: '2024-01-01', catchup: 'all', maxActiveRuns }, build);

const links = {
  read: (d, dag, offset) => ({ reads: ['source', { dataset: dag, offset }] }),
  wait: (d, dag, offset) => ({ reads: 'source', after: d.wait('wait', { dag, task: 't', offset }) }),
};

function linked(id, link, other, offset, maxActiveRuns) {
  function build(d) {
    d.task('t', { writes: id, ...link(d, other, offset) }, work);
    d.task('u', work);
  }
  return daily(id, build, maxActiveRuns);
}

async function afterFiveDays(dags) {
  const config = { datasets: { source: { external: true } } };
  const sim = await simulate(dags, { now: '2024-01-01', config });
  await sim.touch('source', { from: '2024-01-01', to: '2024-01-09' });
  await sim.until('2024-01-06 06:00');
  return sim;
}

const statesOf = async (sim, id) => (await sim.runs(id)).map(({ state }) => state);
const ALL_WELL = Array(5).fill('success');

test.each(Object.keys(links))(
  'a run gives way to an earlier one that its %s needs by way of another DAG',
  async (kind) => {
    const sim = await afterFiveDays([linked('a', links[kind], 'b', '-1d'), linked('b', links[kind], 'a')]);
    await sim.mark('b', 'failed', { date: '2024-01-03', tasks: 't' });
    for (const id of ['a', 'b']) await sim.clear(id, { date: '2024-01-04' });
    await sim.until('2024-01-06 07:00');
    await sim.clear('b', { date: '2024-01-03' });
    await sim.until('2024-01-06 08:00');
    expect([await statesOf(sim, 'a'), await statesOf(sim, 'b')]).toEqual([ALL_WELL, ALL_WELL]);
  },
);

test('a run keeps its slot while it waits for a DAG that is not made from its own', async () => {
  const a = daily('a', (d) => d.task('t', { reads: 'source', writes: 'a' }, work));
  const sim = await afterFiveDays([a, linked('b', links.read, 'a')]);
  await sim.mark('a', 'failed', { date: '2024-01-04' });
  await sim.clear('b', { date: '2024-01-04' });
  await sim.until('2024-01-06 07:00');
  await sim.clear('b', { date: '2024-01-03' });
  await sim.until('2024-01-06 08:00');
  expect((await statesOf(sim, 'b')).slice(2, 4)).toEqual(['queued', 'running']);
});

test('a refresh and clears in any order all come to an end', async () => {
  for (const seed of [...Array(12).keys(), 128]) {
    const random = randomOf(seed);
    const day = (last) => `2024-01-0${random.between(1, last)}`;
    const sim = await afterFiveDays([
      linked('a', links.read, 'b', '-1d', random.between(1, 2)),
      linked('b', links.read, 'a', undefined, random.between(1, 2)),
    ]);
    await sim.touch('source', { date: day(3) });
    const refreshesAt = random.between(0, 3);
    for (let step = 0; step < 6; step++) {
      if (step === refreshesAt) await sim.refresh({ maxRuns: random.between(1, 3) });
      await sim.clear(random.pick(['a', 'b']), { date: day(5), tasks: random.pick(['t', 'u', '.*']) });
      await sim.until(new Date(sim.now().getTime() + random.pick([0, 3, 12]) * 60_000));
    }
    await sim.until('2024-01-06 20:00');
    const refreshes = (await sim.backfills()).map(({ state }) => state);
    expect([await statesOf(sim, 'a'), await statesOf(sim, 'b'), refreshes], `seed ${seed}`).toEqual([
      ALL_WELL,
      ALL_WELL,
      ['success'],
    ]);
  }
});
