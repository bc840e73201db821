/** What each outcome means for a task: its result, a retry, or a further call of the same try. */
import { backoff } from '../base/backoff.ts';
import { limits } from '../base/limits.ts';
import { taskAt } from '../graph/graph.ts';
import { traitsOf, type TaskSpec } from '../graph/spec.ts';
import type { Outcome, Trace, Try } from '../task/task-record.ts';
import { formatDuration, MINUTE, SECOND } from '../time/duration.ts';
import { addEvent, revokeTask, setPhase, type Draft } from './draft.ts';
import type { ActiveTask } from './run.ts';
import { noteReplaced } from './versions.ts';

/** During a deploy, old and new code run side by side. A task that one of them lacks gets this long. */
export const MISSING_CODE_PATIENCE = 15 * MINUTE;
/** A file is mostly absent for a moment, as in a checkout, so the first looks for it come soon. */
const MISSING_CODE_RETRY = { first: SECOND, most: MINUTE };
/** A failed check is not a failed job, until every check has failed for this long. */
export const FAILING_CHECK_PATIENCE = 30 * MINUTE;

type OutcomeOf<Kind> = Extract<Outcome, { kind: Kind }>;

export function applyOutcome(draft: Draft, before: ActiveTask, latest: Try, outcome: Outcome): void {
  const events = draft.run.outbox?.length ?? 0;
  settle(draft, before, latest, outcome);
  const raised = draft.run.outbox?.[events];
  if (raised) raised.startedAt = latest.startedAt;
}

function settle(draft: Draft, before: ActiveTask, latest: Try, outcome: Outcome): void {
  const { task } = before;
  const spec = taskAt(draft.graph, task);
  const endedAt = latest.endedAt ?? draft.now;
  const activeTask = spec.waiting ? { ...before, since: before.since ?? latest.startedAt } : before;
  switch (outcome.kind) {
    case 'succeeded':
      if (outcome.chosen) draft.run.choices = { ...draft.run.choices, [task]: outcome.chosen };
      else if (spec.skips)
        draft.run.choices = Object.fromEntries(
          Object.entries(draft.run.choices).filter(([one]) => Number(one) !== task),
        );
      setPhase(draft, task, 'succeeded', withChoice(latest.trace, outcome.chosen));
      addEvent(draft, 'task.succeeded', task);
      return;
    case 'skipped':
      setPhase(draft, task, 'skippedItself', latest.trace);
      return;
    case 'failed':
      failTry(
        draft,
        outcome.isFinal ? { ...activeTask, failures: Infinity } : activeTask,
        endedAt,
        outcome.reason,
      );
      return;
    case 'lost':
      afterLoss(draft, activeTask, endedAt, outcome);
      return;
    case 'later':
      if (spec.triggers) watchTriggered(draft, activeTask);
      else afterLater(draft, activeTask, latest, outcome);
      return;
    case 'revoked':
      // The run was read before the write that revoked this try, so this draft can never be stored.
      return;
  }
}

/** A branch that chooses otherwise has changed, whatever its fingerprint says. */
export function withChoice(
  trace: Trace | undefined,
  chosen: readonly number[] | undefined,
): Trace | undefined {
  return chosen && trace?.fingerprint
    ? { ...trace, fingerprint: `${trace.fingerprint} ${chosen.join()}` }
    : trace;
}

/** When a sensor's or a wait's whole time, or one try of a job, is up. */
export function waitLimit({ waiting }: TaskSpec, { since }: ActiveTask): number {
  return since === undefined ? Infinity : since + (waiting?.timeout ?? Infinity);
}

/** A sensor's or a wait's timeout is final. */
export function endWait(draft: Draft, task: number): void {
  const { waiting } = taskAt(draft.graph, task);
  revokeTask(draft, task);
  setPhase(draft, task, waiting?.softFail ? 'softFailed' : 'waitTimedOut');
  if (!waiting?.softFail)
    addEvent(
      draft,
      'task.failed',
      task,
      `It timed out after waiting ${formatDuration(waiting?.timeout ?? 0)}.`,
    );
}

function failTry(
  draft: Draft,
  activeTask: ActiveTask,
  endedAt: number,
  reason: string,
  phase: 'failed' | 'jobGivenUp' = 'failed',
): void {
  const spec = taskAt(draft.graph, activeTask.task);
  const { retries, retryDelay, retryBackoff, maxRetryDelay } = spec;
  const { task, fence, failures = 0 } = activeTask;
  if (failures >= retries) {
    setPhase(draft, task, phase);
    addEvent(draft, 'task.failed', task, reason);
    return;
  }
  const since = traitsOf(spec).onlyWaits ? activeTask.since : undefined;
  const limit = waitLimit(spec, { ...activeTask, since });
  if (endedAt >= limit) {
    endWait(draft, task);
    return;
  }
  const delay = Math.round(
    backoff({ first: retryDelay, factor: retryBackoff, most: maxRetryDelay }, failures),
  );
  draft.active.set(task, {
    task,
    fence,
    since,
    failures: failures + 1,
    pass: activeTask.pass,
    at: Math.min(endedAt + delay, limit),
  });
  noteReplaced(draft, task);
  setPhase(draft, task, 'retrying');
  addEvent(draft, 'task.retrying', task, reason);
}

