import assert from 'node:assert/strict';
import { SECOND } from '../../../src/core/time/duration.ts';
import { pools } from '../waiting/plans.js';

/** A share is taken a few slow calls before the write that dispatches. */
const STEP_AT_MOST = 45 * SECOND;

/** G4, for pools: judged by what is really at work, and by the runs' records, but never by the pools' own. */
export function poolsHold(world) {
  const { records, clock, liveTries } = world;
  const sent = [];
  const inUse = new Set();
  const total = (tasks, name) => tasks.reduce((sum, task) => sum + (task.pools?.[name] ?? 0), 0);

  function checkSlots(tasks, what) {
    for (const [name, { size, per }] of Object.entries(pools))
      assert(per || total(tasks, name) <= size, `G4: ${what} exceed the pool ${name}`);
  }

  function checkWork() {
    const jobs = [...world.jobs.values()].filter(({ open }) => open);
    const atWork = new Map([...liveTries, ...jobs].map((one) => [`${one.dag}/${one.run}/${one.task}`, one]));
    const planOf = ({ dag, task }) => world.code.get(dag).tasks.find(({ id }) => id === task);
    checkSlots([...atWork.values()].map(planOf), [...atWork.keys()].join());
  }

  function checkRun({ before, after }) {
    const earlier = new Map(before && records.tasksOf(before).map((task) => [task.id, task]));
    for (const task of records.tasksOf(after)) {
      if (task.phase !== 'dispatched' || task.flight.fence === earlier.get(task.id)?.flight?.fence) continue;
      if (task.kind !== 'job' || !task.flight.continues) sent.push({ ...task, at: clock.now() });
      const all = records.dags().flatMap(({ id }) => records.runs(id).flatMap(records.tasksOf));
      checkSlots(
        all.filter(({ phase }) => phase === 'dispatched' || phase === 'remote'),
        'dispatches',
      );
      const lately = sent.filter(({ at }) => at > clock.now() - pools.rate.per + STEP_AT_MOST);
      assert(total(lately, 'rate') <= pools.rate.size, 'G4: dispatches exceed the rate');
    }
  }

  return {
    tryStarted: checkWork,
    jobStarted: checkWork,
    wrote(write) {
      const { kind, key, after } = write;
      if (kind === 'run') checkRun(write);
      if (kind !== 'pools') return;
      if (after.line.length > 0 || (after.shares.length > 0 && !key.endsWith('rate'))) inUse.add(key);
      else inUse.delete(key);
    },
    outstanding: () => [...inUse].map((key) => `G4: ${key} still has a holder or a line`),
  };
}
