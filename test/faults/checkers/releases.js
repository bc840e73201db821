import assert from 'node:assert/strict';
import { isUnfinished } from '../model.js';
import { nameOf } from '../reader/records.js';

/** G9: a request pins the tasks that it opens to a release that was current for it, and their every try runs that. */
export function releasesHold({ records, releases, count }) {
  const ofDispatches = new Map();
  let pushed = new Map();

  /** What the request can have found current. A backfill has its own. */
  function currentFor({ effect, since, backfill }, dag) {
    const record =
      effect === 'backfill' ? records.backfills().find(({ id }) => id === backfill.id) : records.dag(dag);
    return records.versionsOf(record, since).flatMap((one) => one?.release ?? []);
  }

  function checkPins({ key, after, request, tasks, process }) {
    const open = tasks.filter(([task]) => isUnfinished(task));
    const changed = open.filter(([task, was]) => was && task.release !== was.release);
    assert(request || changed.length === 0, `G9: ${key} changed a release, and no request asked for that`);
    if (!request) return;
    const current = currentFor({ since: process.since, ...request }, after.dag);
    // A run may have a task that the request's code lacks. That one keeps its own, or takes the newest.
    const isGone = (task) => current.some((one) => !releases.get(one).tasks.some(({ id }) => id === task.id));
    const taken = new Set(changed.flatMap(([task]) => (isGone(task) ? [] : task.release)));
    assert(taken.size <= 1, `G9: one request gave ${key} several releases`);
    for (const [task, was] of open) {
      if (was && isUnfinished(was) && task.release === was.release) continue;
      assert(
        current.includes(task.release) || isGone(task),
        `G9: ${key} opened ${task.id} with a release that was not current`,
      );
    }
  }

  return {
    wrote(write) {
      const { kind, before, after, tasks } = write;
      if (kind === 'backfill' && before && before.release !== after.release)
        assert.equal(write.role, 'person', `G9: the backfill ${after.id} changed its release by itself`);
      if (kind === 'projects') pushed = after;
      if (kind !== 'run') return;
      checkPins(write);
      for (const [task, was] of tasks)
        if (task.phase === 'dispatched' && task.activeTask.fence !== was?.activeTask?.fence)
          ofDispatches.set(`${after.dag}/${after.id}/${task.id} ${task.activeTask.fence}`, task.release);
    },
    tryStarted({ request, name }) {
      const { fence, release } = records.task(request).tries.find(({ number }) => number === request.try);
      assert.equal(
        request.release,
        ofDispatches.get(`${name} ${fence}`),
        `G9: ${name} runs another release than its request's`,
      );
      assert.equal(release, request.release, `G9: ${name} shows another release than it runs`);
      if (release !== records.dag(request.dag).release) count('calls', 'of an earlier release');
    },
    outstanding: () =>
      [...pushed]
        .filter(([dag, release]) => records.dag(dag)?.release !== release)
        .map(([dag]) => `G9: ${dag} does not follow its current release`),
    cancelCalled(request) {
      const { release } = records.task(request).tries.find(({ number }) => number === request.try);
      assert.equal(
        request.release,
        release,
        `G9: the job of ${nameOf(request)} is cancelled by other code than started it`,
      );
    },
  };
}
