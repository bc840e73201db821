import { expect, test, vi } from 'vitest';
import { dependentsIn } from '../../src/engine/staleness/dependents.ts';
import { historyOf } from '../../src/engine/staleness/history.ts';
import { deployedEngine } from '../support/deployed-engine.js';
import { daily, ok, oneTask } from './helpers.js';

test('following a change reads none of the other DAGs that its dependents wait for or read', async () => {
  const ids = ['a', 'b', 'c', 'd'];
  const summary = daily('summary', (d) => {
    for (const id of ids) d.task(`read_${id}`, { after: d.wait(id, { dag: id }), reads: `of_${id}` }, ok);
  });
  const dags = [...ids.map((id) => oneTask(id, { writes: `of_${id}` })), summary];
  const { engine, runUntil } = await deployedEngine(dags, Date.parse('2024-01-02'));
  await runUntil(engine.clock.now());

  const get = vi.spyOn(engine.table, 'get');
  const found = await dependentsIn(historyOf(engine)).ofSubject({ dag: 'a', run: '20240101T0000Z' });
  expect(found.map(({ known, task }) => known.graph.spec.tasks[task].id).sort()).toEqual(['a', 'read_a']);
  expect(get.mock.calls.map(([{ sort }]) => sort)).toEqual(['a', 'summary']);
});

test('following a change under dependsOnPast reads only the next run', async () => {
  const now = Date.parse('2024-01-10');
  const { engine, runUntil } = await deployedEngine([oneTask('totals', { dependsOnPast: true })], now);
  await runUntil(now);

  const getMany = vi.spyOn(engine.table, 'getMany');
  const found = await dependentsIn(historyOf(engine)).ofSubject({ dag: 'totals', run: '20240101T0000Z' });
  expect(found.map(({ known }) => known.run.date)).toEqual(['2024-01-02']);
  expect(getMany.mock.calls.flat(2)).toHaveLength(2);
});
