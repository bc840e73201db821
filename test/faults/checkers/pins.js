import assert from 'node:assert/strict';

/** G9, where no model tells which tasks a request opens: each try runs a release that was current for a request of its run. */
export function requestsChooseReleases({ records, count }) {
  const chosen = new Map();
  /** When each clear, mark or cancel began, by its DAG and turn. */
  const began = new Map();
  const releasesOf = (record, since) => records.versionsOf(record, since).map((one) => one?.release);

  function currentFor({ before, after, process }) {
    const dag = records.dag(after.dag);
    if (after.backfill?.request !== before?.backfill?.request && after.backfill) {
      const backfill = records.backfills().find(({ id }) => id === after.backfill.id);
      // A refresh spans DAGs, and its view names no release.
      return releasesOf(backfill.release ? backfill : dag, -Infinity);
    }
    const stored = after.turn !== before?.turn && began.get(`${after.dag} ${after.turn}`);
    return releasesOf(dag, stored || process.since);
  }

  return {
    wrote(write) {
      const { kind, after, process } = write;
      for (const turn of kind === 'dag' ? after.storedRequests : [])
        if (!began.has(`${after.id} ${turn}`)) began.set(`${after.id} ${turn}`, process.since);
      if (kind !== 'run' || !after.awaitsStep) return;
      const name = `${after.dag}/${after.id}`;
      chosen.set(name, new Set([...(chosen.get(name) ?? []), ...currentFor(write)]));
    },
    expired: ({ dag, id }) => void chosen.delete(`${dag}/${id}`),
    tryStarted({ name, request: { dag, run, release } }) {
      assert(
        release && chosen.get(`${dag}/${run}`).has(release),
        `G9: ${name} runs a release that no request chose`,
      );
      if (release !== records.dag(dag).release) count('calls', 'of an earlier release');
    },
  };
}
