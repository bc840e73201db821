import assert from 'node:assert/strict';
import { isUnfinished, scopeOf } from '../model.js';
import { nameOf, taskIn } from '../reader/records.js';

const BY_OWN_TRY = ['succeeded', 'skippedItself', 'failed', 'jobGivenUp', 'waitTimedOut', 'softFailed'];

/** G11: a setup whose code was called is torn down, unless a person marks the teardown. That comes after its whole scope. */
export function setupsAreUndone({ records, liveTries, count }) {
  /** The tasks that have been called since a teardown of theirs last ended. */
  const called = new Set();

  function checkSent(run, { id, plan }, refOf) {
    const name = nameOf(refOf(id));
    for (const other of scopeOf(run.plan.tasks, plan)) {
      const isLive = [...liveTries].some((live) => live.name === nameOf(refOf(other)));
      assert(!isUnfinished(taskIn(run, other)) && !isLive, `G11: ${name} began while ${other} went on`);
    }
    const hasBegun = (setup) =>
      records.task(refOf(setup)).tries.length > 0 || taskIn(run, setup).state === 'success';
    assert(plan.teardown.some(hasBegun), `G11: ${name} began, though no setup of it had`);
    count('teardowns', 'sent out');
  }

  return {
    tryStarted: ({ name }) => called.add(name),
    // A run that is made anew after its retention owes nothing for the old one.
    deleted({ kind, before }) {
      for (const name of kind === 'run' ? called : [])
        if (name.startsWith(`${before.dag}/${before.id}/`)) called.delete(name);
    },
    wrote({ kind, before, after, tasks, found }) {
      if (kind !== 'run') return;
      const refOf = (task) => ({ dag: after.dag, run: after.id, task });
      for (const [task, was] of tasks.filter(([{ plan }]) => plan.teardown)) {
        const { id, plan, phase, activeTask } = task;
        const setups = plan.teardown.map((setup) => nameOf(refOf(setup)));
        const isSent = phase === 'dispatched' && activeTask.fence !== was?.activeTask?.fence;
        if (isSent && !activeTask.continues) checkSent(after, task, refOf);
        const hasEndedItself = (one) => BY_OWN_TRY.includes(one?.phase) && one.phase !== was?.phase;
        // A request may take in the teardown's result and open it again, in one write.
        if (found?.some((way) => hasEndedItself(taskIn(way, id))))
          for (const setup of setups) called.delete(setup);
        // A mark may have come before the setup began.
        if (was?.phase.startsWith('marked')) for (const setup of setups) called.delete(setup);
        if (isUnfinished(task)) continue;
        // A teardown that a deploy has renamed or added owes nothing for what came before it.
        const isNew = before && !was;
        const isPaid = phase.startsWith('marked') || hasEndedItself(task);
        if (isNew || isPaid) for (const setup of setups) called.delete(setup);
        const left = setups.find((setup) => called.has(setup));
        assert(!left, `G11: ${left} began, and its teardown ${id} is ${phase}`);
      }
    },
  };
}
