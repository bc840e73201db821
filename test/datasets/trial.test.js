/** The example of a restatement, held to totals that are worked out from the raw files alone. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import dags from '../../examples/restatement/dags/sales.ts';
import { deliver } from '../../examples/restatement/vendor.js';
import { simulate } from 'millrace/testing';

function filesIn(data, folder) {
  const sum = (name) =>
    readFileSync(join(data, folder, name), 'utf8')
      .split('\n')
      .reduce((all, line) => all + Number(line), 0);
  return readdirSync(join(data, folder))
    .filter((name) => !name.startsWith('.'))
    .map((name) => [name, sum(name)]);
}

function wrongPartitions(data) {
  const raw = filesIn(data, 'raw');
  const daysBack = (date, days) => new Date(Date.parse(date) - days * 86_400_000).toISOString().slice(0, 10);
  const belongs = {
    hours: (name, hour) => hour === name,
    days: (name, hour) => hour.startsWith(name),
    weeks: (name, hour) => hour >= daysBack(name, 6) && hour < daysBack(name, -1),
    months: (name, hour) => hour.startsWith(name.slice(0, 7)),
  };
  const all = Object.entries(belongs).flatMap(([folder, test]) =>
    filesIn(data, folder).map(([name, found]) => ({
      name: `${folder}/${name}`,
      isWrong: found !== raw.reduce((sum, [hour, sales]) => sum + (test(name, hour) ? sales : 0), 0),
    })),
  );
  expect(all).toHaveLength(744 + 31 + 31 + 1);
  return all.filter(({ isWrong }) => isWrong).map(({ name }) => name);
}

test('after three days are restated, stale lists exactly the wrong partitions, and one refresh repairs them', async () => {
  const sim = await simulate(dags, { now: '2024-04-02' });
  deliver(sim.data);
  await sim.until('2024-04-02 01:00');
  expect([wrongPartitions(sim.data), await sim.stale()]).toEqual([[], []]);

  deliver(sim.data, true);
  // The fourth day runs again too, but its totals are the same.
  await sim.clear('hourly', { from: '2024-03-05', to: '2024-03-08' });
  await sim.until('2024-04-02 02:00');
  const folders = { daily: 'days', weekly: 'weeks', monthly: 'months' };
  const stale = (await sim.stale()).map(({ dag, date }) => `${folders[dag]}/${date}`);
  expect(stale).toEqual(wrongPartitions(sim.data));
  expect((await sim.refresh({ dryRun: true })).refresh.dags).toEqual([
    { dag: 'daily', runs: 3, from: '2024-03-05', to: '2024-03-07' },
    { dag: 'weekly', runs: 9, from: '2024-03-05', to: '2024-03-13' },
    { dag: 'monthly', runs: 1, from: '2024-03-01', to: '2024-03-01' },
  ]);

  await sim.refresh();
  await sim.until('2024-04-02 03:00');
  expect([wrongPartitions(sim.data), await sim.stale()]).toEqual([[], []]);
  expect(await sim.backfills()).toMatchObject([
    { kind: 'refresh', state: 'success', runs: { succeeded: 13 } },
  ]);
  const tries = [];
  for (const [dag, folder] of Object.entries(folders))
    for (const { date, tasks } of await sim.runs(dag))
      if (tasks.sum.tries > 1) tries.push([`${folder}/${date}`, tasks.sum.tries]);
  expect(tries).toEqual(stale.map((name) => [name, 2]));
});
