/** Turns some of a random plan's tasks into sensors, waits and jobs, and gives some of them pools. */
import { MINUTE } from '../../../src/core/time/duration.ts';

export const pools = { big: { size: 3 }, one: { size: 1 }, rate: { size: 6, per: 3 * MINUTE } };

const hear = () => undefined;

function asWait(random, { id, after, rule, shadow, allowFailure, dependsOnPast }, other) {
  const awaits = random.pick([
    { for: random.pick(['5s', '4m']) },
    { until: '3m' },
    { signal: 'go' },
    other
      ? { dag: other, task: random.pick([undefined, 't0']), timeout: '25m' }
      : { signal: 'go', timeout: '4m' },
  ]);
  const kept = { id, after, rule, shadow, allowFailure, dependsOnPast };
  return { ...kept, ...awaits, kind: 'wait', does: 'succeed', softFail: random.chance(0.5) };
}

function withWaiting(random, task, other) {
  const kind = random.pick(
    task.does === 'branch' ? [undefined] : [undefined, 'sensor', 'job', 'job', 'wait'],
  );
  if (kind === 'wait') return asWait(random, task, other);
  const amounts = random
    .some(Object.entries(pools))
    .map(([name, { size }]) => [name, random.between(1, Math.min(size, 3))]);
  return {
    ...task,
    kind,
    /** Calls that answer "later" before it does what it `does`. */
    checks: random.pick(kind === 'sensor' ? [0, 2, 1000] : [0, 0, 2]),
    ...(kind && { every: random.pick(['20s', '90s']), timeout: '6m' }),
    ...(kind === 'sensor' && { softFail: random.chance(0.5) }),
    ...(random.chance(0.6) && { pools: Object.fromEntries(amounts) }),
    ...(random.chance(0.3) && { on: { 'task.failed': hear } }),
  };
}

export function waitingPlan(random, plan) {
  const other = plan.id === 'a' ? undefined : 'a';
  return {
    ...plan,
    options: { ...plan.options, on: random.chance(0.5) ? { 'task.failed': hear } : undefined },
    tasks: plan.tasks.map((task) => withWaiting(random, task, other)),
  };
}
