/** The code of tasks and items. Each output names the call that made it, so a checker can tell where it belongs. */
import { InputError, MINUTE, perform, SECOND } from '../product.js';
import { nameOf } from '../reader/records.js';
import { rawOf } from '../reader/strict.js';
import { callOf } from '../reader/views.js';
import { injectedFault } from '../world/faults.js';
import { remoteJob } from '../world/remote-service.js';
import { callBack } from '../world/sandbox.js';

const { signal } = new AbortController();
/** A few of these are too long for a record, so they go to a blob. */
const PADDING = '.'.repeat(150);

export function itemSandbox(world, process, clock) {
  const { random, records } = world;

  /** Sometimes it is the same as before, and sometimes no list at all. */
  function makeList() {
    if (random.chance(0.04)) return 'no list';
    if (random.chance(0.25)) return ['a', 'b', 'c', 'd', 'e'];
    const name = world.newId() + random.pick(['', PADDING]);
    return Array.from({ length: random.pick([0, 1, 2, 4, 5, 7]) }, (_, at) => `${at}${name}`);
  }

  function outputOf({ plan, request: { task, item }, began }) {
    if (plan.makesList) return makeList();
    if (plan.does !== 'branch') return { task, index: item?.index, item: item?.json, began };
    // The run may be on any graph that has been deployed, and only the first children are in all of them.
    return random.some(plan.children);
  }

  /** It goes through the runner's own code for jobs. The service knows a job by the record that follows it. */
  function callJob(live, { services }, pass) {
    const { plan, request, ref } = live;
    const how = { fails: random.chance(plan.fails), cancels: request.call !== undefined };
    const { start, check, cancel } = remoteJob(world, plan, how, pass);
    const body = {
      start: (ctx) => start({ ...ref, token: ctx.token, later: ctx.later }),
      check: async (ctx, token) => (await check(ctx, token)) && outputOf(live),
      cancel,
    };
    const tasks = new Map([[`${request.dag}/${request.task}`, { kind: 'job', options: {}, body }]]);
    const around = { services, signal: () => signal, now: clock.now, print: () => undefined };
    return perform({ tasks, dags: new Map() }, rawOf(request), around);
  }

  async function readParents(live, { services }) {
    for (const parent of live.plan.after) {
      const json = await services.output(parent).catch((error) => {
        if (error !== injectedFault && !(error instanceof InputError)) throw error;
      });
      if (json && world.liveTries.has(live)) world.check('readOutput', live, parent, JSON.parse(json));
    }
  }

  async function play(live, hooks, pass) {
    const { plan, request } = live;
    if (request.call?.kind === 'callback') return callBack(world, request.call, pass);
    if (plan.kind === 'job') return callJob(live, hooks, pass);
    if (request.item) await readParents(live, hooks);
    await pass(random.between(0, random.pick([SECOND, 20 * SECOND, plan.kind ? SECOND : 2 * MINUTE])));
    if (plan.kind === 'sensor' && random.chance(0.4)) return { kind: 'later', reason: '' };
    if (random.chance(plan.fails ?? 0)) return { kind: 'failed', reason: 'As planned.' };
    if (random.chance(plan.skips ?? 0)) return { kind: 'skipped', reason: 'As planned.' };
    return { kind: 'succeeded', output: JSON.stringify(outputOf(live)) };
  }

  return {
    start(asked, hooks) {
      const request = callOf(world.plant.call(asked));
      const ref = request.call?.kind === 'callback' ? request : records.refOfCall(request, process);
      const live = { name: nameOf(ref), ref, plan: world.codeOf(request), request, process };
      live.began = world.clock.now();
      let [end, ended] = [undefined, false];
      const result = new Promise((resolve) => {
        end = (answer) => {
          ended = true;
          world.liveTries.delete(live);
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
      play(live, hooks, pass).then(end, world.onError);
      return {
        result,
        stop: (reason) =>
          void clock.after(random.between(0, 2 * SECOND), () => end({ kind: 'failed', reason })),
      };
    },
  };
}
