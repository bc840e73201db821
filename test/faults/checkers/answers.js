import assert from 'node:assert/strict';
import { afterRequest, onPlan, touchesNothing } from '../request-model.js';
import { names } from './requests.js';

const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/**
 * A request that was answered has been carried out in every run that it named. So is a clear, a mark or a cancel that
 * has changed any run, whatever became of the process that asked. A pause holds the schedule.
 */
export function answersAreTrue({ records, releases }) {
  /** For each of people's requests, the runs that it has written. */
  const written = new Map();
  const signalled = new Map();
  /** When another push took each plan's place. Its DAG may not have followed it by then. */
  const replaced = new Map();
  let current = new Map();

  /** The runs that a clear, a mark or a cancel had work in all along, and has not written. */
  function leftOut(request) {
    const { dag, since } = request;
    const dags = records.versionsOf(records.dag(dag), since).filter(Boolean);
    const others = [...new Set(dags.flatMap((one) => one.storedRequests))]
      .sort((a, b) => a - b)
      .map((turn) => records.storedRequest(dag, turn));
    const earlier = others.includes(request) ? others.slice(0, others.indexOf(request)) : others;
    /** It comes after the requests that were stored before it, though they may not have reached the run yet. */
    function statesFrom(way) {
      const states = [way, ...dags.map(({ plan }) => onPlan(way, plan))];
      for (const other of earlier.filter((one) => names(one, way)))
        states.push(...states.map((state) => afterRequest(state, other)));
      return states;
    }
    const mayHaveNoWork = (run) =>
      !run ||
      records
        .waysToFind(run, since)
        .flatMap(statesFrom)
        .some((one) => touchesNothing(one, request));
    return records
      .runs(dag)
      .filter((run) => names(request, run) && !written.get(request)?.has(run.id))
      .filter((run) => !records.versionsOf(run, since).some(mayHaveNoWork))
      .map(({ id }) => id);
  }

  function checkWhole(request) {
    const left = leftOut(request);
    assert(left.length === 0, `G2: a ${request.effect} of ${request.dag} left out ${left}`);
  }

  return {
    wrote({ kind, key, before, after, request, at }) {
      if (kind === 'dag' && before && (before.paused || before.absent))
        assert.equal(after.cursor, before.cursor, `G1: the schedule of ${key} went on while it was to stand`);
      if (kind === 'projects') {
        for (const [dag, release] of current)
          if (after.get(dag) !== release) replaced.set(releases.get(release), at);
        current = after;
      }
      if (kind === 'signal') signalled.set(key, at);
      const asked = kind === 'run' && request?.asked;
      if (asked) written.set(asked, (written.get(asked) ?? new Set()).add(after.id));
    },
    answered({ request }) {
      const { dag, id, since, effect, paused, plan, signal } = request;
      const stood = (test) => records.versionsOf(records.dag(dag), since).some((one) => one && test(one));
      if (paused !== undefined)
        assert(
          stood((one) => one.paused === paused),
          `G2: a pause or resume of ${dag} was lost`,
        );
      if (plan)
        assert(
          stood((one) => isSame(one.plan, plan) && !one.absent) || replaced.get(plan) >= since,
          `G2: a deploy of ${dag} was lost`,
        );
      if (signal) assert(signalled.get(`${dag}/${id}/${signal}`) >= since, `G2: a signal to ${dag} was lost`);
      if (effect === 'trigger') assert(written.has(request), `G2: a trigger of ${dag} did nothing`);
      else if (effect) checkWhole(request);
    },
    outstanding: () =>
      records
        .dags()
        .flatMap(({ id, storedRequests }) =>
          storedRequests.map(() => `G3: a request of ${id} is unfinished`),
        ),
    ended() {
      for (const request of written.keys()) if (request.effect !== 'trigger') checkWhole(request);
    },
  };
}
