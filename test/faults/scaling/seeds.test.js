/** `SEEDS=1000-3000` plays other seeds. */
import { expect, test } from 'vitest';
import { MINUTE, SECOND } from '../../../src/core/time/duration.ts';
import { faultyPorts, InjectedFault, noFaults, randomFaults } from '../faulty-ports.js';
import { randomOf } from '../random.js';
import { burst, createPoolWorld } from './pool-world.js';

const [from, to = from] = (process.env.SEEDS ?? '1-25').split('-').map(Number);

/** Returns the function that ends the faults. */
function injectFaults(world, random) {
  const { clock, table, fleet } = world;
  let faults = randomFaults(random);
  let trouble = random.pick([0, 0.1, 0.4]);
  // A worker dies only by `disturb`, so that any other death of a task is the scaler's doing.
  const faultsOf = ({ role }) => (role === 'worker' ? { ...faults, crash: 0, cutOff: 0 } : faults);
  world.isExpected = (error) => error instanceof InjectedFault;
  world.portsOf = (process) => {
    const view = { ...world, random, put: table.put, dueIndex: { read: table.due } };
    return faultyPorts(Object.defineProperty(view, 'faults', { get: () => faultsOf(process) }), process);
  };
  world.remote = async (process, act) => {
    const strikes = (fault) => random.chance(faultsOf(process)[fault]);
    const travel = () =>
      new Promise((resolve) => {
        clock.after(random.between(1, strikes('slow') ? 8 * SECOND : 50), () => process.alive && resolve());
      });
    await travel();
    const reply = await act();
    if (strikes('crash')) await process.crash();
    await travel();
    if (strikes('lostReply')) throw new InjectedFault('The reply was lost.');
    return reply;
  };
  world.onMinute = () => {
    for (let scalers = random.between(1, 3); scalers > 0; scalers--) world.scale();
  };
  fleet.startTime = () => random.between(5 * SECOND, 2 * MINUTE);
  fleet.lag = () => random.between(0, faults.lag);
  fleet.refusal = () => random.chance(trouble) && 'Capacity is unavailable at this time.';
  fleet.startFailure = () => random.chance(trouble / 2) && 'CannotPullContainerError';
  return () => ([faults, trouble] = [noFaults, 0]);
}

function disturb({ fleet }, random) {
  const machine = random.pick(fleet.alive());
  if (random.chance(0.25)) fleet.version = String(Number(fleet.version) + 1);
  else if (machine)
    random.pick([fleet.kill, fleet.hang, fleet.terminate])(Object.assign(machine, { harmed: true }));
}

function watchCeiling({ fleet, settings, fail }) {
  const { max } = settings.workers;
  fleet.onLaunch = ({ version }) => {
    const alive = fleet.alive();
    if (alive.filter((one) => one.version === version).length > max || alive.length > 2 * max)
      fail(`The pool has overshot ${max}: ${alive.map(({ id }) => id)}.`);
  };
}

test.each(Array.from({ length: to - from + 1 }, (_, at) => from + at))(
  'under seed %i the pool never overshoots, kills no task, and loses track of no worker',
  async (seed) => {
    const random = randomOf(seed);
    const graphs = {
      wide: burst(random.between(4, 12), random.between(1, 40)),
      long: burst(2, random.between(200, 500)),
      chain: burst(4, random.between(1, 90)).map((task, at) => ({
        ...task,
        after: at ? [`t${at - 1}`] : [],
      })),
    };
    const workers = {
      min: random.pick([0, 0, 1]),
      max: random.between(1, 4),
      slots: random.between(1, 3),
      cooldown: random.pick([0, 30 * SECOND, 2 * MINUTE]),
      spot: random.chance(0.3),
    };
    const world = await createPoolWorld(graphs, workers, { poll: 8 * SECOND });
    const { api, fleet } = world;
    const endFaults = injectFaults(world, random);
    watchCeiling(world);

    const runs = [];
    for (let round = 0; round < 8; round++) {
      runs.push(await api.trigger({ dag: random.pick(Object.keys(graphs)) }));
      await world.runFor(random.between(0, 6 * MINUTE));
      if (random.chance(0.4)) disturb(world, random);
    }
    endFaults();
    const states = () =>
      Promise.all(runs.map(async ({ dag, run }) => (await api.getRun({ dag, id: run })).state));
    for (let waited = 0; waited < 60 && (await states()).some((state) => state !== 'success'); waited++)
      await world.runFor('5m');
    await world.runFor('25m');

    expect(new Set(await states())).toEqual(new Set(['success']));
    expect(world.tries.filter(({ finishedAt, machine }) => !finishedAt && !machine.harmed)).toEqual([]);
    const left = fleet.alive().map(({ id }) => id);
    expect((await api.getWorkers()).workers.map(({ id }) => id)).toEqual(left);
    expect(left).toHaveLength(workers.min);
    expect((await world.table.range({ partition: 'heartbeats' })).map(({ sort }) => sort)).toEqual(left);
    const named = (type) => world.told(type).flatMap(({ reason }) => reason.match(/n\d+-\d+/g));
    expect(named('worker.added').sort()).toEqual([...named('worker.removed'), ...left].sort());
    expect(named('worker.added')).toEqual(
      expect.arrayContaining(world.tries.map(({ machine }) => machine.id)),
    );
  },
);
