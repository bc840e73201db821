import assert from 'node:assert/strict';
import { isUnfinished, verdictIn } from '../model.js';
import { taskIn } from '../reader/records.js';

const VERDICTS = {
  dispatched: 'run',
  watching: 'run',
  upstreamFailed: 'upstream_failed',
  skippedByRule: 'skipped',
  skippedByBranch: 'skipped',
};

/** The task that makes a group's list is a parent of the group's first tasks. A shadow's verdict counts it. */
function withListParents(plan) {
  const withMaker = (task) => {
    const maker = plan.maps[task.map]?.each;
    const isFirst = !plan.tasks.some(({ id, map }) => map === task.map && task.after.includes(id));
    return typeof maker === 'string' && isFirst ? { ...task, after: [...task.after, maker] } : task;
  };
  return { ...plan, tasks: plan.tasks.map(withMaker) };
}

/** One write can take in the result of an item's parent, judge the item by it, and then obey a request that replaces it. */
function hidesResult(before, after, at, { plan }) {
  const mayHaveEnded = (id) => {
    const was = taskIn(before.items[at], id);
    return was !== undefined && (was.fence !== undefined || was.plan.after.some(mayHaveEnded));
  };
  const isReplaced = (id) => {
    const [was, is] = [before, after].map(({ items }) => taskIn(items[at], id));
    const beginsAgain = ['pending', 'ready', 'dispatched'].includes(is?.phase) && is.fence !== was?.fence;
    const isOverruled =
      is?.phase === 'none' ||
      /^(marked|cancelled|outOfTime)/.test(is?.phase) ||
      (beginsAgain && before.request !== after.request);
    return (isOverruled && mayHaveEnded(id)) || (is !== undefined && is.plan.after.some(isReplaced));
  };
  return before.walk !== after.walk && plan.after.some(isReplaced);
}

/** The item as it stood before a request replaced the results that it had. */
function withEndsOf(earlier, item) {
  const ended = earlier.tasks.filter((task) => task.state !== 'none' && !isUnfinished(task));
  return { ...item, tasks: item.tasks.map((task) => ended.find(({ id }) => id === task.id) ?? task) };
}

/** G2, for items: each goes by its own parents and by those outside its group, as its run has had them since its walk began. */
export function itemsFollowRules({ records }) {
  function allows(run, item, task) {
    const mapped = taskIn(run, task.id);
    const verdict = VERDICTS[task.phase];
    // A mapped task that its own rule has ended passes that on to its items.
    if (verdict !== 'run' && mapped?.phase === task.phase) return true;
    if (verdict === 'run' && mapped?.phase !== 'mapping') return false;
    if (
      run.tasks.some(({ part }) => part === 'outside') ||
      !task.plan.after.some((parent) => taskIn(item, parent))
    )
      return true;
    const tasks = run.tasks.map((one) => taskIn(item, one.id) ?? one);
    return verdictIn({ plan: withListParents(run.plan), tasks }, task) === verdict;
  }

  return {
    wrote({ kind, before, after }) {
      if (kind !== 'slice') return;
      const runsSince = (walk) =>
        records.historyOf(after.owner).filter(({ version, plan }) => version >= walk && plan === after.plan);
      const runs = runsSince(after.walk);
      for (const [at, item] of after.items.entries())
        for (const task of item.tasks.filter(({ phase, continues }) => phase in VERDICTS && !continues)) {
          const was = before?.since === after.since ? taskIn(before.items[at], task.id) : undefined;
          if (was?.phase === task.phase && was.fence === task.fence) continue;
          if (VERDICTS[task.phase] !== 'run' && was && hidesResult(before, after, at, task)) continue;
          // A write takes results in first, and so may end an item by its rule before it follows a new walk.
          const mayBeEarly = was && VERDICTS[task.phase] !== 'run';
          const seen = mayBeEarly ? runsSince(before.walk) : runs;
          const ways =
            mayBeEarly && before.walk !== after.walk ? [item, withEndsOf(before.items[at], item)] : [item];
          assert(
            seen.some((run) => ways.some((way) => allows(run, way, task))),
            `G2: ${task.id}[${item.index}] of ${after.owner} is ${task.phase} against its rule`,
          );
        }
    },
  };
}
