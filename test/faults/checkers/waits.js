import assert from 'node:assert/strict';
import { parseDuration } from '../../../src/core/time/duration.ts';

/** G2, for waits: none succeeds before its time, its signal or the other DAG, and none times out early. */
export function waitsEndInTime({ records, clock }) {
  const signalled = new Set();
  const passed = [];
  const passes = ({ state }) => state === 'success' || state === 'skipped';

  function isOver(run, task, since) {
    const { start, end } = run.interval ?? { start: run.createdAt, end: run.createdAt };
    if (task.for) return clock.now() >= since + parseDuration(task.for);
    if (task.until) return clock.now() >= end + parseDuration(task.until);
    if (task.signal) return signalled.has(`signal#${run.dag}#${run.id} ${task.signal}`);
    const good = passed.filter((one) => one.dag === task.dag && one.task === task.task && one.end <= end);
    const within = records
      .runs(task.dag)
      .filter(({ interval }) => interval?.end > start && interval.end <= end);
    return good.length > 0 && within.every(({ interval }) => good.some((one) => one.end === interval.end));
  }

  return {
    wrote({ kind, key, before, after }) {
      if (key.startsWith('signal#')) signalled.add(key);
      if (kind !== 'run') return;
      const note = (task) => passed.push({ dag: after.dag, task, end: after.interval?.end });
      if (passes(after)) note(undefined);
      const earlier = new Map(before && records.tasksOf(before).map((task) => [task.id, task]));
      for (const task of records.tasksOf(after)) {
        const was = earlier.get(task.id);
        if (task.phase === was?.phase) continue;
        if (passes(task)) note(task.id);
        const since = was?.flight?.since;
        if (task.kind === 'wait' && task.phase === 'succeeded' && was)
          assert(isOver(after, task, since), `G2: the wait ${task.id} of ${key} ended early`);
        if (['waitTimedOut', 'softFailed'].includes(task.phase) && since !== undefined)
          assert(
            clock.now() >= since + parseDuration(task.timeout),
            `G2: ${task.id} of ${key} timed out early`,
          );
      }
    },
  };
}
