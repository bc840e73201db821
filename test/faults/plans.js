/** What a seed deploys: its config, and DAGs with the features that it has drawn. */
import { scopeOf } from './model.js';
import { defaultSettings, MINUTE, SECOND } from './product.js';
import { randomTasks } from './random-dags.js';

export const FEATURES = ['sensors', 'waits', 'jobs', 'pools', 'workers', 'deadlines', 'backfills', 'people'];

export const POOLS = { big: { size: 3 }, one: { size: 1 }, rate: { size: 6, per: 3 * MINUTE } };
/** The longest is later than the next interval's end. */
export const DEADLINES = ['1m', '4m', '9m', '25m'];

/** It leaves out an hour, so it ticks once for each wall time, and not for each real instant. */
const WALL_TIMES = '*/15 0-15,17-23 * * *';

export const onFailure = { 'task.failed': () => undefined };

/** Many seeds have every feature. The others leave some out, which lets the rest go deeper. */
export function randomFeatures(random, needed) {
  const share = random.pick([1, 0.8, 0.5]);
  return Object.fromEntries(FEATURES.map((name) => [name, needed.includes(name) || random.chance(share)]));
}

export function randomSettings(random, has) {
  const workers = {
    min: random.pick([0, 0, 0, 0, 1]),
    max: random.between(1, 3),
    slots: random.between(1, 3),
    lendable: random.pick([0, 2]),
    surge: random.pick([0, 2, defaultSettings.workers.surge]),
    cooldown: random.pick([0, 30 * SECOND, 2 * MINUTE]),
    spot: random.chance(0.3),
  };
  return {
    ...defaultSettings,
    pools: POOLS,
    on: random.some(['run.failed']),
    workers: has.workers ? workers : { ...workers, min: 0, max: 0, lendable: 0 },
  };
}

export function randomSchedule(random) {
  return {
    schedule: random.pick(['*/10 * * * *', '*/7 * * * *', '5,20,50 * * * *', WALL_TIMES, { every: '11m' }]),
    timezone: random.pick(['UTC', 'America/New_York', 'Asia/Kathmandu']),
  };
}

/** There are few, so that requests also agree. */
export const randomConf = (random) => random.pick([undefined, undefined, { region: 'eu' }, { region: 'us' }]);

/** What every `d.trigger` gives the run that it starts. */
export const TRIGGERED_CONF = { region: 'ap' };

export const asTrigger = (random, { id, after, rule, allowFailure, retries }, dag) => ({
  ...{ id, after, rule, allowFailure, retries, dag },
  kind: 'trigger',
  does: 'succeed',
  wait: random.chance(0.8),
});

/** Makes one task the teardown of one or two before it. */
function withTeardown(random, tasks) {
  const at = tasks.findLastIndex(
    ({ kind, does }) => kind !== 'wait' && does !== 'branch' && random.chance(0.7),
  );
  if (at < 1) return tasks;
  const setups = [...new Set([0, 1].map(() => random.pick(tasks.slice(0, at)).id))].slice(
    random.pick([0, -1]),
  );
  const after = [...new Set([...tasks[at].after, ...setups])];
  const teardown = {
    ...tasks[at],
    after,
    teardown: setups,
    rule: 'all_done',
    dependsOnPast: undefined,
    latestOnly: undefined,
  };
  const all = tasks.with(at, teardown);
  const inner = [teardown.id, ...scopeOf(all, teardown)];
  return all.map((task) => (inner.includes(task.id) && task.shadow ? { ...task, shadow: false } : task));
}

function asWait(random, { id, after, rule, shadow, allowFailure }, other) {
  const alone = random.pick([
    { for: random.pick(['5s', '4m']) },
    { until: '3m' },
    { signal: 'go' },
    { signal: 'go', timeout: '4m' },
  ]);
  const forOther = { dag: other, task: random.pick([undefined, 't0']), timeout: '25m' };
  const awaits = other && random.chance(0.8) ? forOther : alone;
  const kept = { id, after, rule, shadow, allowFailure };
  return { ...kept, ...awaits, kind: 'wait', does: 'succeed', softFail: random.chance(0.5) };
}

export function randomPools(random) {
  const amountOf = ([name, { size }]) => [name, random.between(1, Math.min(size, 3))];
  const amounts = random.some(Object.entries(POOLS)).map(amountOf);
  return amounts.length > 0 ? Object.fromEntries(amounts) : undefined;
}

function withFeatures(random, has, task, other) {
  const kinds = [has.sensors && 'sensor', has.waits && 'wait', has.jobs && 'job', has.jobs && 'job'];
  if (other && has.waits) kinds.push('wait', 'wait');
  const kind = task.does === 'branch' ? undefined : random.pick([undefined, ...kinds]) || undefined;
  if (kind === 'wait' && other && random.chance(0.25)) return asTrigger(random, task, other);
  if (kind === 'wait') return asWait(random, task, other);
  const pools = randomPools(random);
  return {
    ...task,
    kind,
    /** Calls that answer "later" before it does what it `does`. */
    checks: random.pick(kind === 'sensor' ? [0, 2, 1000] : [0, 0, 0, 2]),
    ...(kind && { every: random.pick(['40s', '2m']), timeout: '6m' }),
    ...(kind === 'sensor' && { softFail: random.chance(0.5) }),
    /** Its job can never be cancelled. */
    ...(kind === 'job' && { stubborn: random.chance(0.02) }),
    ...(has.pools && random.chance(0.6) && { pools }),
    ...(has.workers && random.chance(kind ? 0.25 : 0.7) && { runOn: 'workers' }),
    ...(random.chance(0.3) && { on: onFailure }),
  };
}

/** A DAG whose schedule covers the time from shortly before `from` until `to`. It may wait for an `other`. */
export function randomPlan(random, has, { id, other, mostTasks, from, to }) {
  const isScheduled = random.chance(0.9);
  const hasDeadlines = isScheduled && has.deadlines;
  const deadline = (chance) => (hasDeadlines && random.chance(chance) ? random.pick(DEADLINES) : undefined);
  const tasks = randomTasks(random, random.between(1, mostTasks)).map((task) => ({
    ...withFeatures(random, has, task, other),
    deadline: deadline(0.25),
  }));
  if (random.chance(0.4)) random.pick(tasks).dependsOnPast = true;
  if (random.chance(0.2)) random.pick(tasks).latestOnly = true;
  const scheduled = {
    ...randomSchedule(random),
    catchup: random.pick(['missed', 'all', 'latest']),
    start: new Date(from - 20 * MINUTE),
    end: new Date(to),
    skipDates: random.pick([[], [], [], ['2024-05-31'], ['2024-06-01']]),
    skipDays: random.pick([[], [], [], [], [], ['fri'], ['sat']]),
  };
  const options = {
    ...(isScheduled && scheduled),
    deadline: deadline(0.7),
    maxActiveRuns: random.pick([1, 1, 2, 3]),
    maxActiveTasks: random.pick([1, 2, 3, 100]),
    timeout: random.chance(0.15) ? '8m' : undefined,
    defaults: { timeout: '4m' },
    on: random.chance(0.3) ? onFailure : undefined,
  };
  return {
    id,
    options,
    tasks: random.chance(0.3) ? withTeardown(random, tasks) : tasks,
    once: !isScheduled && random.chance(0.5),
    hasConfSchema: options.maxActiveTasks < 3,
  };
}
