/** What a call of an Airflow task or callback begins with: its task instance, and a Python that has a supervisor. */
import { InputError } from '../../core/base/errors.ts';
import type { TryRequest } from '../sandbox.ts';
import type { Surroundings } from '../task/create-context.ts';
import { consumedEvents } from './asset-events.ts';
import type { Deferred } from './deferral.ts';
import type { DagFacts, FileFacts, TaskFacts } from './facts.ts';
import { instanceOf, upstreamIndexes } from './instance.ts';
import type { Instance } from './jobs.ts';
import { pythonFor, type AskPython } from './run-job.ts';
import { superviseTry, type Heard, type Remembered } from './supervisor.ts';

/** A DAG, with the file that it is in. */
export interface AirflowDag {
  file: FileFacts;
  dag: DagFacts;
  tasks: ReadonlyMap<string, TaskFacts>;
}

/** What a try saves for its next call. */
export interface State extends Remembered {
  checks?: number;
  deferred?: Deferred;
}

export interface Call {
  request: TryRequest;
  task: TaskFacts;
  state: State;
  around: Surroundings;
  instance: Instance;
  python: AskPython;
  heard: Heard;
}

export async function beginCall(
  { file, dag, tasks }: AirflowDag,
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
