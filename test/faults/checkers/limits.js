import assert from 'node:assert/strict';
import { holdsRoom, taskIn } from '../reader/records.js';

/** After a step, a production task that needs only room waits for no shadow, unless that is being stopped. */
function checkShadowsYield(key, { plan, tasks }) {
  const needsOnlyRoom = ({ phase, plan: task }) =>
    phase === 'ready' && !task.shadow && !task.pools && !task.dependsOnPast && task.kind !== 'wait';
  const active = tasks.filter(holdsRoom);
  if (active.length >= plan.options.maxActiveTasks && tasks.some(needsOnlyRoom))
    assert(!active.some((task) => task.plan.shadow), `G4: a shadow of ${key} holds production up`);
}

/** G4, for `maxActiveRuns` and `maxActiveTasks`. A try counts until it has really stopped. */
export function limitsHold({ records, liveTries, releases }) {
  /** A limit that is lowered stops nothing that is at work. */
  const highest = (dag, limit) =>
    Math.max(...[...releases.values()].flatMap(({ id, options }) => (id === dag ? options[limit] : [])));
  return {
    wrote({ kind, key, before, after }) {
      if (kind !== 'run') return;
      const { maxActiveTasks } = after.plan.options;
      const running = records.runs(after.dag).filter((run) => run.holdsPlace);
      assert(running.length <= highest(after.dag, 'maxActiveRuns'), `G4: ${key} exceeds maxActiveRuns`);
      const sent = after.tasks.filter(({ phase }) => phase === 'dispatched');
      assert(
        sent.length <= maxActiveTasks || sent.every(({ id }) => holdsRoom(taskIn(before, id))),
        `G4: ${key} sent out more than maxActiveTasks`,
      );
      if (after.state === 'running' && !after.awaitsStep) checkShadowsYield(key, after);
      // What a backfill had sent out goes on, as do the checks of its jobs, while a live request waits for a slot.
      const isLeftOver = ({ id, plan, part, activeTask }) =>
        ['backfill', 'adopted'].includes(part) &&
        ((plan.kind === 'job' && activeTask.continues) ||
          taskIn(before, id)?.activeTask?.fence === activeTask.fence);
      assert(
        after.state === 'running' || sent.every((task) => task.plan.shadow || isLeftOver(task)),
        `G4: ${key} works without a run slot`,
      );
    },
    tryStarted({ request: { dag, run } }) {
      const live = [...liveTries].filter(({ request }) => request.dag === dag && request.run === run);
      assert(
        live.length <= highest(dag, 'maxActiveTasks'),
        `G4: ${dag}/${run} runs more than maxActiveTasks`,
      );
    },
  };
}
