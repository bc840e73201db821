import assert from 'node:assert/strict';
import { isIdle } from '../model.js';
import { TRIGGERED_CONF } from '../plans.js';
import {
  afterRequest,
  finalStateOf,
  hasProductionWork,
  onPlan,
  movedTo,
  summaryOf,
} from '../request-model.js';

const NOTHING = { effect: 'none' };
const textOf = (run) => run.tasks.map(summaryOf).join(', ');

/** A slow request or deploy may bring a graph from before a rename, which lacks the task under its new id. */
const undoesRename = (from, to) => from.newIds?.some((id) => !to.newIds?.includes(id)) ?? false;

/** Whether a person's `--id`, or `--from` with `--to`, names a run. */
export function names({ dag, id, from, to }, run) {
  if (dag !== run.dag) return false;
  return from ? run.interval?.start >= from && run.interval.start <= to : id === undefined || id === run.id;
}

/**
 * G2 and G5, for requests: each write that a person, a backfill or the schedule makes to a run is just what the model
 * makes of that request. It gives the checkers after it each such write's `request`, and the
 * ways in which it may have `found` the run.
 */
export function requestsAreObeyed({ records, previews }) {
  const openings = new Set();
  /** The runs that the schedule or a trigger has asked for whole. */
  const asked = new Set();
  const backfilled = new Set();

  function ofBackfill({ id, backfill, generation }, name) {
    const { listedIn, forced, since } = previews.of(backfill.id);
    // A run that has expired and was made again holds nothing of an earlier pass.
    const visit = `${backfill.id} ${name} ${generation}`;
    const isFirst = !backfilled.has(visit);
    backfilled.add(visit);
    return { effect: 'backfill', since, backfill, listed: listedIn(id), forced: isFirst ? forced : [] };
  }

  function ofPerson(request, { before, after }) {
    assert(names(request, after), `G2: a ${request.effect} wrote ${after.id}, which it did not name`);
    if (request.effect !== 'trigger') return { ...request, asked: request };
    // A shadow keeps no run open.
    return { ...request, asked: request, effect: before && hasProductionWork(before) ? 'join' : 'startOver' };
  }

  /** The requests that a write may carry out. A scheduler's own step carries out none. */
  function possibleIn(write, name) {
    const { before, after, role, process } = write;
    assert(after.turn >= (before?.turn ?? 0), `G2: requests reached ${name} out of their order`);
    if (after.startedBy?.whole !== before?.startedBy?.whole)
      return [
        { effect: 'startOver', conf: TRIGGERED_CONF, since: process.since, asked: { effect: 'trigger' } },
      ];
    const amendment = after.turn !== before?.turn && records.storedRequest(after.dag, after.turn);
    if (amendment) return [ofPerson(amendment, write)];
    if (role === 'person')
      return [process.request?.effect === 'trigger' ? ofPerson(process.request, write) : NOTHING];
    if (after.backfill?.request !== before?.backfill?.request) return [ofBackfill(after, name)];
    if (role === 'backfill') return [NOTHING, { effect: 'callOff' }];
    if (!openings.delete(`${name} ${after.grant}`)) return [];
    return [{ effect: after.backfill && !asked.has(name) ? 'takeOver' : 'join', since: process.since }];
  }

  /** An active run keeps its graph, unless it is asked to run tasks again and the deployed code lacks some of its own. */
  function checkGraph({ key, before, after, request, process }) {
    const restarts = request?.asked !== undefined && ['clear', 'join', 'startOver'].includes(request.effect);
    const fits = (run, plan) => run.tasks.every(({ id }) => plan.tasks.some((task) => task.id === id));
    if (before && before.plan !== after.plan) {
      const mayMove =
        isIdle(before) ||
        (restarts &&
          (!hasProductionWork(before) || !fits(before, after.plan) || undoesRename(before.plan, after.plan)));
      assert(request && mayMove, `G2: ${key} changed its graph under way`);
    }
    if (!restarts) return;
    const deployed = records.versionsOf(records.dag(after.dag), request.since ?? process.since);
    assert(
      deployed.some((dag) => dag && fits(after, dag.plan)),
      `G3: ${key} is left with tasks that have no code`,
    );
  }

  function foundBy({ before, after, process }) {
    if (!before) return [onPlan({ ...after, tasks: [], backfill: undefined }, after.plan)];
    return records.waysToFind(before, process.since);
  }

  function judge(write, requests) {
    const { key, before, after } = write;
    const ways = foundBy(write);
    const moves = before && before.plan !== after.plan;
    function expected(way, request) {
      const [start, moved] = moves ? movedTo(way, after.plan, isIdle(before)) : [way];
      return textOf(afterRequest(start, { ...request, moved }));
    }
    const actual = textOf(after);
    if (requests.includes(NOTHING) && before && textOf(before) === actual) return {};
    for (const request of requests) {
      const found = ways.filter((way) => expected(way, request) === actual);
      if (found.length > 0) return request === NOTHING ? {} : { request, found };
    }
    const [request] = requests;
    assert.fail(
      `${write.role === 'backfill' ? 'G5' : 'G2'}: the request "${request.effect}" did otherwise to ${key} than the model` +
        `\n  found    ${textOf(ways[0])}\n  expected ${expected(ways[0], request)}\n  written  ${actual}`,
    );
  }

  function checkRun(write) {
    const { key, before, after } = write;
    const name = `${after.dag}/${after.id}`;
    const requests = possibleIn(write, name);
    assert(before || requests.length > 0, `G1: nobody asked for ${key}`);
    if (requests.length > 0) Object.assign(write, judge(write, requests));
    checkGraph(write);
    if (['join', 'startOver', 'takeOver'].includes(write.request?.effect)) asked.add(name);
    const states = hasProductionWork(after) ? ['queued', 'running'] : [finalStateOf(after)];
    if (!states.includes(after.state)) assert.fail(`G8: ${key} is ${after.state} with ${textOf(after)}`);
  }

  return {
    expired: ({ dag, id }) => void asked.delete(`${dag}/${id}`),
    wrote(write) {
      const { kind, after } = write;
      if (kind === 'run') checkRun(write);
      if (kind !== 'dag') return;
      const known = write.before?.runSlots.map(({ whole }) => whole) ?? [];
      for (const { run, grant, opens, whole } of after.runSlots)
        if (opens && !known.includes(whole)) openings.add(`${after.id}/${run} ${grant}`);
    },
  };
}
