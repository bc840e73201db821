/** The largest record and reply when every limit is reached at once, on the virtual clock. The table refuses what DynamoDB would. */
import { operationsOn } from '../../dist/src/api/operations.js';
import { limits } from '../../dist/src/core/base/limits.js';
import { packBody } from '../../dist/src/engine/store/record-size.js';
import { deploy } from '../../dist/src/engine/commands/deploy.js';
import { dag } from '../../dist/src/index.js';
import { releaseOfCode, prepareCode } from '../../dist/src/testing/test-code.js';
import { virtualEngine } from '../../dist/src/testing/virtual-engine.js';
import { longId } from '../../test/support/long-ids.js';
import { largestReplyKb, lookAround } from './replies.js';

const NOW = Date.parse('2024-01-02');
const RANGE = { from: '2023-12-25', to: '2023-12-31' };
const LAYER = limits.tasksPerDag / 2;
const PARENTS = limits.edgesPerDag / LAYER;

/** One task in 20 has a deadline, and each of the first layer a share of a pool and an error of its own. */
function largestDag(id, ids) {
  const options = { schedule: '@daily', maxActiveTasks: limits.activeTasks };
  const fail = () => {
    throw new Error(longId().repeat(4));
  };
  return dag(id, options, (d) => {
    for (const [at, task] of ids.entries()) {
      const after =
        at < LAYER ? [] : Array.from({ length: PARENTS }, (_, nth) => ids[(at * 31 + nth * 499) % LAYER]);
      d.task(
        task,
        { after, deadline: at % 20 === 0 ? '30d' : undefined, ...(at < LAYER && { pools: { wide: 1 } }) },
        fail,
      );
    }
  });
}

export async function atLimits() {
  const [id, ids] = [longId(), Array.from({ length: limits.tasksPerDag }, longId)];
  const others = Array.from({ length: limits.dags - 1 }, () =>
    dag(longId(), (d) => void d.task('a', () => undefined)),
  );
  const code = prepareCode(
    [largestDag(id, ids), ...others],
    {},
    { pools: { wide: { slots: limits.sharesPerPool } } },
  );
  const { engine, runUntil } = virtualEngine({
    now: NOW,
    slots: Infinity,
    secrets: {},
    data: 'unused',
    scratch: 'unused',
    settings: code.settings,
    code: () => code,
  });
  const { table } = engine;
  const { put } = table;
  let largest = 0;
  table.put = (row) => {
    if (row.body.length * 3 > largest) largest = Math.max(largest, packBody(row.body).length);
    return put(row);
  };
  const api = operationsOn(engine);
  await deploy(engine, code.graphs, releaseOfCode(code));

  await runUntil(NOW);
  if ((await api.getDag({ dag: id })).runs[0].state !== 'failed')
    throw new Error('The largest run did not end.');
  const replies = await lookAround(api, id, ids[0], RANGE);
  const backfill = { dag: id, ...RANGE, tasks: ids.at(0), downstream: true };
  const preview = await api.previewBackfill(backfill);
  replies.push(preview, await api.confirmBackfill({ ...backfill, token: preview.token }));
  return {
    'at the limits: largest record (KB)': largest / 1024,
    'at the limits: largest reply (KB)': largestReplyKb(replies),
  };
}
