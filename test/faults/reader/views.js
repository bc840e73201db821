/**
 * Turns the product's records and messages into the checkers' own views. Only this file knows their keys, fields
 * and words, so when the product renames or regroups them, only this file follows.
 */
import * as product from '../product.js';
import { firstIdOf } from '../renames.js';
import { shapeOfParameter, shapeOfRecords } from './shapes.js';
import { closed, oneOf, rawOf, strict } from './strict.js';

/** Each of the product's phases, with the checkers' word for it and the state that users see. */
export const PHASES = {
  __proto__: closed,
  none: ['none', 'none'],
  pending: ['pending', 'pending'],
  ready: ['ready', 'pending'],
  dispatched: ['dispatched', 'queued'],
  retrying: ['retrying', 'retrying'],
  waiting: ['waiting', 'waiting'],
  checkDue: ['checkDue', 'waiting'],
  remote: ['remote', 'waiting'],
  awaitingRateLimit: ['awaitingRateLimit', 'waiting'],
  watching: ['watching', 'waiting'],
  succeeded: ['succeeded', 'success'],
  failed: ['failed', 'failed'],
  outOfTime: ['outOfTime', 'failed'],
  waitTimedOut: ['waitTimedOut', 'failed'],
  jobGivenUp: ['jobGivenUp', 'failed'],
  upstreamFailed: ['upstreamFailed', 'upstream_failed'],
  skippedItself: ['skippedItself', 'skipped'],
  skippedByRule: ['skippedByRule', 'skipped'],
  skippedByBranch: ['skippedByBranch', 'skipped'],
  skippedByDate: ['skippedByDate', 'skipped'],
  skippedAsOld: ['skippedAsOld', 'skipped'],
  nothingToUndo: ['nothingToUndo', 'skipped'],
  softFailed: ['softFailed', 'skipped'],
  cancelled: ['cancelled', 'cancelled'],
  cancelledByTimeout: ['cancelledByTimeout', 'cancelled'],
  mapping: ['mapping', 'running'],
  badList: ['badList', 'failed'],
  itemsBlocked: ['itemsBlocked', 'upstream_failed'],
  markedSuccess: ['markedSuccess', 'success'],
  markedFailed: ['markedFailed', 'failed'],
  markedSkipped: ['markedSkipped', 'skipped'],
};
/** How a task stands to its run's latest backfill. A live request has since asked for one that is `adopted` or `live`. */
const PARTS = { __proto__: closed, '.': 'outside', b: 'backfill', a: 'adopted', l: 'live' };
const RUN_STATES = ['queued', 'running', 'success', 'failed', 'skipped', 'partial', 'cancelled'];
const BACKFILL_STATES = ['running', 'paused', 'cancelling', 'cancelled', 'success', 'failed'];
const ORIGINS = ['schedule', 'trigger', 'run', 'clear', 'mark', 'backfill'];
const OUTCOMES = ['succeeded', 'failed', 'skipped', 'lost', 'later', 'revoked'];

const textOf = (value) => JSON.stringify(rawOf(value));
const intervalOf = (interval) => interval && { __proto__: closed, start: interval.start, end: interval.end };
const sizeOf = (stretches) => stretches.reduce((sum, [from, to]) => sum + to - from, 0);

function requestOf({ id, origin, at }) {
  return { __proto__: closed, id, origin: oneOf(ORIGINS, origin), at };
}

function activeTaskOf({ fence, at, since, continues }) {
  return { __proto__: closed, fence, at, since, continues };
}

function backfillInRun({ request: { id }, alone }) {
  const [backfill, pass] = id.split('/');
  return { __proto__: closed, request: id, id: backfill, pass: Number(pass), ignoresDependencies: alone };
}

function passOf(by) {
  return {
    __proto__: closed,
    dag: by.dag,
    run: by.run,
    task: firstIdOf(by.task),
    pass: by.pass,
    whole: textOf(by),
  };
}

