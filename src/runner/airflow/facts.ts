/** What Python tells of an Airflow file. The names are Airflow's own. Durations are milliseconds, and times ISO text. */
import type { Count } from '../../core/graph/spec.ts';

/** An object that is no data, such as a function. */
interface Opaque {
  class: string;
}

type Callbacks = Opaque | Opaque[] | null;

/** An asset, an alias, a reference to one, or `AssetAll` or `AssetAny` of its `parts`. */
export interface AssetFacts {
  class: string;
  name: string | null;
  uri: string | null;
  extra: object | null;
  parts: AssetFacts[];
  isWatched: boolean;
}

export type Place = [file: string, line: number] | null;

interface TaskAttributes {
  task_id: string;
  upstream_task_ids: string[];
  trigger_rule: string;
  retries: number | null;
  retry_delay: number;
  retry_exponential_backoff: boolean;
  max_retry_delay: number | null;
  execution_timeout: number | null;
  depends_on_past: boolean;
  wait_for_downstream: boolean;
  wait_for_past_depends_before_skipping: boolean;
  start_date: string | null;
  end_date: string | null;
  priority_weight: number;
  weight_rule: string | Opaque;
  pool: string;
  pool_slots: number;
  max_active_tis_per_dag: number | null;
  max_active_tis_per_dagrun: number | null;
  queue: string;
  executor: string | null;
  executor_config: Record<string, unknown> | null;
  run_as_user: string | null;
  resources: unknown;
  owner: string;
  doc_md: string | null;
  email: string | string[] | null;
  email_on_failure: boolean;
  email_on_retry: boolean;
  on_execute_callback: Callbacks;
  on_success_callback: Callbacks;
  on_failure_callback: Callbacks;
  on_retry_callback: Callbacks;
  is_setup: boolean;
  is_teardown: boolean;
  on_failure_fail_dagrun: boolean;
  inherits_from_empty_operator: boolean;
  inlets: (AssetFacts | Opaque)[];
  outlets: (AssetFacts | Opaque)[];
  ignore_downstream_trigger_rules: boolean | null;
  /** A sensor's. */
  mode: unknown;
  trigger_dag_id: unknown;
  trigger_run_id: unknown;
  logical_date?: unknown;
  wait_for_completion: boolean | null;
  allowed_states: string[] | null;
  failed_states: string[] | null;
  external_dag_id: unknown;
  external_task_ids: unknown;
  external_task_group_id: unknown;
  execution_delta: number | null;
  execution_date_fn: Opaque | null;
  assigned_users: unknown[] | null;
}

export interface TaskFacts extends TaskAttributes {
  /** Its class, and those that it descends from. */
  classes: string[];
  place: Place;
  expands: Count<string> | null;
  mappedGroup: string | null;
  /** Its texts that hold Jinja. */
  templates: string[];
  /** Those of its function that only Airflow's context can fill. */
  parameters: string[];
}

interface DagAttributes {
  dag_id: string;
  description: string | null;
  doc_md: string | null;
  tags: string[];
  start_date: string | null;
  end_date: string | null;
  catchup: boolean;
  is_paused_upon_creation: boolean | null;
  max_active_runs: number;
  max_active_tasks: number;
  max_consecutive_failed_dag_runs: number;
  dagrun_timeout: number | null;
  fail_fast: boolean;
  access_control: unknown;
  on_success_callback: Callbacks;
  on_failure_callback: Callbacks;
  user_defined_macros: Record<string, unknown> | null;
}

export interface DagFacts extends DagAttributes {
  place: Place;
  timezone: string;
  timetable: {
    class: string;
    settings: { expression?: string; timezone?: string | number; delta?: unknown; interval?: unknown };
  };
  assets: AssetFacts | null;
  params: Record<string, { value?: unknown; description: string | null; schema: Record<string, unknown> }>;
  deadlines: { after: number; from: string }[];
  mappedGroups: { id: string; expands: Count<string>; isNested: boolean }[];
  tasks: TaskFacts[];
}

/** A Variable or a Connection. */
export interface Setting {
  type: 'GetVariable' | 'GetConnection';
  name: string;
}

/** An Airflow file's bundle holds this, and no code. */
export interface FileFacts {
  /** From the project's folder, as is the folder of its DAGs. */
  file: string;
  dagsFolder: string;
  dags: DagFacts[];
  /** What the file reads while it loads. */
  reads: Setting[];
  /** Set unless Airflow's own config says how to send email. */
  mail?: { from?: string };
}

type Names<Attributes> = Record<keyof Attributes, 1>;

/** The attributes that Python is asked for. */
export const wanted = {
  ofDag: Object.keys({
    ...{
      dag_id: 1,
      description: 1,
      doc_md: 1,
      tags: 1,
      start_date: 1,
      end_date: 1,
      catchup: 1,
      fail_fast: 1,
    },
    ...{ is_paused_upon_creation: 1, max_active_runs: 1, max_active_tasks: 1, dagrun_timeout: 1 },
    ...{ max_consecutive_failed_dag_runs: 1, access_control: 1, user_defined_macros: 1 },
    ...{ on_success_callback: 1, on_failure_callback: 1 },
  } satisfies Names<DagAttributes>),
  ofTask: Object.keys({
    ...{ task_id: 1, upstream_task_ids: 1, trigger_rule: 1, owner: 1, doc_md: 1, start_date: 1, end_date: 1 },
    ...{ retries: 1, retry_delay: 1, retry_exponential_backoff: 1, max_retry_delay: 1, execution_timeout: 1 },
    ...{ depends_on_past: 1, wait_for_downstream: 1, wait_for_past_depends_before_skipping: 1 },
    ...{ priority_weight: 1, weight_rule: 1, pool: 1, pool_slots: 1, inlets: 1, outlets: 1 },
    ...{ max_active_tis_per_dag: 1, max_active_tis_per_dagrun: 1, inherits_from_empty_operator: 1 },
    ...{ queue: 1, executor: 1, executor_config: 1, run_as_user: 1, resources: 1 },
    ...{ email: 1, email_on_failure: 1, email_on_retry: 1, ignore_downstream_trigger_rules: 1 },
    ...{ on_execute_callback: 1, on_success_callback: 1, on_failure_callback: 1, on_retry_callback: 1 },
    ...{ is_setup: 1, is_teardown: 1, on_failure_fail_dagrun: 1, assigned_users: 1, mode: 1 },
    ...{ trigger_dag_id: 1, trigger_run_id: 1, logical_date: 1, wait_for_completion: 1 },
    ...{ allowed_states: 1, failed_states: 1, execution_delta: 1, execution_date_fn: 1 },
    ...{ external_dag_id: 1, external_task_ids: 1, external_task_group_id: 1 },
  } satisfies Names<TaskAttributes>),
};

export function isA({ classes }: TaskFacts, name: string): boolean {
  return classes.includes(name);
}

/** In Airflow it stays in one process from its first check to its last. */
export function pokes(task: TaskFacts): boolean {
  return isA(task, 'BaseSensorOperator') && task.mode !== 'reschedule';
}

export function hasAny(given: unknown): boolean {
  return [given ?? []].flat().length > 0;
}

export function isAsset(given: AssetFacts | Opaque): given is AssetFacts {
  return 'parts' in given;
}

/** Text that is the same in every run. */
export function isFixed(given: unknown): given is string {
  return typeof given === 'string' && !/\{[{%]/.test(given);
}

export function sendsEmail(task: TaskFacts): boolean {
  return hasAny(task.email) && (task.email_on_failure || (task.email_on_retry && Boolean(task.retries)));
}
