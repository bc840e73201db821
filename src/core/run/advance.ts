/** A run's step begins with `advance`, which takes in the news, and ends with `closeStep`. Tasks are admitted in between. */
import { recheckAt, type Timing } from '../base/timing.ts';
import { withFields } from '../base/with-fields.ts';
import { allTasks, isProduction, taskAt, type Graph } from '../graph/graph.ts';
import { awaitedDagOf } from '../graph/spec.ts';
import { resent } from '../task/dispatch.ts';
import type { TaskRecord } from '../task/task-record.ts';
import { addEvent, closeDraft, overrule, phaseOf, setPhase, tasksIn, type Draft } from './draft.ts';
import { endWait, waitLimit } from './outcomes.ts';
import { hasOwnTime, isUnfinished, phasesAtWork } from './phase.ts';
import { takeResults } from './results.ts';
import { dispatch } from './room.ts';
import { isIdle, isStopping, phaseAt, type Run } from './run.ts';
import { hasProductionIn, settle } from './settle.ts';
import { withBlockedByPast } from './status.ts';
import { noteSetups, sparingTeardowns } from './teardown.ts';

export interface RunFacts {
  timing: Timing;
  /** The records of the tasks that were looked into, by id. */
  records: ReadonlyMap<string, TaskRecord>;
  /** The waits that were looked into and are not over, each with the time of its next look. */
  watched: ReadonlyMap<number, number>;
  /** Send every unclaimed dispatch again, however recent. */
  resend: boolean;
}

/** Applies results, timeouts and rules. Returns the tasks to send again, which already count towards `maxActiveTasks`. */
export function advance(draft: Draft, facts: RunFacts): number[] {
  const { graph, now } = draft;
  const unclaimed = takeResults(draft, facts.records, facts.timing);
  for (const [task, at] of facts.watched) {
    const activeTask = draft.active.get(task);
    if (!activeTask || phaseOf(draft, task) !== 'watching') continue;
    const limit = waitLimit(taskAt(graph, task), activeTask);
    if (limit <= now) endWait(draft, task);
    else draft.active.set(task, { ...activeTask, at: Math.min(at, limit) });
  }
  settle(draft);
  if (timeLimit(draft.run, graph) <= now) timeOut(draft);

  const jobs: number[] = [];
  for (const { task, at, drawsUnits, drawsAgain } of draft.active.values()) {
    const phase = at <= now && phaseOf(draft, task);
    if (phase === 'retrying') setPhase(draft, task, 'pending');
    if (phase === 'waiting') setPhase(draft, task, 'checkDue');
    if (phase === 'remote' && (drawsUnits ?? drawsAgain)) setPhase(draft, task, 'awaitingRateLimit');
    else if (phase === 'remote') jobs.push(task);
  }
  settle(draft);
  const again = unclaimed.filter((task) => {
    const unsent = draft.active.get(task);
    const sent = unsent && resent(unsent, now, facts.timing, facts.resend);
    if (sent) draft.active.set(task, sent);
    return sent !== undefined;
  });
  return [...again, ...dispatch(draft, jobs, facts.timing)];
}

/** The ready tasks that wait for another run, each for an `earlier` interval or for any `other`. */
export type Held = ReadonlyMap<number, 'earlier' | 'other'>;

/** Whether all that the run can do is to wait for earlier intervals. */
function onlyWaitsForPast(draft: Draft, held: Held): boolean {
  const { graph, run } = draft;
  if (held.size === 0 && graph.waits.length === 0) return false;
  const watching = [...tasksIn(draft, 'watching')].filter((task) => isProduction(graph, task));
  const looksBack = (task: number): boolean => (awaitedDagOf(taskAt(graph, task))?.offset ?? 0) < 0;
  return (
    held.size + watching.length > 0 &&
    watching.every(looksBack) &&
    ![...held.values()].includes('other') &&
    !isStopping(closeDraft(draft)) &&
    !run.inLineFor &&
    !hasProductionIn(draft, phasesAtWork)
  );
}

/** The run once its tasks are dispatched, and when it is next due. */
export function closeStep(draft: Draft, timing: Timing, held: Held): { run: Run; due: number | undefined } {
  noteSetups(draft);
  const status = withBlockedByPast(draft.run.status, onlyWaitsForPast(draft, held));
  const run = withFields(closeDraft(draft), { status, changedByRequest: undefined });
  return { run, due: nextDue(run, draft, timing, held) };
}

/** When the run reaches its `timeout`. */
export function timeLimit({ status }: Pick<Run, 'status'>, graph: Graph): number {
  return status.state === 'running' ? status.startedAt + (graph.spec.timeout ?? Infinity) : Infinity;
}

/** Production tasks that had begun fail, and those that had not are cancelled. Shadows and teardowns carry on. */
function timeOut(draft: Draft): void {
  for (const task of sparingTeardowns(draft, allTasks(draft.graph))) {
    if (taskAt(draft.graph, task).shadow || !isUnfinished(phaseOf(draft, task))) continue;
    const begun = draft.active.has(task) || phaseOf(draft, task) === 'mapping';
    overrule(draft, task, begun ? 'outOfTime' : 'cancelledByTimeout');
    if (begun) addEvent(draft, 'task.failed', task, 'The run reached its timeout.');
  }
}

/** Every unfinished run is due at some time, even a blocked one, so no lost message stalls it (G3). */
function nextDue(run: Run, { graph, now }: Draft, timing: Timing, held: Held): number | undefined {
  const limit = timeLimit(run, graph);
  // A run that is past its timeout has only teardowns left.
  let due = limit > now ? limit : Infinity;
  for (const { at } of run.revocations) due = Math.min(due, at);
  for (const { task, at } of run.active) if (hasOwnTime(phaseAt(run, task))) due = Math.min(due, at);
  for (const { walk } of Object.values(run.maps ?? {})) due = Math.min(due, walk?.lookAt ?? Infinity);
  const blocked = due === Infinity || run.status.state === 'queued' || held.size > 0 || run.inLineFor;
  if (blocked && !isIdle(run)) due = Math.min(due, recheckAt(run.request.at, now, timing));
  return due === Infinity ? undefined : due;
}
