import { expect, test } from 'vitest';
import { HOUR } from '../../src/core/time/duration.ts';
import { clear } from '../../src/engine/commands/amend.ts';
import { listStale } from '../../src/engine/queries/stale.ts';
import { readDag } from '../../src/engine/reads/known-dag.ts';
import { partitions } from '../../src/engine/store/keys.ts';
import { deployedEngine } from '../support/deployed-engine.js';
import { on, oneTask } from './helpers.js';

test.each([
  [['b'], ['c', 'd']],
  [['b', 'c'], ['d']],
])('a search finds what stays stale although %j run again after it has begun', async (rerun, left) => {
  const dags = [...'abcd'].map((id, at) => oneTask(id, { writes: id, reads: 'abc'[at - 1] }));
  const { engine, runUntil } = await deployedEngine(dags, Date.parse('2024-01-02'));
  const work = () => runUntil(engine.clock.now() + HOUR);
  async function redo(id) {
    await clear(engine, await readDag(engine, id), on(1));
    await work();
  }
  await work();
  await redo('a');

  const { table } = engine;
  async function range(query) {
    const rows = await table.range(query);
    if (query.partition === partitions.changes) for (const id of rerun.splice(0)) await redo(id);
    return rows;
  }
  const { items } = await listStale({ ...engine, table: { ...table, range } }, {});
  expect(items.map(({ dag }) => dag)).toEqual(left);
});
