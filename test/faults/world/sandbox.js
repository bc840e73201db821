/** The real runner, around code that plays each task's plan on the virtual clock. */
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRunner, MINUTE, missingCode, perform, SECOND } from '../product.js';
import { TRIGGERED_CONF } from '../plans.js';
import { nameOf } from '../reader/records.js';
import { rawOf } from '../reader/strict.js';
import { callOf, eventOf } from '../reader/views.js';
import { remoteJob } from './remote-service.js';

/** Scripted tasks have no files, so this folder is never made. */
const scratch = join(tmpdir(), `millrace-faults-${process.pid}`);
const { signal } = new AbortController();
/** Too long for a record, so it goes to a blob. */
const LARGE_OUTPUT = 'x'.repeat(500);

export function scriptedRunner(world, engine, process) {
  const { sandboxFor = scriptedSandbox } = world;
  return createRunner(engine, {
    owner: process.name,
    sandbox: sandboxFor(world, process, engine.clock),
    secrets: {},
    data: { fence: () => undefined },
    scratch,
    onError: world.onError,
  });
}

export async function callBack(world, { level, event }, pass) {
  await pass(world.random.between(0, 5 * SECOND));
  if (world.strikes('callbackFailed')) return { kind: 'failed', reason: 'The pager is down.' };
  world.check('heard', level, eventOf(rawOf(event)));
  return { kind: 'succeeded' };
}

function scriptedSandbox(world, process, clock) {
  const { random } = world;

  /** It goes through the runner's own code for jobs. */
  function callJob(task, fails, request, { services }, pass) {
    const body = remoteJob(world, task, { fails, cancels: request.call !== undefined }, pass);
    const tasks = new Map([[`${request.dag}/${task.id}`, { kind: 'job', options: {}, body }]]);
    const around = { services, signal: () => signal, now: clock.now, print: () => undefined };
    return perform({ tasks, dags: new Map() }, rawOf(request), around);
  }

  async function notYet(task, state, pass) {
    await pass(random.between(0, 5 * SECOND));
    const at = task.kind === 'sensor' ? undefined : clock.now() + random.between(0, 90 * SECOND);
    const cause = at !== undefined && random.chance(0.2) ? 'throttled' : undefined;
    return { kind: 'later', reason: '', at, cause, state };
  }

  async function work({ kind, does, follow, seconds }, fails, pass) {
    const longest = random.pick([SECOND, 20 * SECOND, kind === 'sensor' ? 50 * SECOND : 3 * MINUTE]);
    const hangs = fails && random.chance(0.2);
    await pass(hangs ? Infinity : seconds === undefined ? random.between(0, longest) : seconds * SECOND);
    if (fails) return { kind: 'failed', reason: 'As planned.' };
    if (does === 'skip') return { kind: 'skipped', reason: 'As planned.' };
    return { kind: 'succeeded', output: JSON.stringify(follow ?? (random.chance(0.2) ? LARGE_OUTPUT : 1)) };
  }

  async function play(task, request, hooks, pass) {
    if (request.call?.kind === 'callback') return callBack(world, request.call, pass);
    if (!task) return missingCode(rawOf(request));
    if (task.kind === 'trigger') return notYet(task, JSON.stringify(TRIGGERED_CONF), pass);
    // Only recorded failures count, so that a lost try does not change how the task ends.
    const failures = world.records.task(request).tries.filter(({ outcome }) => outcome === 'failed');
    const fails = task.does === 'fail' || failures.length < task.stumbles;
    if (task.kind === 'job') return callJob(task, fails, request, hooks, pass);
    const made = Number(request.state ?? 0);
    return made < task.checks ? notYet(task, String(made + 1), pass) : work(task, fails, pass);
  }

  return {
    start(asked, hooks) {
      const request = callOf(world.plant.call(asked));
      const plan = world.codeOf(request);
      const live = { name: nameOf(request), plan, request, process };
      let [end, ended] = [undefined, false];
      const result = new Promise((resolve) => {
        end = (answer) => {
          ended = true;
          if (world.liveTries.delete(live)) world.check('tryEnded', live, answer);
          resolve(answer);
        };
      });
      world.note(`${process.name} calls ${request.call?.kind ?? 'the task'} ${live.name}`);
      if (request.call?.kind === 'cancel') world.check('cancelCalled', request);
      if (!request.call) {
        world.liveTries.add(live);
        world.check('tryStarted', live);
      }
      hooks.began();
      const pass = (ms) => new Promise((resolve) => clock.after(ms, () => ended || resolve()));
      play(plan, request, hooks, pass).then(end, world.onError);
      return {
        result,
        stop: (reason) =>
          void clock.after(random.between(0, 2 * SECOND), () => end({ kind: 'failed', reason })),
      };
    },
  };
}
