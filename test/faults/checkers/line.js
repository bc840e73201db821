import assert from 'node:assert/strict';

/** G4, for the order of run slots: no named run gets one ahead of another that was in line before it was asked for. */
export function lineIsFair({ records }) {
  /** Both are by run and by the grant that it last used, so each wait for a run slot has its own. */
  const [askedAt, inLineSince] = [new Map(), new Map()];
  const keyOf = ({ dag, id, grant }) => `${dag}/${id} ${grant}`;

  function checkPlaces({ before, after, process }) {
    const hasSlot = (dag, id) => dag.runSlots.some(({ run }) => run === id);
    const named = records.runs(after.id).filter(({ interval }) => !interval);
    const waiting = named.filter(
      (run) =>
        !hasSlot(after, run.id) &&
        inLineSince.get(keyOf(run)) < process.since &&
        records.versionsOf(run, process.since).every((one) => one?.state === 'queued'),
    );
    for (const run of named.filter(({ id }) => hasSlot(after, id) && !hasSlot(before, id))) {
      const passed = waiting.find((other) => inLineSince.get(keyOf(other)) < askedAt.get(keyOf(run)));
      assert(!passed, `G4: ${after.id}/${run.id} went ahead of ${passed?.id}, which was asked for first`);
    }
  }

  return {
    expired({ dag, id }) {
      for (const times of [askedAt, inLineSince])
        for (const key of times.keys()) if (key.startsWith(`${dag}/${id} `)) times.delete(key);
    },
    wrote(write) {
      const { kind, before, after, request, at } = write;
      if (kind === 'waiter' && !inLineSince.has(keyOf(after))) inLineSince.set(keyOf(after), at);
      if (kind === 'run' && after.state === 'queued' && !askedAt.has(keyOf(after)))
        askedAt.set(keyOf(after), request?.since ?? -Infinity);
      if (kind === 'dag' && before) checkPlaces(write);
    },
  };
}
