import assert from 'node:assert/strict';
import { isIdle, isUnfinished, verdictIn } from '../model.js';
import { limits } from '../product.js';
import { nameOf, taskIn } from '../reader/records.js';
import { settled, withPhase } from '../request-model.js';

const RULED = ['skippedByRule', 'skippedByBranch', 'upstreamFailed', 'nothingToUndo'];
const TIMED_OUT = ['outOfTime', 'cancelledByTimeout'];
const statesOf = ({ tasks }) => Object.fromEntries(tasks.map(({ id, state }) => [id, state]));

/**
 * G8: a rule gives only verdicts that no later result could overturn. From where its latest request or its timeout
 * left it, every run ends as the model says, whatever the faults and the order.
 */
export function endsAsPredicted({ records, codeOf }) {
  const starts = new Map();
  /** For each task, the number of its first dispatch since it was last opened. */
  const firstDispatch = new Map();

  function checkEnd(start, run) {
    const refOf = (task) => ({ dag: run.dag, run: run.id, task });

    /** How a task that its rule lets run must end. The model knows nothing of time, so a timeout is taken as it came. */
    function resultOf({ id, plan }) {
      const { phase } = taskIn(run, id);
      const { tries } = records.task(refOf(id));
      const own = tries.filter(({ fence }) => fence >= firstDispatch.get(nameOf(refOf(id))));
      const those = (some, outcome) => some.filter((one) => one.outcome === outcome);
      if (phase === 'softFailed' || phase === 'skippedAsOld') return phase;
      // How a trigger ends depends on another run, and has its own checker.
      if (plan.kind === 'trigger') return phase === 'succeeded' ? phase : 'failed';
      if (phase === 'waitTimedOut' || phase === 'jobGivenUp') return 'failed';
      const lostCalls = those(own, 'lost').reduce((sum, { calls }) => sum + calls, 0);
      const isMissing = !codeOf({ ...refOf(id), release: own.at(-1)?.release }) && own.at(-1)?.missedItsCode;
      if (phase === 'failed' && (lostCalls >= limits.lostTries || isMissing)) return phase;

      // Since a task was opened, only the timeout of a job has revoked any try of it, and that spent a retry.
      const budget = plan.retries + 1 - those(own, 'revoked').length;
      const failures = those(own, 'failed').length;
      const stumblesLeft = plan.stumbles - (those(tries, 'failed').length - failures);
      if (plan.does !== 'fail' && !(stumblesLeft >= budget))
        return plan.does === 'skip' ? 'skippedItself' : 'succeeded';
      assert.equal(failures, budget, `G8: ${nameOf(refOf(id))} did not get its retries`);
      return 'failed';
    }

    // Whether a setup began depends on time too, and G11 answers for it.
    const tasks = start.tasks.map((task) => ({ ...task, isSetUp: taskIn(run, task.id).isSetUp }));
    let model = settled({ ...start, tasks });
    for (const { id } of start.tasks) {
      const task = taskIn(model, id);
      if (!isUnfinished(task)) continue;
      // A request may change the parents of a task that has begun. Its rule then decides on any retry.
      const { phase, state } = taskIn(run, id);
      const isOverruled = task.activeTask && RULED.includes(phase) && verdictIn(model, task) === state;
      const ruled = state === 'skipped' ? 'skippedByRule' : phase;
      model = settled(withPhase(model, [id], isOverruled ? ruled : resultOf(task)));
    }
    assert.deepEqual(
      statesOf(run),
      statesOf(model),
      `G8: ${run.dag}/${run.id} ended otherwise than the model`,
    );
  }

  return {
    wrote({ kind, key, before, after, request, tasks }) {
      if (kind !== 'run') return;
      const name = `${after.dag}/${after.id}`;
      for (const [{ id, activeTask }, was] of tasks)
        if (activeTask && !was?.activeTask) firstDispatch.set(`${name}/${id}`, activeTask.fence);
      // What a request writes has been compared with the model whole.
      if (request) return void starts.set(name, after);
      for (const [task, was] of tasks)
        if (RULED.includes(task.phase) && task.phase !== was.phase)
          assert(
            verdictIn(after, task) === task.state,
            `G8: ${task.id} of ${key} is ${task.state} before its rule has settled that`,
          );
      if (tasks.some(([{ phase }, was]) => TIMED_OUT.includes(phase) && phase !== was.phase))
        starts.set(name, after);
      if (isIdle(after) && !isIdle(before)) checkEnd(starts.get(name), after);
    },
  };
}
