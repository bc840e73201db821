import { expect, test } from 'vitest';
import { endBackfill } from '../../src/core/backfills/backfill.ts';
import { mark } from '../../src/engine/commands/amend.ts';
import { update } from '../../src/engine/context/write.ts';
import { backfillRecords } from '../../src/engine/records/backfills.ts';
import { runRecords } from '../../src/engine/records/runs.ts';
import { daily, FIRST, ok, takes } from '../engine/helpers.js';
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

test.each(['cancelled', 'failed', 'success'])(
  'a run that a slow driver begins after its backfill has ended as %s is taken back',
  async (state) => {
    const world = await retaining([daily({ startPaused: true }, (d) => void d.task('a', takes('10m')))], {});
    const { engine } = world;
    const confirmed = world.backfill({ from: '2023-12-30', to: '2023-12-30' });
    before(engine.table, 'put', isRun, async () => {
      const { id } = await confirmed;
      await update(engine, backfillRecords, id, (backfill) =>
        endBackfill(backfill, state, engine.clock.now()),
      );
    });
    await confirmed;
    await world.days(1);
    const run = await runRecords.read(engine.table, { dag: 'd', run: '20231230T0000Z' });
    expect(run.value.status.state).toBe('cancelled');
  },
);
