import assert from 'node:assert/strict';
import { holdsRoom, nameOf } from '../reader/records.js';
import { LARGEST_SKEW } from '../world/faults.js';

/** G4, for pools: judged by what is really active, and by the runs' records, but never by the pools' own. */
export function poolsHold({ records, clock, liveTries, jobs, settings, poolSizes }) {
  const { pools } = settings;
  const sent = [];
  const inUse = new Set();
  /** A push may change a task's pools. A try counts in those that its run named when it went out. */
  const sentAs = new Map();
  const planOf = (name, own) => sentAs.get(name) ?? own;
  const nameIn = ({ dag, id }, task) => nameOf({ dag, run: id, task: task.id });
  const total = (plans, name) => plans.reduce((sum, plan) => sum + (plan?.pools?.[name] ?? 0), 0);

  /** A pool that shrinks stops nothing, so it is held to the largest size that it has had since a time. */
  function checkSlots(plans, what, since = -Infinity, names = Object.keys(pools)) {
    for (const name of names) {
      const earlier = poolSizes.filter((one) => one.name === name && one.until >= since);
      const most = Math.max(settings.pools[name].size, ...earlier.map(({ size }) => size));
      assert(pools[name].per || total(plans, name) <= most, `G4: ${what} exceed the pool ${name}`);
    }
  }

  function checkWork() {
    const atWork = new Map();
    for (const { name, plan } of liveTries) atWork.set(name, planOf(name, plan));
    for (const { name, plan, open } of jobs.values()) if (open) atWork.set(name, planOf(name, plan));
    checkSlots([...atWork.values()], [...atWork.keys()].join());
  }

  /** A share of the rate is taken at some time between the start of a step and its write. */
  function checkRate(plan, { since }) {
    sent.push({ plan, since });
    const lately = sent.filter((one) => one.since > clock.now() - pools.rate.per + LARGEST_SKEW);
    const plans = lately.map((one) => one.plan);
    assert(total(plans, 'rate') <= pools.rate.size, 'G4: dispatches exceed the rate');
  }

  function checkRun({ kind, after, tasks, process }) {
    const sentNow = tasks.filter(
      ([{ phase, activeTask }, was]) => phase === 'dispatched' && activeTask.fence !== was?.activeTask?.fence,
    );
    const isJobCheck = ({ plan, activeTask }) => plan.kind === 'job' && activeTask.continues;
    for (const [task, was] of kind === 'run' ? sentNow : [])
      if (!isJobCheck(task) || !holdsRoom(was)) sentAs.set(nameIn(after, task), task.plan);
    for (const [task, was] of sentNow) {
      const { id, plan } = task;
      if (!plan.pools) continue;
      const latest = records.task({ dag: after.dag, run: after.id, task: id }).tries.at(-1);
      if (!isJobCheck(task) || latest?.drawsAgain) checkRate(plan, process);
      const holding = records
        .allRuns()
        .flatMap((run) => run.tasks.filter(holdsRoom).map((one) => planOf(nameIn(run, one), one.plan)));
      checkSlots(holding, 'dispatches');
      if (!holdsRoom(was)) checkSlots(holding, 'new shares', process.since, Object.keys(plan.pools));
    }
  }

  return {
    tryStarted: checkWork,
    jobStarted: checkWork,
    wrote(write) {
      const { kind, key, after } = write;
      if (kind === 'run' || kind === 'slice') checkRun(write);
      if (kind !== 'pool') return;
      if (after.waiters > 0 || (after.holders > 0 && !key.endsWith('rate'))) inUse.add(key);
      else inUse.delete(key);
    },
    outstanding: () => [...inUse].map((key) => `G4: ${key} still has a holder or a line`),
  };
}
