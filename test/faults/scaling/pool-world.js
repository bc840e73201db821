/** The real scheduler, scaler and workers on a virtual clock. Only machines and task code are scripted. */
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { defaultSettings } from '../../../dist/src/core/settings.js';
import { MINUTE, parseDuration, SECOND } from '../../../dist/src/core/time/duration.js';
import { compile } from '../../../dist/src/dag/compile/compile.js';
import { operationsOn } from '../../../dist/src/api/operations.js';
import { memoryQueue } from '../../../dist/src/engine/memory-queue.js';
import { graphFor } from '../../../dist/src/engine/records/specs.js';
import { deploy } from '../../../dist/src/engine/requests/deploy.js';
import { serveNudge, tick } from '../../../dist/src/engine/scheduler/tick.js';
import { scale } from '../../../dist/src/engine/workers/scale.js';
import { wakingScaler } from '../../../dist/src/engine/workers/wake-scaler.js';
import { tiers } from '../../../dist/src/engine/workloads.js';
import { dag } from '../../../dist/src/index.js';
import { createRunner } from '../../../dist/src/runner/runner.js';
import { runWorker } from '../../../dist/src/runner/worker.js';
import { memoryBlobs } from '../../../dist/src/testing/memory-blobs.js';
import { memoryTable } from '../../../dist/src/testing/memory-table.js';
import { virtualClock } from '../../../dist/src/testing/virtual-clock.js';
import { createFleet } from './fleet.js';

/** As on AWS. */
const timing = {
  tick: 2 * MINUTE,
  lease: 90 * SECOND,
  renew: 20 * SECOND,
  look: { first: 3 * MINUTE, most: 30 * MINUTE },
  recheck: { first: 3 * MINUTE, most: 30 * MINUTE },
  logFlush: 5 * SECOND,
};
const SCALER_TIMEOUT = MINUTE;
/** Scripted tasks have no files, so this folder is never made. */
const scratch = join(tmpdir(), `millrace-scaling-${process.pid}`);

