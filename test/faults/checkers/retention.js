import assert from 'node:assert/strict';
import { isUnfinished } from '../model.js';
import { isAction } from '../reader/views.js';
import { LARGEST_SKEW } from '../world/faults.js';

const isAtWork = ({ state, tasks }) => ['queued', 'running'].includes(state) || tasks.some(isUnfinished);

/** G2 and G3, for retention: a run goes only once it has rested that long, and then goes whole. No work loses its release. */
export function onlyHistoryExpires({ records, clock, settings: { retention }, count }) {
  if (retention === undefined) return {};
  const lastAtWork = new Map();
  /** The slices and the records of tasks, by key. */
  const parts = new Map();
  const releases = new Set();
  const keyOf = ({ partition, sort }) => `${partition} ${sort}`;
  const isPart = (kind, ref) => kind === 'slice' || (kind === 'task' && !isAction(ref));

  /** A slice's key begins with the version of its run that made it, which lies above that run's generation. */
  function hasRun({ dag, run: id, generation }) {
    const [owner, key] = id.split(':');
    const run = records.run(dag, owner);
    return run !== undefined && (key ? parseInt(key) > (run.generation ?? 0) : run.generation === generation);
  }

  function checkRelease({ release, dag, run }) {
    assert(!release || releases.has(release), `G9: the release of ${dag}/${run} has expired`);
  }

  return {
    wrote({ kind, ref, row, before, after, at }) {
      if (kind === 'run' && isAtWork(after)) lastAtWork.set(`${after.dag}/${after.id}`, at);
      if (kind === 'run' && !before && after.generation) count('retention', 'runs made after others expired');
      if (kind === 'release') releases.add(row.sort);
      if (isPart(kind, ref)) parts.set(keyOf(row), ref);
    },
    tryStarted: ({ request }) => checkRelease(request),
    expired(run) {
      const name = `${run.dag}/${run.id}`;
      const since = Math.max(lastAtWork.get(name) ?? 0, run.request.at);
      assert(!isAtWork(run) && run.stopping.length === 0, `G2: ${name} expired while it was at work`);
      assert(clock.now() + LARGEST_SKEW >= since + retention, `G2: ${name} expired early`);
    },
    deleted({ kind, ref, row }) {
      if (['run', 'slice', 'backfill', 'release', 'event'].includes(kind))
        count('retention', `${kind}s deleted`);
      if (kind === 'release') releases.delete(row.sort);
      if (isPart(kind, ref) && parts.delete(keyOf(row)))
        assert(!hasRun(ref), `G2: ${keyOf(row)} was deleted, and its run stands`);
    },
    outstanding: () => [...parts].flatMap(([key, ref]) => (hasRun(ref) ? [] : `G3: ${key} outlives its run`)),
  };
}
