import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { skipsDate } from '../model.js';
import { dateOf, keyAt, MINUTE, parseDuration } from '../product.js';
import { isPassedOver } from '../request-model.js';
import { LARGEST_SKEW } from '../world/faults.js';
import { nameOf, taskIn } from '../reader/records.js';

/**
 * G7 for deadlines: each miss is recorded once, at its time, and told; a recovery follows the data;
 * and nothing that was in time is called a miss. It reads runs and tries, and no deadline's own record.
 */
export function missesAreReported({ records, clock, settings: { retention = Infinity } }) {
  /** By `dag/run/task`, with `*` for the run: when a stored run first showed it delivered. */
  const delivered = new Map();
  /** The earliest that each task can have stopped standing in the way, as a result is stored after it happens. */
  const cleared = new Map();
  const timedOut = new Set();
  const events = new Map();
  const told = new Set();
  /** For each DAG, the time from which its intervals are sure to have been armed. */
  const armedFrom = new Map();
  /** A DAG that is removed arms one more interval, and then no others. */
  const removedAt = new Map();
  /** Stretches of time that were watched as intervals of one schedule, and that an edit has since cut anew. */
  const cutAnew = [];
  /** Each scheduled DAG as it was before an edit. */
  const replaced = [];
  /** The tasks that their DAG has lacked for a time, as pushes can overtake each other. A run may have lost them. */
  const left = new Set();
  const keepEarliest = (times, key, at) => times.set(key, Math.min(times.get(key) ?? at, at));

  function noteRun(run, since) {
    const name = `${run.dag}/${run.id}`;
    const tasks = run.tasks;
    if (tasks.some(({ phase }) => phase === 'softFailed')) timedOut.add(name);
    for (const { id, state, phase, plan } of tasks) {
      const byRule = phase === 'skippedByRule';
      if (state === 'success' || (state === 'skipped' && !byRule && phase !== 'softFailed'))
        keepEarliest(delivered, `${name}/${id}`, clock.now());
      if (phase === 'markedSuccess' || phase === 'markedSkipped')
        keepEarliest(cleared, `${name}/${id}`, run.request.at);
      // A mapped task has no try of its own, and ends in the step that gathers its items.
      const isGathered = plan.map && (phase === 'succeeded' || phase === 'skippedItself');
      if (phase === 'skippedAsOld' || isGathered)
        keepEarliest(cleared, `${name}/${id}`, since - LARGEST_SKEW);
      if (byRule || phase === 'skippedByBranch' || phase === 'nothingToUndo')
        keepEarliest(cleared, `${name}/${id}`, run.interval.end);
    }
    const isPlain = !timedOut.has(name) && tasks.every(({ phase }) => phase !== 'skippedByRule');
    if (run.state === 'success' && isPlain) keepEarliest(delivered, `${name}/*`, clock.now());
  }

  /** One write can take in a skip, and then apply a request that hides it. */
  function noteHiddenSkips({ dag, id: run, interval, tasks }) {
    if (tasks.some(({ phase }) => phase === 'softFailed')) timedOut.add(`${dag}/${run}`);
    for (const { id } of tasks.filter(isPassedOver))
      keepEarliest(cleared, `${dag}/${run}/${id}`, interval.end);
  }

  function noteTry(ref, { tries }) {
    const { outcome, endedAt } = tries.at(-1) ?? {};
    if (outcome === 'succeeded' || outcome === 'skipped') keepEarliest(cleared, nameOf(ref), endedAt);
  }

  function noteEvent({ event, pages }) {
    if (!event.type.startsWith('deadline.')) return;
    const owner = event.reason.startsWith('The run ') ? '*' : event.task;
    const key = `${event.type} ${event.dag}/${event.run}/${owner}`;
    assert(!events.has(key), `G7: ${key} is recorded twice`);
    events.set(key, { ...event, pages, recordedAt: clock.now() });
  }

  function* deadlines() {
    for (const dag of records.dags()) {
      const { options, tasks } = dag.plan;
      if (!options.schedule) continue;
      const from = armedFrom.get(dag.id);
      for (const interval of dag.intervalsFrom(from)) {
        if (interval.start > options.end.getTime()) break;
        if (interval.start < options.start.getTime()) continue;
        if (skipsDate(options, dateOf(interval, 'start'))) continue;
        const run = `${dag.id}/${keyAt(interval.start)}`;
        for (const { id, deadline, shadow } of [{ id: '*', deadline: options.deadline }, ...tasks]) {
          if (!deadline) continue;
          const time = interval.end + parseDuration(deadline);
          if (time > clock.now() - MINUTE) continue;
          const needed = id === '*' ? tasks.filter(isNeeded(dag, run)).map((task) => task.id) : [id];
          const isLate =
            !(interval.end > removedAt.get(dag.id)) &&
            !cutAnew.some(
              (one) => one.dag === dag.id && one.from <= interval.start && interval.end <= one.to,
            ) &&
            needed.some((task) => !left.has(`${dag.id}/${task}`) && !(cleared.get(`${run}/${task}`) <= time));
          yield {
            name: `${run}/${id}`,
            time,
            delay: parseDuration(deadline),
            isLate,
            shadow,
            keptUntil: interval.end + retention,
          };
        }
      }
    }
  }

  /** A task that was added later may not have been in the run's graph. */
  const firstTasks = new Map();
  const isNeeded = (dag, run) => (task) =>
    !task.shadow && !task.allowFailure && !timedOut.has(run) && firstTasks.get(dag.id).includes(task.id);

  return {
    wrote(write) {
      const { kind, ref, before, after, process } = write;
      if (kind === 'run' && after.interval) {
        noteRun(after, process.since);
        write.found?.forEach(noteHiddenSkips);
      }
      if (kind === 'task') noteTry(ref, after);
      if (kind === 'event') noteEvent(after);
      if (kind !== 'dag') return;
      for (const { id } of before?.plan.tasks ?? [])
        if (!taskIn(after.plan, id)) left.add(`${after.id}/${id}`);
      if (after.absent) keepEarliest(removedAt, after.id, process.since - LARGEST_SKEW);
      if (!before)
        firstTasks.set(
          after.id,
          after.plan.tasks.map(({ id }) => id),
        );
      if (before?.plan.options.schedule && before.graph.hash !== after.graph.hash) replaced.push(before);
      // Until somebody has asked for an interval, an edit replaces the whole timeline.
      if (before?.graph.hash !== after.graph.hash && after.horizon === undefined)
        armedFrom.set(after.id, clock.now() + MINUTE);
      else if (before?.plan.options.schedule && !isDeepStrictEqual(before.plan.options, after.plan.options))
        cutAnew.push({ dag: after.id, from: after.horizon, to: before.intervalAt(clock.now()).start });
    },
    alerted: ({ id }) => void told.add(id),
    outstanding() {
      const owed = [...events].flatMap(([key, { id, pages }]) =>
        pages && !told.has(id) ? `${key} was never reported` : [],
      );
      for (const { name, isLate, keptUntil } of deadlines()) {
        const isMissed = events.has(`deadline.missed ${name}`);
        if (isLate && !isMissed) owed.push(`G7: ${name} is not reported as missed`);
        // Once a miss has expired, there is nothing to recover from.
        if (isMissed && delivered.get(name) < keptUntil && !events.has(`deadline.recovered ${name}`))
          owed.push(`G7: ${name} is not reported as recovered`);
      }
      return owed;
    },
    ended() {
      for (const { name, time: planned, delay, shadow = false } of deadlines()) {
        const [warning, miss, recovery] = ['at_risk', 'missed', 'recovered'].map((type) =>
          events.get(`deadline.${type} ${name}`),
        );
        // An edit may have given the interval another end since its miss was reported.
        const time = miss ? Date.parse(miss.interval.end) + delay : planned;
        if (time !== planned)
          assert(
            replaced.some(
              (dag) =>
                dag.id === miss.dag && dag.intervalAt(Date.parse(miss.interval.start)).end === time - delay,
            ),
            `G7: ${name} was missed for the wrong interval`,
          );
        if (warning) assert(Date.parse(warning.at) < time, `G7: ${name} was warned of too late`);
        if (recovery) assert(miss, `G7: ${name} recovered from no miss`);
        if (recovery)
          assert(
            Date.parse(recovery.at) <= recovery.recordedAt + LARGEST_SKEW,
            `G7: ${name} recovers in the future`,
          );
        if (!miss) continue;
        assert.equal(Date.parse(miss.at), time, `G7: ${name} was missed at the wrong time`);
        assert(
          !(delivered.get(name) + LARGEST_SKEW <= time),
          `G7: ${name} was in time, and is called a miss`,
        );
        assert.equal(miss.pages, !shadow, `G7: ${name} pages the wrong people`);
      }
    },
  };
}
