import assert from 'node:assert/strict';
import { LARGEST_SKEW } from '../world/faults.js';

/** G1: intervals are never empty and tile time, across edits of the schedule. Each has at most one run. */
export function intervalsTile({ records, clock }) {
  /** Each run that has expired, as it first did. */
  const expired = new Map();
  const nameOf = ({ dag, id }) => `${dag}/${id}`;

  function checkRuns({ id, intervalAt }) {
    let end = -Infinity;
    for (const { id: run, interval } of records.runs(id).filter((one) => one.interval)) {
      assert(interval.start < interval.end, `G1: ${id}/${run} is empty`);
      assert(interval.start >= end, `G1: ${id}/${run} overlaps the run before it`);
      assert(interval.end <= clock.now() + LARGEST_SKEW, `G1: ${id}/${run} began before its interval ended`);
      assert.equal(intervalAt(interval.start).end, interval.end, `G1: an edit reshaped ${id}/${run}`);
      end = interval.end;
    }
  }

  function everyRunOf(dag) {
    const standing = records.runs(dag).filter((run) => !expired.has(nameOf(run)));
    const gone = [...expired.values()].filter((run) => run.dag === dag);
    return [...standing, ...gone].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  return {
    expired: (run) => void (expired.has(nameOf(run)) || expired.set(nameOf(run), run)),
    wrote({ kind, key, before, after }) {
      if (kind === 'dag') {
        assert(before?.cursor === undefined || after.cursor >= before.cursor, `G1: ${key} went back`);
        if (before?.graph.hash !== after.graph.hash) checkRuns(after);
      }
      if (kind !== 'run') return;
      if (before) {
        const [was, is] = [before.interval, after.interval];
        return assert(was?.start === is?.start && was?.end === is?.end, `G1: ${key} changed its interval`);
      }
      checkRuns(records.dag(after.dag));
      if (expired.has(nameOf(after)))
        assert(
          after.request.origin !== 'schedule',
          `G1: the schedule came back to ${key}, which had expired`,
        );
    },
    ended() {
      for (const dag of records.dags()) {
        if (dag.plan.options.catchup === 'latest') continue;
        // Only a run that the schedule opened with no past before it has `noPast`.
        const runs = everyRunOf(dag.id).filter(({ interval }) => interval?.end <= dag.cursor);
        const scheduled = runs.slice(runs.findIndex((run) => run.noPast));
        const ends = scheduled.map(({ interval }) => interval.end);
        const starts = scheduled.map(({ interval }) => interval.start);
        if (dag.cursor) assert.deepEqual(ends, [...starts.slice(1), dag.cursor], `G1: ${dag.id} has a gap`);
      }
    },
  };
}
