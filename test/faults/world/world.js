/** The product as it runs on AWS: a process for each tick, nudge, workload, request, worker and driver. */
import {
  handlersOf,
  handleWorkload,
  memoryBlobs,
  memoryTable,
  MINUTE,
  serveNudge,
  tick,
  timing,
  virtualClock,
} from '../product.js';
import { createPreviews } from '../reader/previews.js';
import { createRecords } from '../reader/records.js';
import { kindOfNudge } from '../reader/views.js';
import { createLauncher } from './drivers.js';
import { engineFor } from './engine.js';
import { injectedFault, noFaults } from './faults.js';
import { laggingIndex } from './lagging-index.js';
import { connect, post } from './network.js';
import { scriptedRunner } from './sandbox.js';
import { createWorkerPool } from './worker-pool.js';

const TIMERS_A_TURN = 64;
const same = (value) => value;

/**
 * Each of `checkers` is made from the world, and has a method for each happening that it wants to hear of.
 * With `drivers`, each backfill has a process of its own. `trace` is given a line for each write.
 * `plant` is one of the faults of `planted.js`. `parts` are a scenario's own reader and task code.
 */
export function createWorld({ random, start, settings, checkers, drivers, poll, trace, plant, parts }) {
  const { recordsFor = createRecords, sandboxFor } = parts ?? {};
  const clock = virtualClock(start);
  const records = recordsFor(clock);
  const errors = [];
  const afterNextWrite = [];
  const listeners = {};
  let ids = 0;

  const world = {
    random,
    clock,
    settings,
    /** The sizes that pools had before they were resized, each `until` a time. */
    poolSizes: [],
    table: memoryTable(),
    blobs: memoryBlobs(),
    dueIndex: laggingIndex(clock),
    records,
    previews: createPreviews(records, clock),
    faults: noFaults,
    /** All that is handed to the product passes through these. */
    plant: {
      engine: same,
      plan: same,
      call: same,
      fingerprint: same,
      request: (_name, request) => request,
      ...plant,
    },
    /** Until then, no process reaches any service. */
    outageUntil: 0,
    /** When retention next passes over the history, and what is to happen as that begins. */
    sweepDue: undefined,
    atNextSweep: [],
    /** How far back people look for runs, once those are old. */
    hindsight: 0,
    sandboxFor,
    /** The deployed plan of each DAG. */
    code: new Map(),
    /** The plan of each release. */
    releases: new Map(),
    codeOf: ({ dag, task, release }) =>
      (world.releases.get(release) ?? world.code.get(dag))?.tasks.find(({ id }) => id === task),
    liveTries: new Set(),
    /** Remote jobs, by token. */
    jobs: new Map(),
    /** How often each thing happened, in groups. */
    totals: {},

    newId: () => `n${++ids}`,
    onError: (error) => void (error === injectedFault || errors.push(error)),
    note: (text, details) =>
      trace?.(
        `${new Date(clock.now()).toISOString().slice(11, 23)} ${text} ${JSON.stringify(details) ?? ''}`,
      ),
    count(group, name) {
      const counts = (world.totals[group] ??= {});
      counts[name] = (counts[name] ?? 0) + 1;
    },
    strikes(fault) {
      const chance = world.faults[fault];
      if (chance === 0 || !random.chance(chance)) return false;
      world.count('faults', fault);
      return true;
    },

    /** Half of what is planned waits on for the engine's next write, and so lands in the midst of its work. */
    plan(ms, act) {
      const lurk = () => afterNextWrite.push(() => world.faults !== noFaults && act());
      clock.after(ms, random.chance(0.5) ? lurk : act);
    },

    /** A broken guarantee ends the simulation, and is never thrown into the engine, which might catch it. */
    check(happening, ...details) {
      try {
        for (const hear of listeners[happening] ?? []) hear(...details);
      } catch (error) {
        errors.push(error);
      }
    },
    /** All that must yet happen before the simulation may end. */
    outstanding: () => listeners.outstanding?.flatMap((list) => list()) ?? [],

    async put(row, process) {
      if (!(await world.table.put(row))) return false;
      world.dueIndex.note(row);
      const write = world.records.note(row, process);
      if (trace) world.note(`${process.name} wrote ${write.key} v${row.version} due ${row.due} ${row.body}`);
      if (['workers', 'heartbeat', 'backfill'].includes(write.kind)) world.workers.stir();
      if (write.kind === 'sweep') world.sweepDue = row.due;
      world.check('wrote', write);
      if (write.kind !== 'heartbeat') for (const act of afterNextWrite.splice(0)) clock.after(0, act);
      return true;
    },
    async delete({ partition, sort }, version, process) {
      if (!(await world.table.delete({ partition, sort }, version))) return false;
      world.dueIndex.note({ partition, sort });
      world.note(`${process.name} deleted ${partition} ${sort}`);
      const deletion = world.records.forget({ partition, sort });
      world.check('deleted', deletion);
      if (deletion.kind === 'run') world.check('expired', deletion.before);
      return true;
    },

    /** A process is `harmed` once it has met a fault that may cost it its tries. */
    spawn(role, main, { longLived = false, timeout, onCrash } = {}) {
      const process = {
        role,
        name: `${role}-${++ids}`,
        since: clock.now(),
        longLived,
        alive: true,
        harmed: false,
        /** What a person asks for. */
        request: undefined,
        network: undefined,
        machine: undefined,
        halt() {
          process.alive = false;
          for (const live of world.liveTries) if (live.process === process) world.liveTries.delete(live);
        },
        crash() {
          world.note(`${process.name} crashed`);
          process.harmed = true;
          process.halt();
          onCrash?.();
        },
      };
      process.network = connect(world, process);
      const ended = main(world.plant.engine(engineFor(world, process), world), process).catch(world.onError);
      if (timeout) void ended.then(clock.after(timeout, process.crash));
      return process;
    },

    deliverNudge(nudge) {
      const kind = kindOfNudge(nudge);
      const role = kind === 'backfill' ? 'backfill' : 'scheduler';
      if (kind === 'sweep') for (const act of world.atNextSweep.splice(0)) act();
      world.spawn(role, (engine) => serveNudge(engine, nudge));
    },
    deliverWork(workload, { route, tier }) {
      if (route === 'workers') return world.workers.enqueue(workload, tier);
      world.spawn('runner', (engine, process) =>
        handleWorkload(handlersOf(engine, scriptedRunner(world, engine, process)), workload),
      );
    },

    /** Node settles all promises between two immediates, and many of those can share a turn of its loop. */
    async runFor(ms) {
      const until = clock.now() + ms;
      const step = () => errors.length === 0 && clock.nextTimer() <= until && clock.stepTowards(until);
      do {
        for (let timers = 0; timers < TIMERS_A_TURN; timers++) setImmediate(step);
        await new Promise(setImmediate);
        world.throwIfBroken();
      } while (clock.nextTimer() <= until);
      clock.stepTowards(until);
    },
    throwIfBroken() {
      if (errors.length > 0) throw errors[0];
    },
  };
  world.workers = createWorkerPool(world, poll);
  world.launcher = drivers ? createLauncher(world) : undefined;
  for (const checkerFor of checkers)
    for (const [happening, hear] of Object.entries(checkerFor(world)))
      (listeners[happening] ??= []).push(hear);

  /** In a calm, nothing is learnt from a tick that finds nothing due. The first one also begins retention. */
  function isTickIdle() {
    if (world.faults !== noFaults || (settings.retention && world.sweepDue === undefined)) return false;
    return world.table.earliestDue() > clock.now() + timing.tick + MINUTE / 2;
  }

  clock.after(MINUTE / 2, function eachMinute() {
    if (!isTickIdle()) post(world, () => world.spawn('scheduler', tick));
    const isPoolIdle = world.faults === noFaults && world.workers.isIdle();
    if (settings.workers.max > 0 && !isPoolIdle) post(world, () => world.workers.onMinute());
    clock.after(MINUTE, eachMinute);
  });
  return world;
}