function runOf(run, deployed) {
  const { plan, ids } = deployed(run.spec);
  const { backfill, choices, status, asked, setUp } = run;
  const raw = rawOf(run);
  const { forBackfill } = status;
  const activeTasks = new Map(run.active.map((activeTask) => [activeTask.task, activeTaskOf(activeTask)]));
  const parts = backfill?.tasks;
  const state = oneOf(RUN_STATES, status.state);
  const tasks = plan.tasks.map((task) => {
    const index = ids.indexOf(task.id);
    const [phase, state] = PHASES[product.phaseAt(raw, index)];
    return {
      __proto__: closed,
      id: task.id,
      plan: task,
      phase,
      state,
      part: parts && PARTS[parts[index]],
      activeTask: activeTasks.get(index),
      release: product.releaseOf(raw, index),
      /** It is a setup, and has been sent out since it was last undone. */
      isSetUp: setUp?.[index] !== undefined,
      chosen: task.does === 'branch' ? choices[index]?.map((child) => ids[child]) : undefined,
    };
  });
  return {
    __proto__: closed,
    dag: run.dag,
    id: run.id,
    generation: run.generation,
    plan,
    tasks,
    state,
    interval: intervalOf(run.interval),
    date: run.date,
    createdAt: run.createdAt,
    request: requestOf(run.request),
    backfill: backfill && backfillInRun(backfill),
    grant: run.grant,
    /** That of the latest of people's requests that has reached it. */
    turn: asked.turn ?? 0,
    /** It was last written for a request, and no scheduler has had its step since. */
    awaitsStep: run.changedByRequest === true,
    /** The pass of the `d.trigger` that last started it. */
    startedBy: asked.triggeredBy && passOf(asked.triggeredBy.at(-1)),
    askedForWhole: asked.everyTask === true,
    holdsPlace: state === 'running' && !forBackfill,
    runsForBackfill: forBackfill === true,
    noPast: asked.withNoPast === true,
    timedOut: status.timedOut === true,
    /** The tasks whose tries are being stopped. */
    stopping: run.revocations.map(({ task, former }) => former?.id ?? ids[task]),
  };
}

function dagOf(dag, deployed) {
  const { plan, graph } = deployed(dag.spec);
  const timeline = dag.timeline.map(rawOf);
  const intervalAt = (time) => product.intervalAt(timeline, time);
  return {
    __proto__: closed,
    id: dag.id,
    plan,
    graph,
    release: dag.release,
    paused: dag.paused,
    absent: dag.absent !== undefined,
    firstSeen: dag.firstSeen,
    cursor: dag.cursor,
    horizon: dag.horizon,
    expiredFrom: dag.expiredFrom ?? Infinity,
    expiredUntil: dag.expiredUntil ?? -Infinity,
    runSlots: dag.runSlots.map((slot) => ({
      __proto__: closed,
      run: slot.run,
      grant: slot.grant,
      opens: slot.open !== undefined,
      whole: textOf(slot),
    })),
    /** The turns of the clears, marks and cancels that are yet to reach some run. */
    storedRequests: dag.requests?.map(({ turn }) => turn) ?? [],
    intervalAt,
    intervalsFrom: (time) => product.intervalsFrom(timeline, intervalAt(time)),
    comingIntervals: (now) => product.comingIntervals(rawOf(dag), graph.spec, now),
  };
}

function tryOf(one) {
  const { outcome } = one;
  return {
    __proto__: closed,
    number: one.number,
    fence: one.fence,
    release: one.release,
    origin: oneOf(ORIGINS, one.origin),
    endedAt: one.endedAt,
    outcome: outcome && oneOf(OUTCOMES, outcome.kind),
    calls: 1 + (one.rescheduled?.count ?? 0),
    missedItsCode:
      outcome?.kind === 'lost' && oneOf(['died', 'stopped', 'missing'], outcome.cause) === 'missing',
    drawsAgain: outcome?.draws !== undefined,
    whole: () => textOf(one),
  };
}

function taskOf({ fence, lease, tries, job }) {
  return { __proto__: closed, fence, owner: lease?.owner, tries: tries.map(tryOf), job };
}

export const untouchedTask = taskOf({ fence: 0, tries: [] });

function backfillOf(backfill) {
  return {
    __proto__: closed,
    id: backfill.id,
    dag: backfill.dag,
    pass: backfill.pass,
    release: backfill.code?.release,
    state: oneOf(BACKFILL_STATES, backfill.state),
    runs: backfill.runs,
    succeeded: backfill.succeeded,
    failed: () => sizeOf(backfill.failed),
    todo: () => sizeOf(backfill.todo),
    /** Positions among the runs that its preview listed. */
    active: backfill.active,
    /** Whether it is going on, and has yet to finish with the run at a position. */
    isAhead: (position) =>
      ['running', 'paused'].includes(backfill.state) &&
      (backfill.active.includes(position) ||
        backfill.todo.some(([from, to]) => from <= position && position < to)),
    maxRuns: backfill.maxRuns,
    workers: backfill.workers,
    endedAt: backfill.endedAt,
    launch: () => backfill.launch.number,
  };
}

