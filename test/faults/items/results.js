import assert from 'node:assert/strict';
import { taskIn } from '../reader/records.js';

const BY_ITEMS = ['succeeded', 'failed', 'skippedItself', 'itemsBlocked', 'cancelled'];

/** The mapped tasks that a write of their run has ended by their items. */
export const endedByItems = (before, after) =>
  after.tasks.filter(
    ({ id, phase }) =>
      taskIn(before, id)?.phase === 'mapping' && BY_ITEMS.includes(phase) && !after.awaitsStep,
  );

function expectedState(states, tolerate = 0) {
  const count = (state) => states.filter((one) => one === state).length;
  const allowed = typeof tolerate === 'string' ? (states.length * parseInt(tolerate)) / 100 : tolerate;
  if (count('failed') + count('upstream_failed') > allowed)
    return count('failed') > 0 ? 'failed' : 'upstream_failed';
  if (count('cancelled') > 0) return 'cancelled';
  return states.length > 0 && count('skipped') === states.length ? 'skipped' : 'success';
}

/** The items of a mapped task's current list, as their slices have stored them. */
export function itemsOf(records, run, { id, plan }) {
  const { key, since } = run.maps.get(plan.map);
  return records
    .slices()
    .filter((slice) => slice.owner === run.id && slice.key === key && slice.since === since)
    .flatMap(({ items }) => items)
    .sort((a, b) => a.index - b.index)
    .map((item) => taskIn(item, id));
}

/** G10: a mapped task runs for its maker's list, and its result has the right entry for each item of that list. */
export function resultsFitLists({ records, count }) {
  const listOf = (run, { map }) => run.maps.get(map)?.list;
  /** The item that each job was started for. */
  const jobItems = new Map();

  function checkList(run, { plan }, name) {
    const { each } = run.plan.maps[plan.map];
    const made = Array.isArray(each) ? each : records.outputOf(run.id, each);
    assert.deepEqual(listOf(run, plan), made, `G10: ${name} began with another list than it was given`);
  }

  function checkEntries(run, { id, plan }, name) {
    const [list, output] = [listOf(run, plan), records.outputOf(run.id, id)];
    assert(output?.length === list.length, `G10: ${name} has not one entry for each item`);
    for (const [index, entry] of plan.does ? [] : output.entries())
      assert(
        entry === null || (entry.index === index && entry.item === JSON.stringify(list[index])),
        `G10: entry ${index} of ${name} belongs to another item`,
      );
  }

  function checkEnd(run, task, name) {
    const items = itemsOf(records, run, task);
    const states = items.map((item) => item?.state);
    assert.equal(items.length, listOf(run, task.plan).length, `G10: ${name} ended without some items`);
    assert(
      items.every((item) => item && item.state !== 'none' && item.state !== 'pending' && !item.fence),
      `G10: ${name} ended before its items`,
    );
    const expected = expectedState(states, run.plan.maps[task.plan.map].tolerate);
    assert.equal(task.state, expected, `G10: ${name} is ${task.state}, with the items ${states}`);
    count('mapped tasks', task.state);
    if (task.state !== 'success' || task.plan.kind === 'wait') return;
    assert.deepEqual(
      records.outputOf(run.id, task.id).map((entry) => entry !== null),
      items.map(({ phase }) => phase === 'succeeded'),
      `G10: the nulls of ${name} are not those of the items that did not succeed`,
    );
  }

  return {
    wrote({ kind, before, after }) {
      if (kind === 'event') count('events with mapped tasks', after.event.type);
      for (const task of kind === 'run' ? after.tasks.filter(({ plan }) => plan.map) : []) {
        const [was, name] = [taskIn(before, task.id)?.phase, `${task.id} of ${after.id}`];
        if (task.phase === 'mapping' && was !== 'mapping') checkList(after, task, name);
        // A result from before the task had `each` stands.
        if (task.phase === 'succeeded' && listOf(after, task.plan)) checkEntries(after, task, name);
        if (endedByItems(before, after).includes(task)) checkEnd(after, task, name);
      }
    },
    tryStarted({ request: { item, job }, plan, process }) {
      if (!item) return;
      count('calls', `item of a ${plan.does ?? plan.kind ?? 'function'}`);
      if (process.machine) count('calls', 'item on a worker');
      if (job && !jobItems.has(job)) jobItems.set(job, item.json);
      if (job) assert.equal(item.json, jobItems.get(job), 'G10: a job is followed for another item');
    },
    cancelCalled({ item, job }) {
      if (jobItems.has(job))
        assert.equal(item?.json, jobItems.get(job), 'G10: a job is cancelled for another item');
    },
    readOutput({ name, plan, request }, parent, output) {
      if (plan.map !== 'g' || !parent.startsWith('g.') || Array.isArray(output)) return;
      assert.equal(output.item, request.item.json, `G10: ${name} read another item's output of ${parent}`);
    },
  };
}
