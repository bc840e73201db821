/**
 * What the rules should decide, sharing no code with the engine: named rules are looked up among
 * Airflow's own verdicts. Tasks have the form of the fixtures', parents first, with at most three parents.
 */
import { casesOf } from '../fixtures/cases.js';

const keyOf = (rule, parents) => `${rule} ${parents.toSorted()}`;
const airflow = new Map(
  casesOf('airflow/trigger-rules').map((one) => [keyOf(one.rule, one.upstream), one.expect]),
);
const isBroken = (state) => state === 'failed' || state === 'upstream_failed';

export function namedVerdict(rule, parents) {
  const verdict = airflow.get(keyOf(rule, parents));
  if (!verdict) throw new Error(`Airflow has no verdict on ${keyOf(rule, parents)}.`);
  return rule === 'all_success' && verdict === 'skipped' && parents.includes('running') ? 'wait' : verdict;
}

/** A teardown's setups, and the tasks between them and itself. */
export function scopeOf(tasks, { teardown: setups, after }) {
  const parentsOf = (id) => tasks.find((one) => one.id === id).after;
  const isBelow = (id) => setups.includes(id) || parentsOf(id).some(isBelow);
  const upwards = (ids) => ids.filter(isBelow).flatMap((id) => [id, ...upwards(parentsOf(id))]);
  return [...new Set(upwards(after))];
}

/** Whether a task of a run is a teardown with something to undo. */
export const hasSetupBegun = (run, { plan }) =>
  run.tasks.some(({ id, state, isSetUp }) => plan.teardown?.includes(id) && (isSetUp || state === 'success'));

/** `stateOf` gives a task's own state, and `choiceOf` the children that a branch chose. A backfill may `rewire` a task.
 * Behind a teardown, its dependents see each of its parents that `counts`. */
function verdictOf(tasks, declared, stateOf, choiceOf, rewire = (same) => same, counts = () => true) {
  const task = rewire(declared);
  const named = (id) => tasks.find((one) => one.id === id);
  const descends = (id, chosen) =>
    chosen.includes(id) || named(id).after.some((one) => descends(one, chosen));

  function seen(id) {
    if (named(id).shadow) {
      const verdict = verdictOf(tasks, named(id), stateOf, choiceOf, rewire, counts);
      return { run: 'success', wait: 'running' }[verdict] ?? verdict;
    }
    const { teardown: setups, after } = named(id);
    if (!setups || stateOf(id) === 'none') return seenAlone(id);
    const all = [seenAlone(id), ...after.filter(counts).map(seen)];
    const work = after.filter((one) => counts(one) && !setups.includes(one)).map(seen);
    const worst = ['running', 'failed', 'upstream_failed'].find((state) => all.includes(state));
    return worst ?? (work.length > 0 && work.every((state) => state === 'skipped') ? 'skipped' : all[0]);
  }

  function seenAlone(id) {
    const state = stateOf(id);
    if (state === 'failed' && named(id).allowFailure) return 'success';
    if (state === 'cancelled') return 'upstream_failed';
    return state === 'success' || state === 'skipped' || isBroken(state) ? state : 'running';
  }

  function holds(rule) {
    if (rule.all) return rule.all.every(holds);
    if (rule.any) return rule.any.some(holds);
    const { of = task.after, in: states = ['success'], atLeast = of.length } = rule;
    return of.filter((id) => states.includes(seen(id))).length >= atLeast;
  }

  if (task.after.length === 0) return 'run';
  const branches = task.after.filter((id) => named(id).does === 'branch');
  if (branches.some((id) => seen(id) === 'running')) return 'wait';
  if (branches.some((id) => seen(id) === 'success' && choiceOf(id) && !descends(task.id, choiceOf(id))))
    return 'skipped';
  const parents = task.after.map(seen);
  if (typeof task.rule === 'string')
    return namedVerdict(task.rule, parents.length > 3 ? [...new Set(parents)] : parents);
  if (holds(task.rule)) return 'run';
  if (parents.includes('running')) return 'wait';
  return parents.some(isBroken) ? 'upstream_failed' : 'skipped';
}

/** How a run that nobody disturbs must end. */
export function predict(tasks) {
  const states = {};
  const choiceOf = (id) => tasks.find((one) => one.id === id).follow;
  for (const task of tasks) {
    const verdict = verdictOf(tasks, task, (id) => states[id], choiceOf);
    const fails = task.does === 'fail' || (task.stumbles ?? 0) > (task.retries ?? 0);
    states[task.id] =
      verdict !== 'run' ? verdict : fails ? 'failed' : task.does === 'skip' ? 'skipped' : 'success';
  }
  const failed = tasks.some(
    ({ id, shadow, allowFailure }) => !shadow && !allowFailure && isBroken(states[id]),
  );
  return { state: failed ? 'failed' : 'success', tasks: states };
}

/** What a backfilled task waits for. `partOf` tells how a task stands to the backfill. */
function rewiredFor(tasks, { ignoresDependencies: alone }, partOf, stateOf) {
  const isIgnored = (id) => partOf(id) === 'outside' && (alone || stateOf(id) === 'none');
  const standIns = (ids) =>
    ids.flatMap((id) => (isIgnored(id) ? standIns(tasks.find((one) => one.id === id).after) : id));
  return (task) => {
    const looksThrough =
      partOf(task.id) === 'backfill' || (task.shadow && !alone && partOf(task.id) === 'outside');
    if (!looksThrough || !task.after.some(isIgnored)) return task;
    const rule = typeof task.rule === 'string' ? task.rule : 'none_failed';
    return { ...task, rule, after: [...new Set(standIns(task.after))] };
  };
}

/** What its rule says of one task of a run, as that run stands. */
export function verdictIn(run, task) {
  const {
    plan: { tasks },
    tasks: standing,
    backfill,
  } = run;
  const named = (id) => standing.find((one) => one.id === id);
  if (task.plan.teardown) {
    const awaited = [...task.plan.after, ...scopeOf(tasks, task.plan)].map(named);
    if (awaited.some((one) => isUnfinished(one) && !one.plan.shadow)) return 'wait';
    return hasSetupBegun(run, task) ? 'run' : 'skipped';
  }
  const counts = (id) =>
    named(id).state !== 'none' && !(backfill?.ignoresDependencies && named(id).part === 'outside');
  const stateOf = (id) => named(id).state;
  const rewire = backfill && rewiredFor(tasks, backfill, (id) => named(id).part, stateOf);
  return verdictOf(tasks, task.plan, stateOf, (id) => named(id).chosen, rewire, counts);
}

export const isUnfinished = ({ state }) =>
  ['pending', 'queued', 'running', 'retrying', 'waiting'].includes(state);
export const isIdle = (run) => !run.tasks.some(isUnfinished);

const weekday = new Intl.DateTimeFormat('en-US', { weekday: 'short', timeZone: 'UTC' });

export const skipsDate = ({ skipDates = [], skipDays = [] }, date) =>
  skipDates.includes(date) || skipDays.some((day) => day === weekday.format(new Date(date)).toLowerCase());
