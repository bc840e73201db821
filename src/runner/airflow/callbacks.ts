/** Calls Airflow's callbacks for an event that no process of a task has seen, such as the end of a run. */
import type { MillraceEvent } from '../../core/graph/events.ts';
import { missingCode, type TryRequest, type TryResult } from '../sandbox.ts';
import type { Surroundings } from '../task/create-context.ts';
import { beginCall, type AirflowDag } from './begin-call.ts';
import type { DagFacts, TaskFacts } from './facts.ts';
import { datedByOf } from './import-schedule.ts';
import { instanceOf } from './instance.ts';
import type { Instance } from './jobs.ts';
import { timeOf } from './run-facts.ts';
import { pythonFor } from './run-job.ts';
import { superviseTry } from './supervisor.ts';

const byId = (a: TaskFacts, b: TaskFacts): number =>
  a.task_id.localeCompare(b.task_id, 'en', { numeric: true });

export async function callBack(
  known: AirflowDag,
  request: TryRequest,
  event: MillraceEvent,
  around: Surroundings,
): Promise<TryResult> {
  const { dag, tasks } = known;
  // Airflow gives a run's callbacks the context of the task whose id sorts last.
  const task = tasks.get(event.task ?? '') ?? dag.tasks.toSorted(byId).at(-1);
  if (!task) return missingCode(request);
  const [of, what] = event.type.split('.') as ['task' | 'run' | 'deadline', string];
  const about = { ...request, run: event.run ?? '', task: task.task_id };
  if (of === 'deadline') return callBackForDeadline(known, about, task, event, around);
  const conf = await around.services.peek('conf', { dag: request.dag, run: { id: about.run } });
  const { python, instance } = await beginCall(known, { ...about, conf }, task, {}, around);
  const ending =
    { succeeded: 'success', retrying: 'up_for_retry', failed: of === 'run' ? 'failure' : 'failed' }[what] ??
    '';
  const reason = of === 'run' ? reasonOfRun(dag, ending, instance) : (event.reason ?? '');
  await python('tell', { ...instance, of, ending, reason });
  return { kind: 'succeeded' };
}

/** Callbacks compare this with Airflow's own words. */
function reasonOfRun(dag: DagFacts, ending: string, { context }: Instance): string {
  if (ending === 'success') return ending;
  const { start_date, end_date } = context.dag_run;
  const took = Date.parse(String(end_date)) - Date.parse(String(start_date));
  return dag.dagrun_timeout && took >= dag.dagrun_timeout ? 'timed_out' : 'task_failure';
}

/** The run may not exist. */
async function callBackForDeadline(
  { file, dag }: AirflowDag,
  request: TryRequest,
  task: TaskFacts,
  event: MillraceEvent,
  around: Surroundings,
): Promise<TryResult> {
  const [start, end] = [Date.parse(event.interval?.start ?? ''), Date.parse(event.interval?.end ?? '')];
  const expected = {
    id: request.run,
    interval: { start, end },
    datedBy: datedByOf(dag) ?? 'end',
    isByData: false,
    origin: 'schedule',
    state: 'queued',
    createdAt: end,
  } as const;
  const run = (await around.services.peek('run', { dag: request.dag, run: { id: request.run } })) ?? expected;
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
