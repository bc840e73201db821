/** People who ask for backfills, and steer them. */
import {
  confirmBackfill,
  MINUTE,
  previewBackfill,
  readDag,
  SECOND,
  steerBackfill,
  steerings,
} from '../product.js';
import { randomConf } from '../plans.js';
import { previewOf } from '../reader/views.js';
import { asPerson } from './person.js';

async function ask(world, engine, themed) {
  const { random, clock } = world;
  const { dag: id = random.pick([...world.code.keys()]), ...fixed } = themed ?? {};
  const dag = await readDag(engine, id);
  const now = clock.now() - world.hindsight;
  const from = now - random.between(15, 50) * MINUTE;
  const asked = {
    from: new Date(from),
    to: new Date(themed ? now : from + random.between(10, 35) * MINUTE),
    tasks: random.chance(0.6) ? [0, 1].map(() => random.pick(world.records.planOf(dag).tasks).id) : undefined,
    ignoreDependencies: random.chance(0.35),
    downstream: random.chance(0.3),
    rerun: random.chance(0.5),
    existing: random.chance(0.15),
    conf: randomConf(random),
    maxRuns: random.pick([1, 2, 16]),
    workers: random.between(0, world.settings.workers.lendable),
    ...fixed,
  };
  const request = world.plant.request('backfill', asked);
  const preview = await previewBackfill(engine, dag, { ...request, limit: 1000 });
  world.previews.note(previewOf(preview), asked, world.records.planOf(dag));
  const confirm = async (later) =>
    confirmBackfill(later, await readDag(later, preview.dag), { ...request, token: preview.token });
  for (let repeats = random.between(1, 2); repeats > 0; repeats--)
    clock.after(random.between(0, random.pick([100, 20 * SECOND])), () =>
      asPerson(world, 'confirm backfill', confirm),
    );
}

function steer(world) {
  const { random, records } = world;
  const backfill = random.pick(records.backfills());
  const action = random.pick(steerings);
  const options = action === 'resize' ? { maxRuns: random.between(1, 3) } : {};
  if (backfill)
    asPerson(world, `${action} backfill`, (engine) => steerBackfill(engine, backfill.id, action, options));
}

/** Plans some backfills for the time to come, each followed by some steering. */
export function planBackfills(world, within, themed) {
  const { random } = world;
  for (let left = random.pick([1, 1, 2, 3]); left > 0; left--) {
    const at = random.between(0, Math.max(within - 7 * MINUTE, SECOND));
    world.plan(at, () => asPerson(world, 'preview backfill', (engine) => ask(world, engine, themed), 4));
    for (let commands = random.pick([0, 2, 6]); commands > 0; commands--)
      world.plan(at + random.between(0, random.pick([30 * SECOND, 6 * MINUTE])), () => steer(world));
  }
}
