/** Adds "later" to the scripted tasks, and runs jobs and callbacks. A job goes through the runner's own code. */
import { SECOND } from '../../../src/core/time/duration.ts';
import { perform } from '../../../src/runner/task/perform.ts';
import { scriptedSandbox } from '../scripted-sandbox.js';
import { remoteJob } from './remote-service.js';

export function waitingSandbox(world, process, clock) {
  const { random } = world;
  const scripted = scriptedSandbox(world, process, clock);

  function run(request, hooks, work) {
    const live = { ...request, process };
    let stopped = false;
    let end;
    const result = new Promise((resolve) => (end = resolve)).finally(() => world.liveTries.delete(live));
    if (!request.call) {
      world.liveTries.add(live);
      world.check('tryStarted', live);
    }
    hooks.began();
    const travel = () =>
      new Promise((resolve) => {
        const hangs = random.chance(world.faults.slow / 4);
        if (!hangs) clock.after(random.between(1, 5 * SECOND), () => stopped || resolve());
      });
    work(travel).then(end);
    return {
      result,
      stop(reason) {
        stopped = true;
        end({ kind: 'failed', reason });
      },
    };
  }

  async function callBack({ level, event }, travel) {
    await travel();
    if (random.chance(world.faults.late)) return { kind: 'failed', reason: 'The pager is down.' };
    world.check('heard', level, event);
    return { kind: 'succeeded' };
  }

  function callJob(task, request, { services }, travel) {
    const { tries } = world.records.task(request.dag, request.run, request.task);
    const failures = tries.filter(({ outcome }) => outcome?.kind === 'failed').length;
    const body = remoteJob(world, travel, task.does === 'fail' || failures < task.stumbles);
    const tasks = new Map([[`${request.dag}/${task.id}`, { kind: 'job', options: {}, body }]]);
    const { signal } = new AbortController();
    return perform({ tasks }, request, {
      services,
      signal: () => signal,
      now: clock.now,
      print: () => undefined,
    });
  }

  async function notYet(task, made, travel) {
    await travel();
    const at = task.kind === 'sensor' ? undefined : clock.now() + random.between(0, 90 * SECOND);
    const cause = at !== undefined && random.chance(0.2) ? 'throttled' : undefined;
    return { kind: 'later', reason: '', at, cause, state: String(made + 1) };
  }

  return {
    ...scripted,
    start(request, hooks) {
      if (request.call?.kind === 'callback')
        return run(request, hooks, (travel) => callBack(request.call, travel));
      const task = world.code.get(request.dag).tasks.find(({ id }) => id === request.task);
      if (task?.kind === 'job') return run(request, hooks, (travel) => callJob(task, request, hooks, travel));
      const made = Number(request.state ?? 0);
      if (!(made < task?.checks)) return scripted.start(request, hooks);
      // A task that hangs has failed, so this call does not.
      const travel = () => new Promise((resolve) => clock.after(random.between(1, 5 * SECOND), resolve));
      return run(request, hooks, () => notYet(task, made, travel));
    },
  };
}
