import assert from 'node:assert/strict';
import { isUnfinished } from '../model.js';
import { nameOf, taskIn } from '../reader/records.js';

const textOf = (conf = {}) => JSON.stringify(conf);

const askerOf = ({ request, backfill }, { part }) =>
  part === 'backfill' || part === 'adopted' ? backfill.request : request.id;

/** G2, for `conf`: a task sees that of the request which it runs for, and an active run keeps its own. The tasks of one request also see one default. */
export function confHolds({ records, previews, releases }) {
  const ofRuns = new Map();
  const ofDispatches = new Map();
  const sizes = new Map();

  return {
    expired: ({ dag, id }) => void ofRuns.delete(`${dag}/${id}`),
    wrote({ kind, key, after, request, found, tasks }) {
      if (kind !== 'run') return;
      const name = `${after.dag}/${after.id}`;
      const confOf = ({ part }) =>
        textOf(
          part === 'backfill' || part === 'adopted' ? previews.of(after.backfill.id).conf : ofRuns.get(name),
        );
      if (request?.effect === 'join' && request.conf) {
        const goesOn = (task) =>
          found.every((way) => taskIn(way, task.id) && isUnfinished(taskIn(way, task.id)));
        const agrees = after.tasks.filter(goesOn).every((task) => confOf(task) === textOf(request.conf));
        assert(agrees, `G2: a trigger changed the conf of ${key}, which is active`);
      }
      if (request?.conf || request?.effect === 'startOver') ofRuns.set(name, request.conf);
      for (const [task, was] of tasks)
        if (task.phase === 'dispatched' && task.activeTask.fence !== was?.activeTask?.fence)
          ofDispatches.set(`${name}/${task.id} ${task.activeTask.fence}`, {
            asked: confOf(task),
            by: `${name} ${askerOf(after, task)}`,
          });
    },
    tryStarted({ request }) {
      const { fence } = records.task(request).tries.find(({ number }) => number === request.try);
      const { asked, by } = ofDispatches.get(`${nameOf(request)} ${fence}`);
      const { size, ...given } = JSON.parse(request.conf);
      const hasSchema = Boolean(releases.get(request.release).hasConfSchema);
      assert.equal(
        size !== undefined,
        hasSchema,
        `G2: ${nameOf(request)} sees the conf ${request.conf}, with the wrong defaults`,
      );
      assert.equal(
        size,
        sizes.get(by) ?? size,
        `G9: ${nameOf(request)} sees another default than its request's other tries`,
      );
      sizes.set(by, size);
      assert.equal(
        textOf(given),
        asked,
        `G2: ${nameOf(request)} sees the conf ${request.conf}, and not ${asked}`,
      );
    },
  };
}
