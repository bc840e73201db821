import assert from 'node:assert/strict';
import { taskIn } from '../reader/records.js';

/**
 * Whether `dependsOnPast` can have let a task go, by what a reader may have seen of the earlier runs since a time.
 * An interval that has expired holds nothing up. A skip is no result, so the task looks past it. `isReplaced` tells of a result that is about to be made again.
 */
export function pastAllows(records, run, task, since, isReplaced) {
  const runs = records.runs(run.dag);
  const { expiredFrom, expiredUntil } = records.dag(run.dag);
  const versionsOf = (one) => records.versionsOf(one, since);

  function allowsAfter(later) {
    const earlier = runs.filter(({ interval }) => interval.start < later.interval.start);
    const previous = earlier.find(({ interval }) => interval.end === later.interval.start);
    const mayBeFirst =
      later.noPast ||
      (later.interval.start > expiredFrom && later.interval.start <= expiredUntil) ||
      run.plan.options.catchup === 'latest' ||
      earlier.every((one) => versionsOf(one).includes(undefined));
    if (!previous) return mayBeFirst;
    return versionsOf(previous).some((seen) => {
      if (!seen) return mayBeFirst;
      if (seen.state === 'skipped') return allowsAfter(seen);
      const state = taskIn(seen, task)?.state;
      if (state === undefined) return true;
      if (isReplaced(previous)) return false;
      if (state === 'none') return seen.askedForWhole || run.noPast || later.noPast;
      return state === 'success' || (state === 'skipped' && allowsAfter(seen));
    });
  }
  return !run.interval || allowsAfter(run);
}

/** G2, for `dependsOnPast`: a task begins only after its own latest result, and only if that is a lasting success. */
export function pastIsAwaited({ records, previews }) {
  return {
    wrote({ kind, key, after, tasks, process: { since } }) {
      if (kind !== 'run') return;
      for (const [{ id, plan, activeTask }, was] of tasks) {
        if (!plan.dependsOnPast || !activeTask || was?.activeTask) continue;
        const isReplaced = (run) =>
          previews.aboutToRun(run, since).some(({ forced }) => forced.some((task) => task.id === id));
        assert(
          pastAllows(records, after, id, since, isReplaced),
          `G2: ${id} of ${key} did not wait for its past`,
        );
      }
    },
  };
}
