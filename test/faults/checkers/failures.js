import assert from 'node:assert/strict';

/** G7: every final failure is recorded once, and reaches each who should hear of it, always as the same event. */
export function failuresAreTold({ records, code }) {
  const [failures, recorded] = [new Map(), new Map()];
  const events = new Map();
  const heard = new Set();
  const touched = new Set();
  const count = (counts, name) => counts.set(name, (counts.get(name) ?? 0) + 1);

  function noteRun({ before, after, role }) {
    const name = `${after.dag}/${after.id}`;
    if (role === 'person') touched.add(name);
    // One write can take in a run's success and then mark it failed, which raises no event.
    const isMarked = role === 'person' && after.notices?.some(({ type }) => type === 'run.succeeded');
    if (before?.state === 'running' && after.state === 'failed' && !isMarked) count(failures, `${name}/`);
    const earlier = new Map(before && records.tasksOf(before).map((task) => [task.id, task.state]));
    for (const { id, state, phase } of records.tasksOf(after))
      if (state === 'failed' && phase !== 'markedFailed' && earlier.get(id) !== 'failed')
        count(failures, `${name}/${id}`);
  }

  function hearersOf({ type, dag, task: id }) {
    if (type === 'run.failed') return ['config', 'alert'];
    const { options, tasks } = code.get(dag);
    const task = tasks.find((one) => one.id === id);
    return [task.on && 'task', options.on && !task.shadow && 'dag'].filter(Boolean);
  }

  function hear(hearer, event) {
    if (!event.type.endsWith('.failed')) return;
    assert.deepEqual(
      event,
      events.get(event.id),
      'G7: an event was delivered otherwise than it was recorded',
    );
    heard.add(`${event.id} ${hearer}`);
  }

  return {
    wrote(write) {
      if (write.kind === 'run') noteRun(write);
      const event = write.kind === 'events' && write.after.event;
      if (!event || !event.type.endsWith('.failed')) return;
      assert(!events.has(event.id), `G7: the event ${event.id} was recorded twice`);
      events.set(event.id, event);
      count(recorded, `${event.dag}/${event.run}/${event.task ?? ''}`);
    },
    heard: hear,
    alerted: (event) => hear('alert', event),
    outstanding: () => [
      ...[...failures].flatMap(([name, times]) =>
        times > (recorded.get(name) ?? 0) ? `G7: ${name} failed unrecorded` : [],
      ),
      ...[...events.values()]
        .flatMap((event) => hearersOf(event).map((hearer) => `${event.id} ${hearer}`))
        .flatMap((delivery) => (heard.has(delivery) ? [] : `G7: ${delivery} is not delivered`)),
    ],
    ended() {
      // One write can take in a failure and clear it, so only a run that nobody touched shows all of its own.
      for (const [name, times] of recorded)
        if (!touched.has(name.replace(/\/[^/]*$/, '')))
          assert.equal(times, failures.get(name), `G7: ${name} has too many events`);
    },
  };
}
