/** People who ask for backfills, and steer them. */
import { steerings } from '../../../src/core/backfill/steer.ts';
import { InputError } from '../../../src/core/input-error.ts';
import { MINUTE } from '../../../src/core/time/duration.ts';
import { previewBackfill } from '../../../src/engine/backfills/preview.ts';
import { confirmBackfill, steerBackfill } from '../../../src/engine/backfills/requests.ts';
import { readDag } from '../../../src/engine/known-dag.ts';
import { InjectedFault } from '../faulty-ports.js';

async function ask(world, engine) {
  const { random, clock } = world;
  const dag = await readDag(engine, random.pick([...world.code.keys()]));
  const from = clock.now() - random.between(20, 80) * MINUTE;
  const request = {
    from: new Date(from),
    to: new Date(from + random.between(15, 60) * MINUTE),
    tasks: random.chance(0.6) ? [0, 1].map(() => random.pick(dag.graph.spec.tasks).id) : undefined,
    ignoreDependencies: random.chance(0.35),
    downstream: random.chance(0.3),
    rerun: random.chance(0.5),
    maxRuns: random.pick([1, 2, 16]),
  };
  const preview = await previewBackfill({ ...engine, backfillSlots: () => 1 }, dag, {
    ...request,
    limit: 1000,
  });
  world.check('previewed', preview);
  for (let repeats = random.between(1, 2); repeats > 0; repeats--) {
    clock.after(random.between(0, random.pick([100, 20_000])), () =>
      asPerson(world, async (later) =>
        confirmBackfill(later, await readDag(later, preview.dag), { ...request, token: preview.token }),
      ),
    );
  }
}

async function steer({ random, records }, engine) {
  const backfill = random.pick(records.backfills());
  const action = random.pick(steerings);
  if (backfill)
    await steerBackfill(
      engine,
      backfill.id,
      action,
      action === 'resize' ? { maxRuns: random.between(1, 3) } : {},
    );
}

/** People try again when they meet an outage. */
function asPerson(world, act, patience = 4) {
  world.spawn('person', (engine) =>
    act(engine).catch((error) => {
      if (error instanceof InjectedFault && patience > 0) asPerson(world, act, patience - 1);
      else if (!(error instanceof InputError)) throw error;
    }),
  );
}

/** Plans some backfills for the time to come, each followed by some steering. */
export function planBackfills(world, within) {
  const { random, clock } = world;
  for (let left = random.between(1, 4); left > 0; left--) {
    const at = random.between(0, within - 12 * MINUTE);
    clock.after(at, () => asPerson(world, (engine) => ask(world, engine)));
    for (let commands = random.pick([0, 2, 6]); commands > 0; commands--) {
      const delay = random.between(0, random.pick([20_000, 10 * MINUTE]));
      clock.after(at + delay, () => asPerson(world, (engine) => steer(world, engine)));
    }
  }
}
