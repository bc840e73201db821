import assert from 'node:assert/strict';
import { LARGEST_SKEW } from '../world/faults.js';

const HOLDING = ['dispatched', 'remote', 'awaitingRateLimit'];

/** G4, for pools: judged by what is really active, and by the runs' records, but never by the pools' own. */
export function poolsHold({ records, clock, liveTries, jobs, settings, poolSizes }) {
  const { pools } = settings;
  const sent = [];
  const inUse = new Set();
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
    for (const { name, plan } of liveTries) atWork.set(name, plan);
    for (const { name, plan, open } of jobs.values()) if (open) atWork.set(name, plan);
    checkSlots([...atWork.values()], [...atWork.keys()].join());
  }

  /** A share of the rate is taken at some time between the start of a step and its write. */
  function checkRate(plan, { since }) {
    sent.push({ plan, since });
    const lately = sent.filter((one) => one.since > clock.now() - pools.rate.per + LARGEST_SKEW);
    const plans = lately.map((one) => one.plan);
    assert(total(plans, 'rate') <= pools.rate.size, 'G4: dispatches exceed the rate');
  }

  function checkRun({ after, tasks, process }) {
    for (const [{ id, plan, phase, activeTask }, was] of tasks) {
      if (!plan.pools || phase !== 'dispatched' || activeTask.fence === was?.activeTask?.fence) continue;
      const latest = records.task({ dag: after.dag, run: after.id, task: id }).tries.at(-1);
      if (plan.kind !== 'job' || !activeTask.continues || latest?.drawsAgain) checkRate(plan, process);
      const all = records.allRuns().flatMap((run) => run.tasks);
      const holding = all.filter((task) => HOLDING.includes(task.phase)).map((task) => task.plan);
      checkSlots(holding, 'dispatches');
      if (!HOLDING.includes(was?.phase))
        checkSlots(holding, 'new shares', process.since, Object.keys(plan.pools));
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
