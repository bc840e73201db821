import assert from 'node:assert/strict';

const isAtWork = ({ phase, state }) =>
  phase === 'ready' || ['queued', 'running', 'waiting', 'retrying'].includes(state);

/** G3, for items: whatever has work to do is due, everything ends, and nothing is left behind. */
export function itemsEnd({ records, liveTries }) {
  const isWalking = ({ maps }) => [...maps.values()].some(({ walk }) => walk);
  const isBusy = ({ items, stopping }) => stopping > 0 || items.some(({ tasks }) => tasks.some(isAtWork));

  function leftInRun(run) {
    const unfinished = run.tasks.filter((task) => isAtWork(task) || task.state === 'pending');
    return [
      ...unfinished.map(({ id, phase }) => `${id} is ${phase}`),
      ...(isWalking(run) ? ['a walk goes on'] : []),
      ...(run.stopping.length > 0 ? ['a task is being stopped'] : []),
      ...[...run.maps.keys()].flatMap((map) => (run.plan.maps[map] ? [] : `the list of ${map} outlives it`)),
    ].map((what) => `G3: in ${run.id}, ${what}`);
  }

  return {
    wrote({ kind, key, after, due }) {
      const hasWork = kind === 'slice' ? isBusy(after) : kind === 'run' && isWalking(after);
      if (hasWork) assert(due !== undefined, `G3: ${key} has items at work, and is not due`);
      if (kind !== 'run' || isWalking(after)) return;
      const live = [...liveTries].find(({ request }) => request.item && request.run === after.id);
      assert(!live, `G3: ${key} no longer follows ${live?.name}, which still runs`);
    },
    outstanding: () => [
      ...records.mappedRuns().flatMap(leftInRun),
      ...records
        .slices()
        .filter((slice) => isBusy(slice) || slice.due !== undefined)
        .map(({ id }) => `G3: the slice ${id} is still at work`),
      ...records
        .backfills()
        .flatMap(({ id, state }) =>
          ['running', 'cancelling'].includes(state) ? `G3: ${id} is ${state}` : [],
        ),
    ],
  };
}
