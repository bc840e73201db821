import { expect, test } from 'vitest';
import { operationsOn } from '../../src/api/operations.ts';
import { DAY } from '../../src/core/time/duration.ts';
import { dag } from '../../src/index.ts';
import { daily, ok, takes } from '../engine/helpers.js';
import { deployedEngine } from '../support/deployed-engine.js';

const NOW = Date.parse('2024-01-02');

async function counting(definition) {
  const { engine, runUntil } = await deployedEngine([definition], NOW);
  const counts = { requests: 0, records: 0 };
  for (const name of ['get', 'getMany', 'range']) {
    const read = engine.table[name];
    engine.table[name] = async (asked) => {
      const found = await read(asked);
      counts.requests++;
      counts.records += [found].flat().length;
      return found;
    };
  }
  return { api: operationsOn(engine), runUntil, counts };
}

test('with dependsOnPast, a backfill reads no more for each run when more are active', async () => {
  async function recordsRead(maxRuns) {
    const { api, runUntil, counts } = await counting(
      daily({ startPaused: true }, (d) => void d.task('a', { dependsOnPast: true }, takes('1m'))),
    );
    const request = { dag: 'd', from: '2023-01-01', to: '2023-04-10', maxRuns };
    const { id } = await api.confirmBackfill({
      ...request,
      token: (await api.previewBackfill(request)).token,
    });
    await runUntil(NOW + DAY);
    expect((await api.getBackfill({ id })).runs.succeeded).toBe(100);
    return counts.records;
  }
  expect(await recordsRead(100)).toBeLessThan(1.25 * (await recordsRead(10)));
});

test('a page of named runs is read in one batch', async () => {
  const { api, counts } = await counting(dag('d', (d) => void d.task('a', ok)));
  for (let at = 0; at < 20; at++) await api.trigger({ dag: 'd' });
  counts.requests = 0;
  expect((await api.listRuns({ dag: 'd' })).items).toHaveLength(20);
  expect(counts.requests).toBe(3);
});
