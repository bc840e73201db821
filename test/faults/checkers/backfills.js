import assert from 'node:assert/strict';
import { isAtRest } from '../../../dist/src/core/run/run.js';
import { decode } from '../../../dist/src/engine/records/format.js';

const OVER = ['success', 'failed', 'cancelled'];
const AT_REST = ['none', 'success', 'failed', 'skipped', 'upstream_failed', 'cancelled'];
const sizeOf = (stretches) => stretches.reduce((sum, [from, to]) => sum + to - from, 0);

/** G5: a backfill changes only what its preview listed, and never moves the schedule. G3, G4 and G7 hold for it too. */
export function backfillsKeepToPreviews({ records }) {
  const previews = new Map();
  const visits = new Set();
  const untold = new Set();
  const told = new Set();
  const previewOf = (id) => previews.get(/-(\w+)/.exec(id)[1]);
  const runsOf = (id) => new Set(previewOf(id).instances.items.map(({ run }) => run));

  function checkRun({ key, before, after, role, tasks }) {
    const visit = after.backfill?.request.id;
    const begins = visit !== before?.backfill?.request.id;
    if (role !== 'backfill') return assert(!begins, `G5: a ${role} began a visit to ${key}`);
    if (before) assert.deepEqual(after.request, before.request, `G5: a backfill took ${key} over`);
    if (begins) {
      assert(!before || isAtRest(before), `G5: a backfill broke into ${key}`);
      assert(!visits.has(`${visit} ${key}`), `G5: ${visit} came to ${key} twice`);
      visits.add(`${visit} ${key}`);
    }
    for (const [{ id, phase, state, letter }, was = { phase: 'none', state: 'none' }] of tasks) {
      if (phase === was.phase || (phase === 'skippedByDate' && was.phase === 'none')) continue;
      if (state === 'cancelled')
        assert.equal(letter, 'b', `G5: a backfill cancelled ${id} of ${key}, which is live`);
      if (!AT_REST.includes(was.state)) continue;
      const { instances, parameters } = previewOf(visit);
      const isListed = instances.items.some(({ run, task }) => run === after.id && task === id);
      assert(begins && isListed, `G5: ${visit} changed ${id} of ${key}, which its preview did not list`);
      assert(parameters.rerun || was.state !== 'success', `G5: ${visit} ran ${id} of ${key} again unasked`);
    }
  }

  function checkBackfill({ key, before, after, due }) {
    const { id, pass, state, runs, succeeded, failed, todo, active, maxRuns } = after;
    assert.equal(
      succeeded + sizeOf(failed) + sizeOf(todo) + active.length,
      runs,
      `G5: ${key} has lost count`,
    );
    if (active.some((position) => !before.active.includes(position))) {
      assert(active.length <= maxRuns, `G4: ${key} exceeds its runs at once`);
      assert.equal(state, 'running', `G5: ${key} admits runs while it is ${state}`);
    }
    if (OVER.includes(state)) untold.add(`${id} ${after.endedAt}`);
    else if (state !== 'paused' || active.length > 0) assert(due !== undefined, `G3: ${key} is not due`);
    if (state !== 'success' || pass > 0) return;
    for (const run of runsOf(id))
      assert(
        visits.has(`${id}/0 run#${after.dag} at#${run}`),
        `G5: ${key} succeeded with no visit to ${run}`,
      );
  }

  /** It may wait only on a run that is unfinished, and `nothingStalls` answers for those. */
  function isStuck({ dag, state, active, plan }) {
    if (OVER.includes(state) || (state === 'paused' && active.length === 0)) return false;
    const { intervals } = decode(plan.json);
    const isAwaited = ({ interval }) => active.some((position) => intervals[position][0] === interval.start);
    return state === 'cancelling' || records.runs(dag).filter(isAwaited).every(isAtRest);
  }

  return {
    previewed: (preview) => void previews.set(preview.token.split('-')[1], preview),
    wrote(write) {
      const { kind, key, before, after, role } = write;
      if (kind === 'run') checkRun(write);
      if (kind === 'backfills') checkBackfill(write);
      if (kind === 'dags') assert(role !== 'backfill', `G5: a backfill wrote ${key}`);
      if (kind === 'dags' && role === 'person' && before)
        assert.deepEqual(
          [after.cursor, after.places],
          [before.cursor, before.places],
          `G5: a request moved ${key}`,
        );
      if (kind === 'events' && after.event.type === 'backfill.ended')
        told.add(`${/backfill (\S+)/.exec(after.event.reason)[1]} ${Date.parse(after.event.at)}`);
    },
    outstanding: () => [
      ...records
        .backfills()
        .filter(isStuck)
        .map(({ id, state }) => `G3: the backfill ${id} is ${state}`),
      ...[...untold].filter((end) => !told.has(end)).map((end) => `G7: nobody was told of the end of ${end}`),
    ],
  };
}
