/** One step of a run: from what is known now to what happens next. */
import { allTasks, type Graph, taskAt } from '../graph.ts';
import type { TaskRecord } from '../task-record.ts';
import type { Timing } from '../timing.ts';
import { absorb, noteResend } from './absorb.ts';
import { dispatchReady } from './dispatch.ts';
import { closeDraft, type Draft, openDraft, overrule, phaseOf, setPhase } from './draft.ts';
import { isUnfinished } from './phase.ts';
import { isAtRest, phaseAt, type Run } from './run.ts';
import { hasProductionIn, settle } from './settle.ts';

export interface Facts {
  now: number;
  /** The version that the run's record will have. */
  version: number;
  timing: Timing;
  /** The records of the tasks that were looked into, by id. */
  records: ReadonlyMap<string, TaskRecord>;
  /** Tasks that `dependsOnPast` holds back. */
  heldByPast: ReadonlySet<number>;
  /** Send every unclaimed dispatch again, however recent. */
  resend: boolean;
}

export interface Step {
  run: Run;
  /** Tasks to send to the work queue once the run is stored. */
  send: number[];
  due: number | undefined;
}

export function advance(before: Run, graph: Graph, facts: Facts): Step {
  const { now, timing } = facts;
  const draft = openDraft(before, graph, now, facts.version);
  const unclaimed = absorb(draft, facts.records);
  settle(draft);
  if (timeLimit(draft.run, graph) <= now) timeOut(draft);
  for (const { task, at } of draft.flights.values()) {
    if (at <= now && phaseOf(draft, task) === 'retrying') setPhase(draft, task, 'pending');
  }
  settle(draft);

  const again = unclaimed.filter((task) => {
    const flight = draft.flights.get(task);
    return flight !== undefined && (facts.resend || flight.at <= now);
  });
  for (const task of again) noteResend(draft, task, timing);
  const send = [...again, ...dispatchReady(draft, facts.heldByPast, timing)];

  const stalled =
    draft.run.state === 'running' &&
    facts.heldByPast.size > 0 &&
    draft.run.revocations.length === 0 &&
    !hasProductionIn(draft, 'dispatched', 'retrying');
  const run = { ...closeDraft(draft), stalled: stalled || undefined, touched: undefined };
  return { run, send, due: nextDue(run, graph, facts) };
}

/** When the run's `timeout` strikes. */
export function timeLimit({ state, startedAt }: Pick<Run, 'state' | 'startedAt'>, graph: Graph): number {
  return state === 'running' && startedAt !== undefined
    ? startedAt + (graph.spec.timeout ?? Infinity)
    : Infinity;
}

/** Production tasks that had begun fail, and those that had not are cancelled. Shadows carry on. */
function timeOut(draft: Draft): void {
  for (const task of allTasks(draft.graph)) {
    if (taskAt(draft.graph, task).shadow || !isUnfinished(phaseOf(draft, task))) continue;
    overrule(draft, task, draft.flights.has(task) ? 'outOfTime' : 'cancelledByTimeout');
  }
}

/** Every unfinished run is due at some time, even a blocked one, so no lost message stalls it (G3). */
function nextDue(run: Run, graph: Graph, { now, timing, heldByPast }: Facts): number | undefined {
  let due = timeLimit(run, graph);
  for (const { at } of run.revocations) due = Math.min(due, at);
  for (const { task, at } of run.flights) {
    const phase = phaseAt(run, task);
    if (phase === 'dispatched' || phase === 'retrying') due = Math.min(due, at);
  }
  if (!isAtRest(run) && (due === Infinity || run.state === 'queued' || heldByPast.size > 0)) {
    const { first, most } = timing.recheck;
    due = Math.min(due, now + Math.min(Math.max(now - run.request.at, first), most));
  }
  return due === Infinity ? undefined : due;
}
