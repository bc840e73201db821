import assert from 'node:assert/strict';
import { timing } from '../../../dist/src/aws/timing.js';
import { comingIntervals } from '../../../dist/src/core/schedule.js';
import { LARGEST_SKEW } from '../world/faults.js';

const isUnfinished = ({ state }) => ['pending', 'queued', 'retrying', 'waiting'].includes(state);
const passes = ({ state }) => state === 'success' || state === 'skipped';

/** G3: each unfinished task has a lease, a due time or a blocker. Once faults stop, every run that can end does. */
export function nothingStalls({ records, clock }) {
  function checkRun({ key, after, due }) {
    const unfinished = records.tasksOf(after).filter(isUnfinished);
    if (unfinished.length === 0 && after.revocations.length === 0) return;
    const latest = clock.now() + Math.max(timing.look.most, timing.recheck.most) + LARGEST_SKEW;
    assert(due <= latest, `G3: ${key} is unfinished, and is not due`);
    for (const task of unfinished) {
      if (task.phase === 'pending')
        assert.equal(task.verdict(), 'wait', `G3: ${task.id} of ${key} waits for nothing`);
      if (task.state !== 'pending') assert(task.flight?.at > 0, `G3: ${task.id} of ${key} has no time`);
    }
  }

  /** Whether earlier runs hold all the places that a run, or an interval, could have. */
  function isShutOut(dag, isEarlier) {
    const holders = records
      .runs(dag.id)
      .filter((run) => run.state === 'running' && !run.placeless && isEarlier(run));
    return holders.length >= records.planOf(dag).options.maxActiveRuns;
  }

  function isHeldByPast(run, task) {
    if (!task.plan.dependsOnPast || !run.interval) return false;
    const runs = records.runs(run.dag);
    const previous = runs.find(({ interval }) => interval.end === run.interval.start);
    if (!previous) return runs[0] !== run && !run.noPast && records.planOf(run).options.catchup !== 'latest';
    if (previous.state === 'skipped') return isHeldByPast(previous, task);
    return !passes(records.taskIn(previous, task.id) ?? { state: 'success' });
  }

  /** Every blocker is a parent, an earlier run or the run's own production, so blockers form no cycle. */
  function isBlocked(dag, run, task) {
    if (task.phase === 'pending') return true;
    if (task.phase !== 'ready' && task.phase !== 'waking') return false;
    if (run.state === 'queued') return isShutOut(dag, ({ id }) => id < run.id);
    const yields =
      task.plan.shadow && run.state === 'running' && records.planOf(run).options.maxActiveTasks === 1;
    return yields || (task.phase === 'ready' && isHeldByPast(run, task));
  }

  function owesRun(dag) {
    const { schedule } = records.planOf(dag).options;
    if (!schedule) return false;
    if (dag.firstSeen === undefined) return true;
    if (dag.places.some(({ run }) => !records.runs(dag.id).some(({ id }) => id === run))) return true;
    const [next] = comingIntervals(dag, records.graphOf(dag).spec, clock.now());
    if (!next || next.end > clock.now()) return false;
    return !isShutOut(dag, ({ interval }) => interval.start <= next.start);
  }

  return {
    wrote(write) {
      const { kind, key, after, due } = write;
      if (kind === 'run') checkRun(write);
      if (kind === 'dags' && after.places.length > 0)
        assert(due !== undefined, `G3: ${key} has places, and is not due`);
      if (kind === 'task' && after.tries.some((one) => !one.outcome))
        assert(after.lease, `G3: ${key} has no lease`);
    },
    outstanding: () =>
      records.dags().flatMap((dag) => [
        ...(owesRun(dag) ? [`G3: ${dag.id} owes a run`] : []),
        ...records.runs(dag.id).flatMap((run) => {
          const unfinished = records.tasksOf(run).filter(isUnfinished);
          const free = unfinished.filter((task) => !isBlocked(dag, run, task));
          const lingers =
            ['queued', 'running'].includes(run.state) && unfinished.every(({ plan }) => plan.shadow);
          return [
            ...free.map(({ id, phase }) => `${id} is ${phase}`),
            ...run.revocations.map(({ task }) => `task ${task} is being stopped`),
            ...(lingers ? [`it is ${run.state} with nothing to do`] : []),
          ].map((what) => `G3: in ${dag.id}/${run.id}, ${what}`);
        }),
      ]),
  };
}
