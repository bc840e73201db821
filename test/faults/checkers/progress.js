import assert from 'node:assert/strict';
import { isUnfinished, scopeOf, verdictIn } from '../model.js';
import { timing } from '../product.js';
import { owedByBackfill } from '../request-model.js';
import { LARGEST_SKEW } from '../world/faults.js';
import { pastAllows } from './past.js';

/** G3: each unfinished task has a lease, a due time or a blocker. Once faults stop, every run that can end does. */
export function nothingStalls({ records, clock, previews }) {
  function checkRun({ key, after, due }) {
    const unfinished = after.tasks.filter(isUnfinished);
    if (unfinished.length === 0 && after.stopping.length === 0) return;
    const latest = clock.now() + Math.max(timing.look.most, timing.recheck.most) + LARGEST_SKEW;
    assert(due <= latest, `G3: ${key} is unfinished, and is not due`);
    for (const task of unfinished) {
      if (task.phase === 'pending')
        assert.equal(verdictIn(after, task), 'wait', `G3: ${task.id} of ${key} waits for nothing`);
      if (task.state !== 'pending') assert(task.activeTask?.at > 0, `G3: ${task.id} of ${key} has no time`);
    }
  }

  /** Whether earlier runs hold all the run slots that a run, or an interval, could have. */
  function isShutOut(dag, isEarlier) {
    const holders = records.runs(dag.id).filter((run) => run.holdsPlace && isEarlier(run));
    return holders.length >= dag.plan.options.maxActiveRuns;
  }

  function isHeldByPast(run, { id, plan }) {
    const idsOf = (tasks) => tasks.map((task) => task.id);
    const isReplaced = (earlier) =>
      previews
        .aboutToRun(earlier, Infinity)
        .some(({ listed, forced }) => owedByBackfill(earlier, idsOf(listed), idsOf(forced)).includes(id));
    return plan.dependsOnPast === true && !pastAllows(records, run, id, Infinity, isReplaced);
  }

  /** Every blocker is a parent, an earlier run or the run's own production, so blockers form no cycle. */
  function isBlocked(dag, run, task) {
    if (task.phase === 'pending') return true;
    // It may wait only on a run that is unfinished, and is answered for there.
    if (task.phase === 'watching' && task.plan.kind === 'trigger')
      return records.runs(task.plan.dag).some(({ state }) => state === 'queued' || state === 'running');
    if (task.phase !== 'ready' && task.phase !== 'checkDue') return false;
    if (run.state === 'queued') return isShutOut(dag, ({ id }) => !run.interval || id < run.id);
    const isOver = ({ plan }) => plan.teardown && scopeOf(run.plan.tasks, plan).includes(task.id);
    const setups = run.tasks.filter(isOver).flatMap(({ plan }) => plan.teardown);
    if (run.tasks.some((one) => one !== task && setups.includes(one.id) && isUnfinished(one))) return true;
    const yields = task.plan.shadow && run.state === 'running' && run.plan.options.maxActiveTasks === 1;
    return yields || (task.phase === 'ready' && isHeldByPast(run, task));
  }

  function owesRun(dag) {
    const { schedule } = dag.plan.options;
    if (!schedule) return false;
    if (dag.firstSeen === undefined) return true;
    if (dag.runSlots.some(({ run }) => !records.runs(dag.id).some(({ id }) => id === run))) return true;
    const [next] = dag.comingIntervals(clock.now());
    if (!next || next.end > clock.now()) return false;
    return !isShutOut(dag, ({ interval }) => interval.start <= next.start);
  }

  return {
    wrote(write) {
      const { kind, key, after, due } = write;
      if (kind === 'run') checkRun(write);
      if (kind === 'dag' && after.runSlots.length > 0)
        assert(due !== undefined, `G3: ${key} has run slots, and is not due`);
      if (kind === 'task' && after.tries.some((one) => !one.outcome))
        assert(after.owner, `G3: ${key} has no lease`);
    },
    outstanding: () =>
      records.dags().flatMap((dag) => [
        ...(owesRun(dag) ? [`G3: ${dag.id} owes a run`] : []),
        ...records.runs(dag.id).flatMap((run) => {
          const unfinished = run.tasks.filter(isUnfinished);
          const free = unfinished.filter((task) => !isBlocked(dag, run, task));
          const lingers =
            ['queued', 'running'].includes(run.state) && unfinished.every(({ plan }) => plan.shadow);
          return [
            ...free.map(({ id, phase }) => `${id} is ${phase}`),
            ...run.stopping.map((task) => `${task} is being stopped`),
            ...(lingers ? [`it is ${run.state} with nothing to do`] : []),
          ].map((what) => `G3: in ${dag.id}/${run.id}, ${what}`);
        }),
      ]),
  };
}
