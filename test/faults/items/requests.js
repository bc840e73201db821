import assert from 'node:assert/strict';
import { taskIn } from '../reader/records.js';
import { firstIdOf } from '../renames.js';
import { endedByItems, itemsOf } from './results.js';

const MARKED = { success: 'markedSuccess', failed: 'markedFailed', skipped: 'markedSkipped' };

/** G2, for requests: a clear or a mark reaches the items that it names, and no request takes away another item's success. */
export function requestsReachItems({ records, clock }) {
  /** For each run, the requests that have changed it. A trigger and a backfill are not told apart: they may do anything. */
  const applied = new Map();
  const requestsOf = (run) => applied.get(run) ?? [];

  function mayUndo({ effect, failed, item, tasks, plan }, map, index) {
    if (effect === 'cancel' || failed) return false;
    const named = plan.tasks.find(({ id }) => id === tasks);
    return item === undefined || item === index || named?.map !== map;
  }

  function checkSlice(before, after) {
    const since = requestsOf(after.owner).filter(({ version }) => version > before.walk);
    for (const [at, { index, tasks }] of before.items.entries())
      for (const { id } of tasks.filter(({ phase }) => phase === 'succeeded'))
        assert(
          (taskIn(after.items[at], id)?.phase ?? 'succeeded') === 'succeeded' ||
            since.some((request) => request.moved || mayUndo(request, after.map, index)),
          `G2: ${id}[${index}] of ${after.owner} lost its success unasked`,
        );
  }

  function checkEnd(run, task) {
    const output = task.phase === 'succeeded' ? records.outputOf(run.id, task.id) : [];
    const requests = requestsOf(run.id).filter(({ version }) => version > run.maps.get(task.plan.map).since);
    for (const [index, { phase }] of itemsOf(records, run, task).entries()) {
      const name = `${task.id}[${index}] of ${run.id}`;
      const names = ({ tasks, item = index, failed }) => tasks === task.id && item === index && !failed;
      const cleared = requests.findLast((request) => request.effect === 'clear' && names(request));
      if (cleared && output[index]?.began)
        assert(output[index].began >= cleared.at, `G2: ${name} was cleared, and did not run again`);
      const last = requests.at(-1);
      if (last?.effect === 'mark' && names(last))
        assert.equal(phase, MARKED[last.state], `G2: ${name} was marked, and is ${phase}`);
    }
  }

  return {
    wrote({ kind, before, after }) {
      if (kind === 'slice' && before?.since === after.since) checkSlice(before, after);
      if (kind !== 'run') return;
      if (after.awaitsStep) {
        const asked = after.turn === before?.turn ? undefined : records.storedRequest('a', after.turn);
        const { version, plan } = after;
        const request = {
          ...asked,
          tasks: firstIdOf(asked?.tasks),
          version,
          plan,
          moved: plan !== before?.plan,
          at: clock.now(),
        };
        applied.set(after.id, [...requestsOf(after.id), request]);
      }
      for (const task of endedByItems(before, after)) checkEnd(after, task);
    },
  };
}
