import assert from 'node:assert/strict';
import { parseDuration } from '../product.js';
import { taskIn } from '../reader/records.js';
import { onPlan, selectedIn } from '../request-model.js';
import { LARGEST_SKEW } from '../world/faults.js';

const passes = (one) => one?.state === 'success' || one?.state === 'skipped';

/** The tasks that were skipped only because a sensor or a wait timed out. */
function skippedByTimeout(run) {
  const found = [];
  for (const { id, phase, plan } of run.tasks.filter((task) => !task.plan.shadow)) {
    const skips = plan.after.filter((parent) => taskIn(run, parent).state !== 'success');
    const follows =
      plan.rule === 'all_success' && skips.length > 0 && skips.every((one) => found.includes(one));
    if (phase === 'softFailed' || (phase === 'skippedByRule' && follows)) found.push(id);
  }
  return found;
}

/** Whether a run, or one task of it, has made its data or was meant not to. */
function delivers(run, task) {
  if (!passes(task === undefined ? run : taskIn(run, task))) return false;
  const lacking = skippedByTimeout(run);
  if (task !== undefined) return !lacking.includes(task);
  const wentOn = (id) => run.tasks.some(({ plan }) => plan.after.includes(id) && !plan.shadow);
  return lacking.every((id) => taskIn(run, id).phase === 'softFailed' && wentOn(id));
}

/** G2, for waits: none succeeds before its time, its signal or the other DAG's data, and none times out early. */
export function waitsEndInTime({ records, clock, previews }) {
  /** When each run was last signalled, and when each wait was last asked for again. */
  const [signalledAt, askedAt] = [new Map(), new Map()];
  /** When each wait began, by the true clock. */
  const began = new Map();
  /** A wait may have seen a run just before it went. */
  const expired = [];
  const latest = () => clock.now() + LARGEST_SKEW;

  function checkOtherDag(run, { id, dag, task }, since, name) {
    const { start, end } = run.interval ?? { start: run.createdAt, end: run.createdAt };
    const other = records.dag(dag);
    if (other.plan.once) {
      const theirs = records.run(dag, 'once');
      const hasDelivered =
        theirs && records.versionsOf(theirs, since).some((one) => one && delivers(one, task));
      return assert(hasDelivered, `G2: the wait ${id} of ${name} ended without the one run of ${dag}`);
    }
    const awaited = [];
    for (const interval of other.intervalsFrom(start)) {
      if (interval.end > end) break;
      awaited.push(interval);
    }
    if (awaited.length === 0) awaited.push(other.intervalAt(other.intervalAt(end).start - 1));
    for (const interval of awaited) {
      const gone = expired.filter(({ run: one, at }) => one.dag === dag && at >= since).map((one) => one.run);
      const theirs = [...records.runs(dag), ...gone].find((one) => one.interval?.start === interval.start);
      const hasDelivered =
        theirs && records.versionsOf(theirs, since).some((one) => one && delivers(one, task));
      assert(hasDelivered, `G2: the wait ${id} of ${name} ended without the data of ${dag}/${theirs?.id}`);
      const isAwaited = (one) => (task === undefined ? !one.plan.shadow : one.id === task);
      const [replacer] = previews.aboutToRun(theirs, since).filter(({ forced }) => forced.some(isAwaited));
      assert(
        !replacer,
        `G2: the wait ${id} of ${name} took a result that ${replacer?.id} is about to replace`,
      );
    }
  }

  function isOver(run, task, since) {
    if (task.for) return latest() >= since + parseDuration(task.for);
    if (task.until) return latest() >= (run.interval?.end ?? run.createdAt) + parseDuration(task.until);
    const name = `${run.dag}/${run.id}`;
    return signalledAt.get(name) >= (askedAt.get(`${name}/${task.id}`) ?? 0);
  }

  /** The tasks that a request surely asked for again. A signal was meant for the work as it stood before. */
  function askedAgain({ after, request, found }) {
    const isAgain = (way, { id, part, phase }) => {
      const was = taskIn(way, id);
      if (!was || was.state === 'none') return false;
      if (request.effect === 'clear') return selectedIn(onPlan(way, after.plan), request).includes(id);
      if (request.effect === 'backfill') return part === 'backfill';
      if (request.effect === 'takeOver') return was.phase === 'succeeded' && phase !== 'succeeded';
      return request.effect === 'startOver';
    };
    return after.tasks.filter((task) => task.plan.signal && found.every((way) => isAgain(way, task)));
  }

  return {
    expired: (run) => void expired.push({ run, at: clock.now() }),
    wrote(write) {
      const { kind, key, ref, after, request, tasks } = write;
      if (kind === 'signal') signalledAt.set(`${ref.dag}/${ref.run}`, clock.now());
      if (kind !== 'run') return;
      const name = `${after.dag}/${after.id}`;
      for (const { id } of request ? askedAgain(write) : []) askedAt.set(`${name}/${id}`, request.since);
      for (const [{ id, plan, phase }, was] of tasks) {
        if (phase === was?.phase) continue;
        if (phase === 'watching') began.set(`${name}/${id}`, clock.now());
        const since = was?.activeTask?.since;
        if (plan.kind === 'wait' && phase === 'succeeded') {
          if (plan.dag) checkOtherDag(after, plan, began.get(`${name}/${id}`), name);
          else assert(isOver(after, plan, since), `G2: the wait ${id} of ${key} ended early`);
        }
        if (['waitTimedOut', 'softFailed'].includes(phase) && since !== undefined)
          assert(
            latest() >= since + parseDuration(plan.timeout ?? '24h'),
            `G2: ${id} of ${key} timed out early`,
          );
      }
    },
  };
}
