/** One call of an Airflow task or callback. Each stretch of Python runs in a fork of its file's server. */
import { InputError } from '../../core/base/errors.ts';
import type { MillraceEvent } from '../../core/graph/events.ts';
import { formatMistake } from '../inspect/inspection.ts';
import { missingCode, type TryRequest, type TryResult } from '../sandbox.ts';
import type { Surroundings } from '../task/create-context.ts';
import { TryEnded } from '../task/failure.ts';
import { consumedEvents } from './asset-events.ts';
import { deferredBy, failedResume, momentOf, nextCallOf, triggerJob, type Deferred } from './deferral.ts';
import { isA, pokes, type DagFacts, type FileFacts, type TaskFacts } from './facts.ts';
import { doesNothing, kindOf } from './import-task.ts';
import { instanceOf, upstreamIndexes } from './instance.ts';
import type { Instance, Resume } from './jobs.ts';
import { withLeavings } from './leavings.ts';
import { describeQuestion } from './question.ts';
import { clockAhead, timeOf } from './run-facts.ts';
import { pythonFor, type AskPython } from './run-job.ts';
import { superviseTry, type Heard, type Remembered } from './supervisor.ts';

interface State extends Remembered {
  checks?: number;
  deferred?: Deferred;
}

/** A task that waits in a sleep of its own holds its slot, unless it is told to defer. */
const OVERRIDES = { WaitSensor: { deferrable: true }, TriggerDagRunOperator: { wait_for_completion: false } };

const byId = (a: TaskFacts, b: TaskFacts): number =>
  a.task_id.localeCompare(b.task_id, 'en', { numeric: true });

export function performerOf(
  file: FileFacts,
  dag: DagFacts,
): (request: TryRequest, around: Surroundings) => Promise<TryResult> {
  const tasks = new Map(dag.tasks.map((task) => [task.task_id, task]));

  async function begin(
    request: TryRequest,
    task: TaskFacts,
    state: State,
    around: Surroundings,
  ): Promise<Call> {
    const { peek } = around.services;
    const where = { dag: request.dag, run: { id: request.run } };
    const run = await peek('run', where);
    if (!run) throw new InputError('The run has moved on from this try.');
    const item = request.item?.index;
    const own = {
      number: request.try,
      failures: request.failures ?? 0,
      checks: state.checks ?? 0,
      item,
      conf: request.conf,
    };
    const instance = instanceOf(dag, task, run, own);
    const parents = task.upstream_task_ids.flatMap((id) => tasks.get(id) ?? []);
    const readsItems = parents.some(
      ({ mappedGroup }) => mappedGroup !== null && mappedGroup !== task.mappedGroup,
    );
    const states = readsItems ? await peek('states', where) : {};
    const countOf = (id: string): number => (Array.isArray(states[id]) ? states[id].length : 0);
    instance.context.upstream_map_indexes = upstreamIndexes(parents, task, item, countOf);
    if (request.updates)
      instance.context.dag_run.consumed_asset_events = await consumedEvents(
        dag,
        request.updates,
        run.createdAt,
        peek,
      );
    const supervisor = superviseTry(request, task, instance, state, around);
    const python = await pythonFor(file, around, (message) => supervisor.send(message));
    return { request, task, state, around, instance, python, heard: supervisor.heard };
  }

  async function tell(request: TryRequest, event: MillraceEvent, around: Surroundings): Promise<TryResult> {
    // Airflow gives a run's callbacks the context of the task whose id sorts last.
    const task = tasks.get(event.task ?? '') ?? dag.tasks.toSorted(byId).at(-1);
    if (!task) return missingCode(request);
    const [of, what] = event.type.split('.') as ['task' | 'run' | 'deadline', string];
    const about = { ...request, run: event.run ?? '', task: task.task_id };
    if (of === 'deadline') return tellOfDeadline(about, task, event, around);
    const conf = await around.services.peek('conf', { dag: request.dag, run: { id: about.run } });
    const { python, instance } = await begin({ ...about, conf }, task, {}, around);
    const ending =
      { succeeded: 'success', retrying: 'up_for_retry', failed: of === 'run' ? 'failure' : 'failed' }[what] ??
      '';
    const reason = of === 'run' ? reasonOfRun(ending, instance) : (event.reason ?? '');
    await python('tell', { ...instance, of, ending, reason });
    return { kind: 'succeeded' };
  }

  /** Callbacks compare this with Airflow's own words. */
  function reasonOfRun(ending: string, { context }: Instance): string {
    if (ending === 'success') return ending;
    const { start_date, end_date } = context.dag_run;
    const took = Date.parse(String(end_date)) - Date.parse(String(start_date));
    return dag.dagrun_timeout && took >= dag.dagrun_timeout ? 'timed_out' : 'task_failure';
  }

  /** The run may not exist. */
  async function tellOfDeadline(
    request: TryRequest,
    task: TaskFacts,
    event: MillraceEvent,
    around: Surroundings,
  ): Promise<TryResult> {
    const [start, end] = [Date.parse(event.interval?.start ?? ''), Date.parse(event.interval?.end ?? '')];
    const datedBy = dag.timetable.class.includes('DataInterval') ? 'start' : 'end';
    const expected = {
      id: request.run,
      interval: { start, end },
      datedBy,
      isByData: false,
      origin: 'schedule',
      state: 'queued',
      createdAt: end,
    } as const;
    const run =
      (await around.services.peek('run', { dag: request.dag, run: { id: request.run } })) ?? expected;
    const instance = instanceOf(dag, task, run, { number: 1, failures: 0, checks: 0, conf: '{}' });
    const supervisor = superviseTry(request, task, instance, {}, around);
    const python = await pythonFor(file, around, (message) => supervisor.send(message));
    const dag_run = { ...instance.context.dag_run, dag_run_id: instance.instance.run_id };
    const deadlineContext = {
      dag_run,
      deadline: { id: event.id, deadline_time: timeOf(Date.parse(event.at)) },
    };
    await python('tell', { ...instance, of: 'deadline', ending: 'missed', reason: '', deadlineContext });
    return { kind: 'succeeded' };
  }

  return async (request, around) => {
    if (request.call?.kind === 'callback') return tell(request, request.call.event, around);
    const task = tasks.get(request.task);
    if (!task || request.call) return missingCode(request);
    if (doesNothing(task)) return { kind: 'succeeded' };
    const call = await begin(request, task, JSON.parse(request.state ?? '{}') as State, around);
    const result = await (call.state.deferred ? runTrigger(call, call.state.deferred) : runTask(call));
    return withLeavings(result, call.heard, task, dag);
  };
}

interface Call {
  request: TryRequest;
  task: TaskFacts;
  state: State;
  around: Surroundings;
  instance: Instance;
  python: AskPython;
  heard: Heard;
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
