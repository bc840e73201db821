import { MINUTE, SECOND } from '../../src/core/time/duration.ts';
import { missingCode } from '../../src/runner/sandbox.ts';

/** Plays each task's plan on the virtual clock. A try dies with its process. */
export function scriptedSandbox(world, process, clock) {
  const { random } = world;
  return {
    codeVersion: () => undefined,
    start(request, hooks) {
      const task = world.code.get(request.dag).tasks.find(({ id }) => id === request.task);
      if (!task) return { result: Promise.resolve(missingCode(request)), stop: () => undefined };
      // Only recorded failures count, so that a lost try does not change how the task ends.
      const { tries } = world.records.task(request.dag, request.run, request.task);
      const failures = tries.filter(({ outcome }) => outcome?.kind === 'failed').length;
      const fails = task.does === 'fail' || failures < task.stumbles;

      const live = { ...request, process };
      let end;
      const result = new Promise((resolve) => (end = resolve)).finally(() => world.liveTries.delete(live));
      world.liveTries.add(live);
      world.check('tryStarted', live);
      hooks.began();
      const hangs = fails && random.chance(0.2);
      const longest = task.kind === 'sensor' ? 50 * SECOND : 3 * MINUTE;
      if (!hangs)
        clock.after(random.between(0, random.pick([SECOND, 20 * SECOND, longest])), () =>
          end(resultOf(task, fails)),
        );
      return {
        result,
        stop: (reason) =>
          void clock.after(random.between(0, 2 * SECOND), () => end({ kind: 'failed', reason })),
      };
    },
  };
}

function resultOf({ does, follow }, fails) {
  if (fails) return { kind: 'failed', reason: 'As planned.' };
  if (does === 'skip') return { kind: 'skipped', reason: 'As planned.' };
  return { kind: 'succeeded', output: JSON.stringify(follow) };
}
