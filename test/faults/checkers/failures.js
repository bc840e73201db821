import assert from 'node:assert/strict';
import { taskIn } from '../reader/records.js';
import { finalStateOf, hasProductionWork } from '../request-model.js';

const add = (counts, name, count) => counts.set(name, (counts.get(name) ?? 0) + count);

/** A backfill's failures are recorded and page nobody, so the `live` ones are also counted apart. */
const namesOf = (dag, run, task, live) => [
  `${dag}/${run}/${task}`,
  ...(live ? [`${dag}/${run}/${task} (live)`] : []),
];

function failuresBetween(before, { dag, id: run, state, tasks }) {
  const isLive = before.request.origin !== 'backfill';
  const ofTasks = tasks.flatMap((task) => {
    const was = taskIn(before, task.id);
    const fails = task.state === 'failed' && task.phase !== 'markedFailed' && was?.state !== 'failed';
    return fails ? namesOf(dag, run, task.id, isLive && was.part !== 'backfill') : [];
  });
  const fails = before.state === 'running' && state === 'failed';
  return [...ofTasks, ...(fails ? namesOf(dag, run, '', isLive && !before.runsForBackfill) : [])];
}

/** How a run stood once a request had taken in its results. With only a backfill's work left, it needs no run slot. */
function standingOf(before, way) {
  if (!hasProductionWork(way)) return { state: finalStateOf(way) };
  const hasLiveWork = hasProductionWork({ tasks: way.tasks.filter(({ part }) => part !== 'backfill') });
  return before.state === 'queued' && !hasLiveWork
    ? { state: 'running', runsForBackfill: true }
    : { state: before.state };
}

/** G7: every final failure is recorded once, and reaches each who should hear of it, always as the same event. */
export function failuresAreTold({ settings, code }) {
  const [fewest, most, recorded] = [new Map(), new Map(), new Map()];
  const events = new Map();
  const heard = new Set();
  /** A deploy may remove a task, so its plan is kept from its run. */
  const plans = new Map();

  /** Where a request may have found the run in several ways, the count of a failure has two bounds. */
  function noteRun({ before, after, found }) {
    for (const { id, plan } of after.tasks) plans.set(`${after.dag}/${id}`, plan);
    if (!before) return;
    const ways = found?.map((way) => ({ ...way, ...standingOf(before, way) }));
    const lists = ways?.map((way) => [
      ...failuresBetween(before, way),
      ...failuresBetween({ ...way, request: after.request }, after),
    ]) ?? [failuresBetween(before, after)];
    for (const name of new Set(lists.flat())) {
      const counts = lists.map((list) => list.filter((one) => one === name).length);
      add(fewest, name, Math.min(...counts));
      add(most, name, Math.max(...counts));
    }
  }

  function recipientsOf({ type, dag, task: id, origin }) {
    if (origin === 'backfill') return [];
    if (type === 'run.failed') return settings.on.includes(type) ? ['config', 'alert'] : ['alert'];
    const [{ options }, task] = [code.get(dag), plans.get(`${dag}/${id}`)];
    return [task.on && 'task', options.on && !task.shadow && 'dag'].filter(Boolean);
  }

  function hear(recipient, event) {
    if (!event.type.endsWith('.failed')) return;
    assert.deepEqual(
      { ...event },
      { ...events.get(event.id) },
      'G7: an event was delivered otherwise than it was recorded',
    );
    assert(
      recipientsOf(event).includes(recipient),
      `G7: ${event.type} of ${event.run} reached the wrong recipient`,
    );
    heard.add(`${event.id} ${recipient}`);
  }

  return {
    wrote(write) {
      if (write.kind === 'run') noteRun(write);
      const event = write.kind === 'event' && write.after.event;
      if (!event || !event.type.endsWith('.failed')) return;
      assert(!events.has(event.id), `G7: the event ${event.id} was recorded twice`);
      events.set(event.id, event);
      for (const name of namesOf(event.dag, event.run, event.task ?? '', event.origin !== 'backfill'))
        add(recorded, name, 1);
    },
    heard: hear,
    alerted: (event) => hear('alert', event),
    outstanding: () => [
      ...[...fewest].flatMap(([name, times]) =>
        times > (recorded.get(name) ?? 0) ? `G7: ${name} failed unrecorded` : [],
      ),
      ...[...events.values()]
        .flatMap((event) => recipientsOf(event).map((recipient) => `${event.id} ${recipient}`))
        .flatMap((delivery) => (heard.has(delivery) ? [] : `G7: ${delivery} is not delivered`)),
    ],
    ended() {
      for (const [name, times] of recorded)
        assert(times <= most.get(name), `G7: ${name} has too many events`);
    },
  };
}
