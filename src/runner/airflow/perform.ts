/** One call of an Airflow task. Each stretch of Python runs in a fork of its file's server. */
import { formatMistake } from '../inspect/inspection.ts';
import { missingCode, type TryRequest, type TryResult } from '../sandbox.ts';
import type { Surroundings } from '../task/create-context.ts';
import { TryEnded } from '../task/failure.ts';
import { beginCall, type Call, type State } from './begin-call.ts';
import { callBack } from './callbacks.ts';
import { deferredBy, failedResume, momentOf, nextCallOf, triggerJob, type Deferred } from './deferral.ts';
import { isA, pokes, type DagFacts, type FileFacts } from './facts.ts';
import { doesNothing, kindOf } from './import-task.ts';
import type { Resume } from './jobs.ts';
import { describeQuestion } from './question.ts';
import { clockAhead, timeOf } from './run-facts.ts';
import type { Heard } from './supervisor.ts';
import { withWhatItLeft } from './task-result.ts';

/** A task that waits in a sleep of its own holds its slot, unless it is told to defer. */
const OVERRIDES = { WaitSensor: { deferrable: true }, TriggerDagRunOperator: { wait_for_completion: false } };

export function performerOf(
  file: FileFacts,
  dag: DagFacts,
): (request: TryRequest, around: Surroundings) => Promise<TryResult> {
  const known = { file, dag, tasks: new Map(dag.tasks.map((task) => [task.task_id, task])) };
  return async (request, around) => {
    if (request.call?.kind === 'callback') return callBack(known, request, request.call.event, around);
    const task = known.tasks.get(request.task);
    if (!task || request.call) return missingCode(request);
    if (doesNothing(task)) return { kind: 'succeeded' };
    const call = await beginCall(known, request, task, JSON.parse(request.state ?? '{}') as State, around);
    const result = await (call.state.deferred ? runTrigger(call, call.state.deferred) : runTask(call));
    return withWhatItLeft(result, call.heard, task, dag);
  };
}

async function runTask(call: Call, resume?: Resume): Promise<TryResult> {
  const { task, state, around, instance, python, heard } = call;
  const overrides = Object.entries(OVERRIDES).find(([name]) => isA(task, name))?.[1] ?? {};
  const finalizes = kindOf(task) !== 'trigger';
  const startedAt = around.now();
  const { firstCheckAt = startedAt } = state;
  const pokedFor = pokes(task) && state.checks ? startedAt - firstCheckAt : undefined;
  heard.ending = undefined;
  const raised = await python('run', { ...instance, resume, overrides, finalizes, pokedFor }).then(
    ({ failure }) => failure && formatMistake({ ...failure, line: failure.line ?? undefined }),
    (error: unknown) => afterCrash(call, error),
  );
  const ending = heard.ending as Heard['ending'];
  if (heard.unanswered) return { kind: 'failed', reason: heard.unanswered };
  switch (ending?.type) {
    case 'SucceedTask':
      return heard.triggers
        ? {
            kind: 'later',
            reason: 'The scheduler starts the run of the other DAG.',
            state: heard.triggers.conf,
            starts: heard.triggers.run,
          }
        : { kind: 'succeeded' };
    case 'RescheduleTask': {
      const xcoms = pokes(task) ? [...heard.xcoms.own] : undefined;
      const next: State = { checks: (state.checks ?? 0) + 1, firstCheckAt, xcoms };
      const timesOut =
        pokes(task) && task.execution_timeout ? firstCheckAt + task.execution_timeout : Infinity;
      return {
        kind: 'later',
        at: Math.min(Date.parse(ending.reschedule_date) + clockAhead(around), timesOut),
        reason: 'Its sensor has yet to succeed.',
        state: JSON.stringify(next),
      };
    }
    case 'DeferTask':
      return runTrigger(call, deferredBy(ending, around.now()));
    case 'TaskState':
      if (ending.state === 'skipped') return { kind: 'skipped', reason: '' };
      // With retries left, only an error that forbids them ends here.
      return {
        kind: 'failed',
        reason: raised ?? 'The run that it was to start exists already.',
        isFinal: true,
      };
    case 'RetryTask':
    case undefined:
      return { kind: 'failed', reason: raised ?? 'It failed.' };
  }
}

/** What goes wrong once the task has ended, as in its email, is only logged. A process that has crashed has called no callback. */
async function afterCrash({ instance, python, heard, around, task }: Call, error: unknown): Promise<null> {
  if (heard.ending) return null;
  if (
    error instanceof TryEnded &&
    error.result.kind === 'failed' &&
    !around.signal().aborted &&
    kindOf(task) !== 'trigger'
  ) {
    const ending = instance.context.should_retry ? 'up_for_retry' : 'failed';
    await python('tell', { ...instance, of: 'task', ending, reason: error.result.reason }).catch(
      () => undefined,
    );
  }
  throw error;
}

async function runTrigger(call: Call, deferred: Deferred): Promise<TryResult> {
  const { request, around, instance, python, heard } = call;
  const now = around.now();
  const later = (at: number, calls: number, what: string): TryResult => {
    const next: State = {
      deferred: { ...deferred, calls },
      question: heard.question,
      xcoms: [...heard.xcoms.own],
    };
    const asks =
      heard.question &&
      [heard.badAnswer, describeQuestion(heard.question, request.dag, request.task)].join(' ').trim();
    return {
      kind: 'later',
      at,
      reason: asks ?? `It is deferred, and waits for ${what}.`,
      state: JSON.stringify(next),
    };
  };
  const { until = Infinity } = deferred;
  const waitsFor = momentOf(deferred);
  const moment = waitsFor === undefined ? now : waitsFor + clockAhead(around);
  if (until <= now && (moment > until || waitsFor === undefined))
    return runTask(call, failedResume('Trigger timeout'));
  if (moment > now) return later(Math.min(moment, until), 0, timeOf(waitsFor ?? moment));

  const end = await python('trigger', { ...instance, ...triggerJob(deferred) });
  if ('sleeps' in end)
    return later(
      nextCallOf(deferred, end.sleeps, around.now()),
      deferred.calls + 1,
      deferred.class.split('.').at(-1) ?? '',
    );
  if ('traceback' in end) return runTask(call, failedResume('Trigger failure', end.traceback));
  if ('event' in end) return runTask(call, { ...deferred.resume, event: end.event });
  for (const [key, value] of Object.entries(end.xcoms)) heard.xcoms.own.set(key, value);
  const reason = end.ends === 'failed' ? 'Its trigger has failed it.' : '';
  await python('tell', { ...instance, of: 'task', ending: end.ends, reason });
  return end.ends === 'success'
    ? { kind: 'succeeded' }
    : end.ends === 'skipped'
      ? { kind: 'skipped', reason }
      : { kind: 'failed', reason, isFinal: true };
}
