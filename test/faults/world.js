/** The engine as it runs on AWS: a short-lived process for each tick, nudge, workload and request. */
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { MINUTE, SECOND } from '../../src/core/time/duration.ts';
import { serveNudge, tick } from '../../src/engine/scheduler/tick.ts';
import { handleWorkload } from '../../src/engine/workloads.ts';
import { handlersOf } from '../../src/runner/handlers.ts';
import { createRunner } from '../../src/runner/runner.ts';
import { memoryBlobs } from '../../src/testing/memory-blobs.ts';
import { memoryTable } from '../../src/testing/memory-table.ts';
import { virtualClock } from '../../src/testing/virtual-clock.ts';
import { faultyPorts, InjectedFault, laggingIndex, noFaults } from './faulty-ports.js';
import { createRecords } from './records.js';
import { scriptedSandbox } from './scripted-sandbox.js';
import { defaultSettings } from '../../src/core/settings.ts';

export const timing = {
  tick: MINUTE,
  lease: MINUTE,
  renew: 20 * SECOND,
  look: { first: 2 * MINUTE, most: 15 * MINUTE },
  recheck: { first: MINUTE, most: 15 * MINUTE },
  logFlush: 5 * SECOND,
};

/** Scripted tasks have no files, so this folder is never made. */
const scratch = join(tmpdir(), `millrace-faults-${process.pid}`);

/** A checker is made from the world, and may have `wrote`, `tryStarted`, `alerted`, `outstanding` and `ended`. */
export function createWorld(random, start, checkersFor) {
  const clock = virtualClock(start);
  const blobs = memoryBlobs();
  const owners = { isGone: () => false, interrupt: () => undefined };
  const errors = [];
  const onError = (error) => error instanceof InjectedFault || errors.push(error);
  let ids = 0;

  const world = {
    random,
    clock,
    table: memoryTable(),
    dueIndex: laggingIndex(),
    records: createRecords(),
    faults: noFaults,
    settings: defaultSettings,
    sandboxFor: scriptedSandbox,
    /** The deployed plan of each DAG. */
    code: new Map(),
    liveTries: new Set(),
    /** Every write, as a line of text. */
    trace: [],

    /** A broken guarantee ends the simulation, and is never thrown into the engine, which might catch it. */
    check(event, ...details) {
      try {
        return checkers.flatMap((checker) => checker[event]?.(...details) ?? []);
      } catch (error) {
        errors.push(error);
        return [];
      }
    },

    async put(row, process) {
      if (!(await world.table.put(row))) return false;
      world.dueIndex.note(row, clock.now());
      const write = world.records.note(row);
      world.trace.push(`${clock.now() - start} ${process.name} ${write.key} v${row.version} ${row.body}`);
      world.check('wrote', { ...write, role: process.role });
      return true;
    },

    spawn(role, main) {
      const process = {
        role,
        name: `${role}-${++ids}`,
        alive: true,
        crash() {
          process.alive = false;
          for (const live of world.liveTries) if (live.process === process) world.liveTries.delete(live);
          return new Promise(() => undefined);
        },
      };
      const newId = () => String(++ids);
      main(
        {
          ...faultyPorts(world, process),
          blobs,
          owners,
          timing,
          schedules: true,
          settings: world.settings,
          supports: () => true,
          alerts: {
            async publish(event) {
              if (world.faults.late > 0 && clock.now() % 4 === 0) throw new InjectedFault('Refused.');
              world.check('alerted', event);
            },
          },
          actor: role,
          newId,
        },
        process,
      ).catch(onError);
    },

    deliverNudge: (nudge) => world.spawn('scheduler', (engine) => serveNudge(engine, nudge)),

    deliverWork: (workload) =>
      world.spawn('runner', (engine, process) => {
        const sandbox = world.sandboxFor(world, process, engine.clock);
        const data = { fence: () => undefined };
        const runner = createRunner(engine, { owner: process.name, sandbox, data, scratch, onError });
        return handleWorkload(handlersOf(engine, runner), workload);
      }),

    async runFor(ms) {
      const until = clock.now() + ms;
      do {
        clock.stepTowards(until);
        await setImmediate();
        world.throwIfBroken();
      } while (clock.now() < until);
    },

    throwIfBroken() {
      if (errors.length > 0) throw errors[0];
    },
  };
  const checkers = checkersFor.map((checkerFor) => checkerFor(world));

  (function tickEachMinute() {
    world.spawn('scheduler', tick);
    clock.after(timing.tick, tickEachMinute);
  })();
  return world;
}
