import assert from 'node:assert/strict';
import { limits } from '../../../src/core/limits.ts';
import { isAtRest } from '../../../src/core/run/run.ts';
import { predict } from '../model.js';

/** G8: a run that no person touched ends as the model says, whatever the faults and the order. */
export function endsAsPredicted({ records }) {
  const touched = new Set();

  function checkRun(run) {
    const tasks = records.tasksOf(run);
    const count = (id, kind) =>
      records.task(run.dag, run.id, id).tries.filter(({ outcome }) => outcome.kind === kind).length;
    // The model knows nothing of time, and only a timeout revokes a try that no person touched.
    if (
      tasks.some(
        ({ id, phase }) => ['waitTimedOut', 'softFailed'].includes(phase) || count(id, 'revoked') > 0,
      )
    )
      return;
    const calls = ({ rescheduled }) => 1 + (rescheduled?.count ?? 0);
    const lostCalls = (id) =>
      records
        .task(run.dag, run.id, id)
        .tries.filter(({ outcome }) => outcome.kind === 'lost')
        .reduce((sum, one) => sum + calls(one), 0);
    const worn = ({ id, state }) => state === 'failed' && lostCalls(id) >= limits.lostTries;
    assert.deepEqual(
      { state: run.state, tasks: Object.fromEntries(tasks.map(({ id, state }) => [id, state])) },
      predict(tasks.map((task) => (worn(task) ? { ...task, does: 'fail' } : task))),
      `G8: ${run.dag}/${run.id} ended otherwise than the model`,
    );
    for (const { id, retries } of tasks.filter((task) => task.state === 'failed' && !worn(task))) {
      assert.equal(count(id, 'failed'), retries + 1, `${run.dag}/${run.id}/${id} did not get its retries`);
    }
  }

  return {
    wrote({ kind, before, after, role }) {
      const isFirstTrigger = !before && after.request?.origin === 'trigger';
      if (kind === 'run' && ((role === 'person' && !isFirstTrigger) || after.backfill))
        touched.add(`${after.dag}/${after.id}`);
    },
    ended() {
      for (const run of records.dags().flatMap(({ id }) => records.runs(id))) {
        if (isAtRest(run) && !run.timedOut && !touched.has(`${run.dag}/${run.id}`)) checkRun(run);
      }
    },
  };
}