/** The same try is called again at a time. A remote job keeps its room and its shares meanwhile. */
function callAgain(draft: Draft, activeTask: ActiveTask, at: number): void {
  draft.active.set(activeTask.task, { ...activeTask, at, continues: true });
  setPhase(
    draft,
    activeTask.task,
    traitsOf(taskAt(draft.graph, activeTask.task)).isRemote ? 'remote' : 'waiting',
  );
}

/** The scheduler takes a trigger's try over from its runner, under a new number. */
function watchTriggered(draft: Draft, activeTask: ActiveTask): void {
  const { task, fence, pass = fence } = activeTask;
  draft.active.set(task, { ...activeTask, pass, fence: draft.version, at: draft.now, continues: true });
  setPhase(draft, task, 'watching');
}

function afterLater(draft: Draft, before: ActiveTask, latest: Try, outcome: OutcomeOf<'later'>): void {
  const spec = taskAt(draft.graph, before.task);
  const endedAt = latest.endedAt ?? draft.now;
  const failingSince = outcome.cause === 'error' ? (before.failingSince ?? endedAt) : undefined;
  const draws = traitsOf(spec).isRemote ? outcome.draws : undefined;
  const drawn = { drawsUnits: draws?.units, drawsAgain: draws?.again ? true : undefined };
  const activeTask = { ...before, ...drawn, failingSince, losses: undefined, missingSince: undefined };
  const limit = waitLimit(spec, activeTask);
  const givenUp = endedAt - (failingSince ?? endedAt) >= FAILING_CHECK_PATIENCE;
  if (endedAt < limit && !givenUp) {
    const at = Math.max(outcome.at ?? nextCheck(spec, latest, endedAt), endedAt);
    if (outcome.cause === 'throttled') draft.throttled.push({ task: activeTask.task, until: at });
    callAgain(draft, activeTask, Math.min(at, limit));
  } else if (traitsOf(spec).isRemote) {
    const reason = givenUp
      ? `Every check of its job failed for ${formatDuration(FAILING_CHECK_PATIENCE)}. ${outcome.reason}`
      : `It timed out after ${formatDuration(spec.waiting?.timeout ?? 0)}.`;
    revokeTask(draft, activeTask.task);
    failTry(draft, activeTask, endedAt, reason, 'jobGivenUp');
  } else endWait(draft, activeTask.task);
}

function nextCheck({ waiting }: TaskSpec, { rescheduled }: Try, endedAt: number): number {
  const { every = MINUTE, backoff: factor = 1, maxEvery = every } = waiting ?? {};
  const gap = backoff({ first: every, factor, most: maxEvery }, rescheduled?.count ?? 0);
  // Checks that fall in one second are then sent out by one step.
  return gap < 10 * SECOND ? Math.round(endedAt + gap) : Math.ceil((endedAt + gap) / SECOND) * SECOND;
}

function afterLoss(
  draft: Draft,
  activeTask: ActiveTask,
  endedAt: number,
  { cause, reason }: OutcomeOf<'lost'>,
): void {
  const { task } = activeTask;
  const { isRemote, polls } = traitsOf(taskAt(draft.graph, task));
  const next = budgetAfter(activeTask, cause, endedAt);
  if (!next) {
    if (isRemote) revokeTask(draft, task);
    setPhase(draft, task, 'failed');
    addEvent(draft, 'task.failed', task, reason);
  } else if (activeTask.continues || polls) {
    // A job that was started but not recorded is found again under the same key.
    callAgain(draft, next, next.at);
  } else {
    draft.active.set(task, next);
    setPhase(draft, task, 'retrying');
  }
}

function budgetAfter(
  activeTask: ActiveTask,
  cause: OutcomeOf<'lost'>['cause'],
  endedAt: number,
): ActiveTask | undefined {
  switch (cause) {
    case 'stopped':
      return { ...activeTask, at: endedAt };
    case 'died': {
      const losses = (activeTask.losses ?? 0) + 1;
      return losses < limits.lostTries ? { ...activeTask, losses, at: endedAt } : undefined;
    }
    case 'missing': {
      const missingSince = activeTask.missingSince ?? endedAt;
      if (endedAt - missingSince >= MISSING_CODE_PATIENCE) return undefined;
      const { first, most } = MISSING_CODE_RETRY;
      const wait = Math.min(Math.max(Math.round((endedAt - missingSince) / 3), first), most);
      return {
        ...activeTask,
        missingSince,
        at: Math.min(endedAt + wait, missingSince + MISSING_CODE_PATIENCE),
      };
    }
  }
}
