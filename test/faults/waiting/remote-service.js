/** A service that runs jobs, once for each token. A job is `open` until it is cancelled, or its end has been told. */
import { MINUTE, SECOND } from '../../../src/core/time/duration.ts';

/** `travel` takes a call there or back, and never resolves for a caller that has been killed. */
export function remoteJob(world, travel, fails) {
  const { random, clock, jobs } = world;
  async function call(mayRefuse, act) {
    await travel();
    if (mayRefuse && random.chance(5 * world.faults.refusal)) throw new Error('The service is busy.');
    const reply = act();
    await travel();
    return reply;
  }

  return {
    // A first start that is refused would spend a retry, which the model does not foresee.
    start: ({ token, dag, run, task }) =>
      call(jobs.has(token), () => {
        if (jobs.has(token)) return token;
        const endsAt = clock.now() + random.between(0, random.pick([30 * SECOND, 3 * MINUTE, 9 * MINUTE]));
        jobs.set(token, { token, dag, run, task, fails, endsAt, open: true });
        world.check('jobStarted', jobs.get(token));
        return token;
      }),
    check: (ctx, token) =>
      call(true, () => {
        const job = jobs.get(token);
        world.check('jobChecked', job);
        if (clock.now() < job.endsAt) return false;
        job.open = false;
        if (job.fails) return ctx.fail('As planned.');
        return world.code.get(job.dag).tasks.find(({ id }) => id === job.task).does === 'skip'
          ? ctx.skip()
          : true;
      }),
    cancel: (ctx, token) =>
      call(true, () => {
        if (random.chance(0.2)) return ctx.later('5s');
        Object.assign(jobs.get(token), { open: false, cancelled: true });
      }),
  };
}