/** `graphs` has each DAG's tasks as `{ id, after, seconds }`, with any further task options. */
export async function createPoolWorld(graphs, workers, { poll } = {}) {
  const clock = virtualClock(Date.UTC(2030, 0));
  const [table, blobs] = [memoryTable(), memoryBlobs()];
  const queues = { live: memoryQueue(clock), background: memoryQueue(clock) };
  const settings = { ...defaultSettings, workers: { ...defaultSettings.workers, ...workers } };
  const seconds = new Map();
  const errors = [];
  const onError = (error) => void (world.isExpected(error) || errors.push(error));
  let ids = 0;

  const sender = (deliver) => ({
    async send(messages) {
      for (const { body, delay = 0 } of messages) clock.after(delay, () => deliver(body));
    },
  });
  const soundPorts = (process) => ({
    clock: { now: clock.now, after: (ms, callback) => clock.after(ms, () => process.alive && callback()) },
    table,
    nudges: sender(world.deliverNudge),
    work: sender(world.deliverWork),
  });

  function engineOf(ports) {
    const wake = sender((arrived) => world.wakes && world.scale(arrived));
    return {
      ...ports,
      work: wakingScaler(ports.work, ports.table, wake),
      blobs,
      timing,
      settings,
      schedules: true,
      owners: { isGone: () => false, interrupt: () => undefined },
      supports: () => true,
      alerts: { publish: async (event) => void world.events.set(event.id, event) },
      actor: 'test',
      newId: () => `n${++ids}`,
    };
  }

  function spawn(role, main) {
    const process = { role, alive: true };
    process.crash = () => ((process.alive = false), new Promise(() => undefined));
    main(engineOf(world.portsOf(process)), process).catch(onError);
    return process;
  }

  const sandboxOf = (machine, own) => ({
    codeVersion: () => undefined,
    start({ dag, run, task }, hooks) {
      const attempt = { dag, run, task, machine };
      world.tries.push(attempt);
      const result = new Promise((resolve) => {
        const cancel = own.after(seconds.get(`${dag}/${task}`) * SECOND, () => {
          attempt.finishedAt = clock.now();
          resolve({ kind: 'succeeded' });
        });
        attempt.stop = (reason) => (cancel(), resolve({ kind: 'failed', reason }));
      });
      hooks.began();
      return { result, stop: attempt.stop };
    },
  });

  async function receive(most, lastTier) {
    const live = lastTier >= tiers.live ? await queues.live.receive(most) : [];
    return live.length > 0 ? live : queues.background.receive(most, lastTier);
  }

  function boot(machine) {
    machine.process = spawn('worker', async (engine, process) => {
      const { id, interruption } = machine;
      const resources = {
        sandbox: sandboxOf(machine, engine.clock),
        data: { fence: () => undefined },
        scratch,
      };
      const runner = createRunner(engine, { ...resources, owner: id, onError });
      const queue = { receive: (...limits) => world.remote(process, () => receive(...limits)) };
      await runWorker(engine, { id, runner, queue, interrupted: interruption.signal, poll, onError });
      fleet.kill(machine, 'It exited.');
    });
  }
  const fleet = createFleet({ clock, boot });

  const world = {
    clock,
    table,
    fleet,
    settings,
    tries: [],
    /** What the owners were told, by id. */
    events: new Map(),
    told: (type) => [...world.events.values()].filter((event) => event.type === type),

    /** These five may be replaced. `remote` carries a process's call to the fleet or the queues. */
    portsOf: soundPorts,
    remote: async (process, act) => act(),
    isExpected: () => false,
    onMinute: () => world.scale(),
    wakes: true,

    deliverNudge: (nudge) => spawn('scheduler', (engine) => serveNudge(engine, nudge)),
    deliverWork(workload) {
      const tier = workload.body.background ? 'background' : 'live';
      void queues[tier].send([{ body: workload, key: String(++ids), tier: tiers[tier] }]);
    },
    async backlog() {
      const [live, background] = await Promise.all([queues.live.depth(), queues.background.depth()]);
      return { all: live + background, background };
    },
    scale(arrived) {
      const { version } = fleet;
      const { crash } = spawn('scaler', (engine, process) => {
        const remote = (act) => (input) => world.remote(process, () => act(input, version));
        const compute = {
          version,
          launch: remote(fleet.launch),
          list: remote(fleet.list),
          stop: remote(fleet.stop),
        };
        return scale(engine, { compute, backlog: remote(world.backlog) }, arrived);
      });
      clock.after(SCALER_TIMEOUT, crash);
    },

    fail: (message) => void errors.push(new Error(message)),
    async runFor(duration) {
      const until = clock.now() + (typeof duration === 'string' ? parseDuration(duration) : duration);
      do {
        clock.stepTowards(until);
        await setImmediate();
        if (errors.length > 0) throw errors[0];
      } while (clock.now() < until || clock.nextTimer() <= until);
    },
  };

  const specs = Object.entries(graphs).map(([name, tasks]) => {
    const definition = dag(name, (d) => {
      for (const { id, seconds: length, ...options } of tasks) {
        seconds.set(`${name}/${id}`, length);
        d.shell(id, options, 'true');
      }
    });
    return graphFor(compile(definition).spec);
  });
  const outside = engineOf(soundPorts({ alive: true }));
  await deploy(outside, specs);
  world.api = operationsOn(outside);

  // Ticks fall in the middle of the minute, so that none coincides with what a test does.
  clock.after(MINUTE / 2, function eachMinute() {
    spawn('scheduler', tick);
    world.onMinute();
    clock.after(MINUTE, eachMinute);
  });
  return world;
}

/** Tasks that can all run at once. */
export const burst = (count, seconds, options) =>
  Array.from({ length: count }, (_, at) => ({ id: `t${at}`, seconds, ...options }));
