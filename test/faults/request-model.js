/**
 * What each request should make of a run, as the manual tells it, sharing no code with the engine. A run has the
 * form of the reader's view. Nothing here changes its argument.
 */
import { hasSetupBegun, isUnfinished, scopeOf, skipsDate, verdictIn } from './model.js';

const STATES = {
  none: 'none',
  pending: 'pending',
  ready: 'pending',
  retrying: 'retrying',
  succeeded: 'success',
  markedSuccess: 'success',
  failed: 'failed',
  markedFailed: 'failed',
  upstreamFailed: 'upstream_failed',
  skippedItself: 'skipped',
  skippedByRule: 'skipped',
  skippedByDate: 'skipped',
  skippedAsOld: 'skipped',
  softFailed: 'skipped',
  markedSkipped: 'skipped',
  cancelled: 'cancelled',
};
const RULED = { run: 'ready', wait: 'pending', skipped: 'skippedByRule', upstream_failed: 'upstreamFailed' };
const MARKED = { success: 'markedSuccess', failed: 'markedFailed', skipped: 'markedSkipped' };

export const isBroken = ({ state }) => state === 'failed' || state === 'upstream_failed';
export const isPassedOver = ({ phase }) => phase === 'skippedByRule' || phase === 'skippedByBranch';
export const hasProductionWork = (run) => run.tasks.some((task) => isUnfinished(task) && !task.plan.shadow);
const isUnasked = ({ state }) => state === 'none';
const isUnmarked = ({ phase }) => !phase.startsWith('marked');
const isHoliday = (run) => skipsDate(run.plan.options, run.date);

/** Running it again would change nothing. */
export const isDone = ({ state, phase }) =>
  state === 'success' || (state === 'skipped' && phase !== 'softFailed' && phase !== 'skippedByDate');

const idsOf = (run, test = () => true) => run.tasks.filter(test).map(({ id }) => id);

function change(run, ids, changed) {
  return {
    ...run,
    tasks: run.tasks.map((task) => (ids.includes(task.id) ? { ...task, ...changed(task) } : task)),
  };
}

/** Whatever try the tasks had is no longer theirs. */
export function withPhase(run, ids, phase) {
  return change(run, ids, ({ plan, chosen }) => ({
    phase,
    state: STATES[phase],
    activeTask: undefined,
    chosen: phase === 'succeeded' ? plan.follow : chosen,
  }));
}

/** These tasks, and those that can be reached from them through tasks that pass the test. Parents come first. */
function above(run, ids, test = () => true) {
  const found = new Set(ids);
  for (const task of run.tasks.toReversed())
    if (test(task) && run.tasks.some(({ id, plan }) => found.has(id) && plan.after.includes(task.id)))
      found.add(task.id);
  return [...found];
}

function below(run, ids, test = () => true) {
  const found = new Set(ids);
  for (const task of run.tasks)
    if (test(task) && task.plan.after.some((id) => found.has(id))) found.add(task.id);
  return [...found];
}

/** The run once the rules have had their say. */
export function settled(run) {
  return run.tasks.reduce((now, task) => {
    if (task.state !== 'pending') return now;
    const phase = RULED[verdictIn(now, task)];
    if (phase === task.phase) return now;
    return STATES[phase] === 'pending'
      ? change(now, [task.id], () => ({ phase }))
      : withPhase(now, [task.id], phase);
  }, run);
}

/** The state of a run that has no production work left. */
export function finalStateOf({ tasks }) {
  if (tasks.every(({ phase }) => phase === 'skippedByDate')) return 'skipped';
  const production = tasks.filter(({ plan }) => !plan.shadow);
  const isTimedOut = ({ phase }) => phase === 'outOfTime' || phase === 'cancelledByTimeout';
  if (production.some((task) => isTimedOut(task) || (isBroken(task) && !task.plan.allowFailure)))
    return 'failed';
  if (production.some(({ state }) => state === 'cancelled')) return 'cancelled';
  return production.some(isUnasked) ? 'partial' : 'success';
}

/** The run on another graph, where each task keeps its history by its id. */
export function onPlan(run, plan) {
  const unasked = { phase: 'none', state: 'none', isSetUp: false, part: run.backfill && 'outside' };
  const tasks = plan.tasks.map((task) => ({
    ...(run.tasks.find(({ id }) => id === task.id) ?? { id: task.id, ...unasked }),
    plan: task,
  }));
  return { ...run, plan, tasks };
}

