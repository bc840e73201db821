/** Tasks that compute real values from what their inputs have published when they begin. */
import { SECOND } from '../product.js';
import { nameOf } from '../reader/records.js';
import { callOf } from '../reader/views.js';
import { EXTRA, NEWS } from './plans.js';

function resultOf(world, request) {
  if (request.dag === NEWS) {
    for (const { date } of JSON.parse(request.updates)) world.unheard.delete(date);
    return { kind: 'succeeded' };
  }
  if (request.task === EXTRA) return { kind: 'succeeded' };
  const result = world.data.results.get(world.records.keyOfTask(request));
  world.ran.add(result.key);
  if (world.random.chance(0.05)) return { kind: 'failed', reason: 'As planned.' };
  const output = world.data.compute(result, world.records.values, request.item?.index);
  if (request.item) world.count('calls', 'item of a dataset');
  const fingerprint = result.plan.fingerprints ? world.plant.fingerprint(output) : undefined;
  return { kind: 'succeeded', output, trace: { fingerprint } };
}

export const datasetSandbox = (world, process, clock) => ({
  start(asked, hooks) {
    const { random } = world;
    const request = callOf(asked);
    const name = nameOf(request);
    world.note(`${process.name} calls ${name}`);
    world.check('tryStarted', { name, request });
    hooks.began();
    const outcome = resultOf(world, request);
    let end;
    const result = new Promise((resolve) => (end = resolve));
    clock.after(random.between(0, random.pick([SECOND, 20 * SECOND])), () => end(outcome));
    const stop = (reason) =>
      void clock.after(random.between(0, 2 * SECOND), () => end({ kind: 'failed', reason }));
    return { result, stop };
  },
});