/** An event is what the manual shows, and always has all of its fields. */
export const eventOf = (event) => ({ __proto__: closed, ...event, task: firstIdOf(event.task) });

const recordedEventOf = ({ event, recipients }) => ({
  __proto__: closed,
  event: eventOf(rawOf(event)),
  pages: recipients.map((one) => oneOf(['task', 'dag', 'config', 'alert'], one)).includes('alert'),
});
const poolOf = ({ line, shares }) => ({ __proto__: closed, waiters: line.length, holders: shares.length });
const workersOf = ({ members }) => members.map(({ id }) => id);

function waiterOf({ partition, sort }) {
  const [id, grant] = sort.split('#').slice(-2);
  return { __proto__: closed, dag: partition.split('#')[1], id, grant: Number(grant) };
}

const currentReleasesOf = ({ projects }) => new Map(projects.map(({ name, release }) => [name, release]));

export function reading(store, viewOf) {
  const shape = shapeOfRecords(store);
  return (row, deployed) => viewOf(strict(product[store].fromRow(row).value, shape), deployed);
}

const partitions = { __proto__: closed, ...product.partitions };
/** By the start of the partition's name. A kind with no `read` is known only by its key. */
const KINDS = new Map([
  [partitions.runs, { kind: 'run', read: reading('runRecords', runOf) }],
  [partitions.tasks, { kind: 'task', read: reading('taskRecords', taskOf) }],
  [partitions.dags, { kind: 'dag', read: reading('dagRecords', dagOf) }],
  [partitions.backfills, { kind: 'backfill', read: reading('backfillRecords', backfillOf) }],
  [partitions.events, { kind: 'event', read: reading('eventRecords', recordedEventOf) }],
  [partitions.pools, { kind: 'pool', read: reading('poolRecords', poolOf) }],
  [partitions.workerPool, { kind: 'workers', read: reading('workerPoolRecords', workersOf) }],
  [partitions.runLines, { kind: 'waiter', read: waiterOf }],
  [partitions.projects, { kind: 'projects', read: reading('projectRecords', currentReleasesOf) }],
  [partitions.heartbeats, { kind: 'heartbeat' }],
  [partitions.signals, { kind: 'signal' }],
  [partitions.releases, { kind: 'release' }],
  [partitions.sweep, { kind: 'sweep' }],
]);

const OTHER = { kind: 'other', read: undefined, ref: undefined };
const placeOf = (dag, run, task, generation) => ({ __proto__: closed, dag, run, task, generation });

/** What a key names. `ref` is given for a slice, a task's record and a signal, whose `task` is the signal's name. */
export function identify({ partition, sort }) {
  const [prefix, dag, run, generation] = partition.split('#');
  const { kind, read } = KINDS.get(dag === undefined ? prefix : `${prefix}#`) ?? OTHER;
  if (kind === 'run') {
    const [, id, pointsTo] = sort.split('#');
    if (pointsTo !== undefined) return OTHER;
    if (id.includes(':')) return { kind: 'slice', read: undefined, ref: placeOf(dag, id) };
  }
  return { kind, read, ref: run && placeOf(dag, run, firstIdOf(sort), generation && Number(generation)) };
}

/** The task record of a callback, an alert or a job's cancel, which is in no run. */
export const isAction = ({ task }) => task === 'errand';

/** The ids of a graph's tasks, in the order by which its runs number them. */
export const taskIdsOf = (graph) => graph.spec.tasks.map(({ id }) => firstIdOf(id));

export const graphHashOf = (known) => known.graph.hash;

const [nudgeShape, callShape] = [shapeOfParameter('serveNudge', 1), shapeOfParameter('perform', 1)];

const OTHER_NUDGES = 'run dag action pool deadlineCursor deadlines projects autoRefresh change'.split(' ');
const NUDGES = ['backfill', 'sweep', ...OTHER_NUDGES];

export const kindOfNudge = (nudge) => oneOf(NUDGES, strict(nudge, nudgeShape).kind);

/** What a sandbox is asked to run. */
export const callOf = (request) => strict({ ...request, task: firstIdOf(request.task) }, callShape);

export function previewOf({ token, instances }) {
  return {
    __proto__: closed,
    /** The end of the id that its backfill will have. */
    name: token.split('-')[1],
    listed: instances.items.map((item) => ({ __proto__: closed, ...item, task: firstIdOf(item.task) })),
  };
}