/** A try under way goes on there, unless it is a branch's or holds a pool. The second result tells a clear what changed. */
export function movedTo(run, plan, wasIdle) {
  const next = onPlan(run, plan);
  const isIn = (one) => (task) => one.tasks.some(({ id }) => id === task.id);
  const restarted = idsOf(
    run,
    (task) => isIn(next)(task) && task.activeTask && (task.plan.pools || task.plan.does === 'branch'),
  );
  const lostWork = run.tasks.some(
    (task) => !isIn(next)(task) && !['none', 'success', 'skipped'].includes(task.state),
  );
  const standIns = lostWork || !wasIdle ? idsOf(next, (task) => !isIn(run)(task)) : [];
  return [withPhase(next, restarted, 'pending'), { lostWork, restarted, again: [...restarted, ...standIns] }];
}

export function selectedIn(run, { tasks, upstream, downstream, failed }) {
  const named = idsOf(run, ({ id }) => tasks === undefined || [tasks].flat().includes(id));
  const wider = [...(upstream ? above(run, named) : named), ...(downstream ? below(run, named) : [])];
  return idsOf(
    run,
    (task) => wider.includes(task.id) && (!failed || isBroken(task) || task.state === 'cancelled'),
  );
}

/** A live request takes tasks from a backfill. As `adopted`, they keep its `conf`. */
const taken = (run, ids, part) =>
  change(run, ids, (task) => ({ part: ['backfill', 'adopted'].includes(task.part) ? part : task.part }));

const isOwed = (run, task) => isUnfinished(task) && hasSetupBegun(run, task);
const isOver = (run, ids, { plan }) =>
  plan.teardown && scopeOf(run.plan.tasks, plan).some((id) => ids.includes(id));
const stoppable = (run, test) => idsOf(run, (task) => test(task) && isUnfinished(task) && !isOwed(run, task));

/** The teardowns over some tasks, and those of their setups that do not `stay`. */
function around(run, ids, stays = () => false) {
  return run.tasks
    .filter((task) => isOver(run, ids, task))
    .flatMap((task) => [
      task.id,
      ...idsOf(run, (setup) => task.plan.teardown.includes(setup.id) && !stays(setup, task)),
    ]);
}

/** What a backfill runs: the tasks that are not done, the skips that stem from those, and their setups and teardowns. */
export function owedByBackfill(run, listed, forced) {
  const owed = idsOf(run, (task) => listed.includes(task.id) && (forced.includes(task.id) || !isDone(task)));
  const work = below(
    run,
    isHoliday(run) ? [] : owed,
    (task) => listed.includes(task.id) && isPassedOver(task),
  );
  return [...work, ...around(run, work).filter((id) => listed.includes(id))];
}

/** A setup that runs again after it was undone has yet to begin. */
function afresh(run, ids) {
  const isUndone = (id) => run.tasks.every((task) => !task.plan.teardown?.includes(id) || isDone(task));
  return change(run, ids.filter(isUndone), () => ({ isSetUp: false }));
}

/** What the tasks need and nobody has asked for comes along. So do teardowns, and setups that are neither up nor `marked`. */
function reopened(run, ids, part = 'adopted', { marked = [], restarted = [] } = {}) {
  const needy = idsOf(run, ({ id, plan }) => ids.includes(id) && !plan.teardown);
  const needed = above(run, needy, (task) => isUnasked(task) || task.plan.shadow);
  const stays = (setup, { id, phase }) =>
    marked.includes(setup.id) ||
    (phase === 'pending' && !restarted.includes(id) && (isUnfinished(setup) || setup.state === 'success'));
  const along = [...ids, ...around(run, ids, stays)];
  const all = idsOf(run, (task) => along.includes(task.id) || (needed.includes(task.id) && isUnasked(task)));
  if (all.some((id) => !ids.includes(id))) return reopened(run, all, part, { marked, restarted });
  const opened = withPhase(afresh(run, all), all, isHoliday(run) ? 'skippedByDate' : 'pending');
  const owed = idsOf(opened, (task) => all.includes(task.id) && hasSetupBegun(opened, task));
  return taken(withPhase(opened, owed, 'pending'), all, part);
}

const joined = (run, { moved } = {}) =>
  reopened(taken(run, idsOf(run, isUnfinished), 'adopted'), idsOf(run, isUnasked), 'adopted', moved);

