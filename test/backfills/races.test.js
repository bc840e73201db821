import { expect, test } from 'vitest';
import { mark } from '../../src/engine/commands/amend.ts';
import { backfillRecords } from '../../src/engine/records/backfills.ts';
import { daily, FIRST, ok } from '../engine/helpers.js';
import { before, FIRST_DAY, isRun, retaining } from '../retention/helpers.js';
import { deployGraphs } from '../support/deployed-engine.js';

test('an interval fails if its run loses a previewed task just as the backfill begins there', async () => {
  const world = await retaining([daily()], {});
  const { engine } = world;
  await world.days(0);
  const { id } = await world.backfill({ ...FIRST_DAY, rerun: true });
  await deployGraphs(engine, [daily({}, (d) => void d.task('other', ok))]);
  before(engine.table, 'put', isRun, async () => mark(engine, await world.dag(), 'success', FIRST));
  await world.days(0.5);
  expect((await backfillRecords.read(engine.table, id)).value).toMatchObject({
    state: 'failed',
    succeeded: 0,
  });
});