const effects = {
  none: (run) => run,
  /** A new task may stand in for one that is gone, so it runs too. */
  clear(run, selection) {
    const [ids, { lostWork = false, again = [] }] = [selectedIn(run, selection), selection.moved ?? {}];
    return ids.length > 0 || lostWork ? reopened(run, [...ids, ...again], 'adopted', selection.moved) : run;
  },
  mark(run, selection) {
    const selected = selectedIn(run, selection);
    const ids = idsOf(
      run,
      (task) => selected.includes(task.id) && !(isOwed(run, task) && isOver(run, selected, task)),
    );
    const marked = withPhase(run, ids, MARKED[selection.state]);
    if (selection.state === 'failed') return marked;
    const freed = below(marked, ids, ({ state, plan }) => state === 'upstream_failed' || plan.teardown);
    const blocked = idsOf(marked, ({ id, state }) => freed.includes(id) && state === 'upstream_failed');
    return reopened(marked, blocked, 'adopted', { marked: ids });
  },
  cancel: (run) =>
    withPhase(
      run,
      stoppable(run, () => true),
      'cancelled',
    ),
  join: joined,
  startOver: (run) => reopened(run, idsOf(run), 'live'),
  takeOver(run) {
    const undone = idsOf(run, (task) => isUnmarked(task) && !isDone(task) && !isUnfinished(task));
    return joined(reopened(run, below(run, undone, isUnmarked), 'live'));
  },
  /** `listed` are the tasks of its preview. The `forced` among them run even if they are done. */
  backfill(run, { listed, forced, backfill }) {
    const ids = owedByBackfill(run, listed, forced);
    const parted = change(afresh(run, ids), idsOf(run), ({ id }) => ({
      part: ids.includes(id) ? 'backfill' : 'outside',
    }));
    const begun = withPhase({ ...parted, backfill }, ids, 'pending');
    return isHoliday(run) ? withPhase(begun, idsOf(run, isUnasked), 'skippedByDate') : begun;
  },
  callOff: (run) =>
    withPhase(
      run,
      stoppable(run, (task) => task.part === 'backfill'),
      'cancelled',
    ),
};

export const afterRequest = (run, request) => settled(effects[request.effect](run, request));

/** Whether a clear, a mark or a cancel has nothing to do in a run. */
export const touchesNothing = (run, request) =>
  request.effect === 'cancel'
    ? stoppable(run, () => true).length === 0
    : selectedIn(run, request).length === 0;

/** What may come of a call's outcome. Whether a retry is left, or time is up, is for other checkers. */
function phasesAfter(outcome, { softFail }) {
  if (outcome === 'succeeded') return ['succeeded'];
  if (outcome === 'skipped') return ['skippedItself'];
  return ['failed', ...(softFail ? ['softFailed'] : [])];
}

/**
 * A request first takes in the results that tasks have recorded. These are the ways in which it may then find a run.
 * `newsOf` gives the `outcome` of a task's dispatch, if it has one, and whether the request is `sure` to have seen it.
 */
export function waysToFind(run, newsOf) {
  let ways = [run];
  for (const task of run.tasks) {
    // A setup that is being stopped may turn out never to have been claimed.
    if (task.isSetUp && run.stopping.includes(task.id))
      ways = ways.flatMap((way) => [way, change(way, [task.id], () => ({ isSetUp: false }))]);
    const news = ['dispatched', 'watching'].includes(task.phase) && newsOf(task);
    if (!news) continue;
    const mayGoOn = !news.sure || !['succeeded', 'skipped'].includes(news.outcome);
    ways = ways.flatMap((way) => [
      ...phasesAfter(news.outcome, task.plan).map((phase) => withPhase(way, [task.id], phase)),
      ...(mayGoOn ? [way] : []),
    ]);
  }
  return ways.map(settled);
}

/** All of a task that a request decides, as text to compare and to show. */
export function summaryOf(task) {
  const { id, phase, state, part, activeTask } = task;
  // A trigger's try gets a new number when the scheduler takes it over.
  const number = task.plan.kind === 'trigger' ? '' : activeTask?.fence;
  const exact = phase.startsWith('marked') || phase === 'softFailed' || phase === 'skippedByDate';
  const stands = isUnfinished(task) ? `unfinished${activeTask ? ` #${number}` : ''}` : exact ? phase : state;
  return `${id} ${stands}${part && part !== 'outside' ? ` (${part})` : ''}`;
}
