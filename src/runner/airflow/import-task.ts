/** One Airflow task as ours: the options that any author could write, and what only its spec can say. */
import { limits } from '../../core/base/limits.ts';
import type { AwaitedDag, TaskKind, TaskSpec } from '../../core/graph/spec.ts';
import { DAY, MINUTE, SECOND } from '../../core/time/duration.ts';
import { hasAny, isA, isAsset, isFixed, sendsEmail, type TaskFacts } from './facts.ts';
import { datasetOf } from './import-schedule.ts';

/** Airflow enforces `execution_timeout` itself, and then calls `on_kill` and the callbacks. Ours comes after that. */
const TIMEOUT_GRACE = 30 * SECOND;
/** Its server may have to start first. */
const ONE_CHECK = 10 * MINUTE;

/** A duration, as an author would write it in an option. */
export const written = (ms: number): string => `${ms}ms`;
/** Stands in for a body or a callback, as the compiler only asks that there is one. The DAG's performer calls Airflow's own. */
export const byAirflow = (): void => undefined;

export interface Surrounding {
  /** Its parents, and those that are setups. */
  after: unknown[];
  setups: unknown[];
  /** Its DAG has earlier intervals. */
  hasPast: boolean;
  /** The pool that keeps it to `max_active_tis_per_dag`. */
  ownPool?: string;
}

export function kindOf(task: TaskFacts): TaskKind {
  return isA(task, 'TriggerDagRunOperator') ? 'trigger' : 'task';
}

/** Airflow itself starts no process for these. */
export function doesNothing(task: TaskFacts): boolean {
  return (
    task.inherits_from_empty_operator && ![task.on_execute_callback, task.on_success_callback].some(hasAny)
  );
}

export function optionsOf(task: TaskFacts, around: Surrounding, report: (message: string) => void): object {
  const isTeardown = task.is_teardown && around.setups.length > 0;
  const rule = task.trigger_rule === 'all_done_setup_success' ? 'all_done' : task.trigger_rule;
  const common = {
    after: around.after,
    ...(isTeardown
      ? { teardown: around.setups }
      : { rule, dependsOnPast: around.hasPast && task.depends_on_past }),
    ...retriesOf(task),
    doc: task.doc_md ?? undefined,
  };
  const own = task.executor_config?.millrace as object | undefined;
  if (kindOf(task) === 'trigger') return { ...common, ...triggerOf(task), ...own };
  const writes = task.outlets.filter(isAsset).map((asset) => datasetOf(asset, 'outlets', report));
  const pools = {
    ...(task.pool !== 'default_pool' && { [task.pool]: task.pool_slots }),
    ...(around.ownPool && { [around.ownPool]: 1 }),
  };
  return {
    ...common,
    timeout: written(timeoutOf(task, own)),
    pools,
    writes: writes.length > 0 ? writes : undefined,
    ...own,
  };
}

/** With no timeout of its own a task may take any time, and so runs on the workers. A sensor's check is short. */
function timeoutOf(task: TaskFacts, own: { runOn?: unknown } | undefined): number {
  const limit = task.execution_timeout === null ? limits.durationMs : task.execution_timeout + TIMEOUT_GRACE;
  const isShort = doesNothing(task) || isA(task, 'BaseSensorOperator') || isA(task, 'HITLOperator');
  return isShort || (own?.runOn === 'lambda' && task.execution_timeout === null)
    ? Math.min(limit, ONE_CHECK)
    : limit;
}

function retriesOf({
  retries,
  retry_delay: delay,
  retry_exponential_backoff,
  max_retry_delay,
}: TaskFacts): object {
  if (!retries) return {};
  if (!retry_exponential_backoff) return { retries, retryDelay: written(delay) };
  const most = Math.min(max_retry_delay ?? DAY, DAY);
  return {
    retries,
    retryDelay: written(Math.min(delay, most)),
    retryBackoff: 2,
    maxRetryDelay: written(most),
  };
}

/** The scheduler ends a trigger's task, so its callbacks are called for the events. */
function triggerOf(task: TaskFacts): object {
  const wait = task.wait_for_completion === true;
  const isHeard = (callbacks: unknown): typeof byAirflow | undefined =>
    hasAny(callbacks) || sendsEmail(task) ? byAirflow : undefined;
  return {
    dag: isFixed(task.trigger_dag_id) ? task.trigger_dag_id : 'unknown',
    wait,
    timeout: wait && task.execution_timeout ? written(task.execution_timeout) : undefined,
    on: {
      'task.succeeded': hasAny(task.on_success_callback) ? byAirflow : undefined,
      'task.failed': isHeard(task.on_failure_callback),
      'task.retrying': isHeard(task.on_retry_callback),
    },
  };
}

/** `decidesRun` is whether it is among the last tasks, by which Airflow judges a run. */
export function specOf(task: TaskFacts, spec: TaskSpec, decidesRun: boolean): TaskSpec {
  const { teardown, triggers } = spec;
  return {
    ...spec,
    failsRun: decidesRun ? undefined : false,
    skips: isA(task, 'SkipMixin') ? (skipsFar(task) ? 'descendants' : 'children') : undefined,
    rule: teardown ? { of: teardown, in: ['success'], atLeast: 1 } : spec.rule,
    triggers: triggers && {
      ...triggers,
      namesRun: true,
      acceptsFailure: !task.failed_states?.includes('failed') || undefined,
    },
    senses: isA(task, 'ExternalTaskSensor') ? sensedBy(task) : undefined,
    signal: isA(task, 'HITLOperator') ? task.task_id : undefined,
  };
}

/** Only what is plain from the file. A sensor that waits for a failure or for a start is made from no result. */
function sensedBy(task: TaskFacts): AwaitedDag[] | undefined {
  const {
    external_dag_id: dag,
    external_task_ids: ids,
    execution_delta: delta,
    allowed_states: states,
  } = task;
  const tasks: unknown[] = Array.isArray(ids) ? ids : [];
  const isPlain = tasks.every(isFixed) && !task.execution_date_fn && !task.external_task_group_id;
  if (!isFixed(dag) || !isPlain || states?.some((state) => !['success', 'skipped'].includes(state)))
    return undefined;
  const sensed = { dag, match: 'instant', offset: delta ? -delta : undefined } as const;
  return tasks.length > 0 ? tasks.map((one) => ({ ...sensed, task: one })) : [sensed];
}

/** An operator of the user's own may skip any task after it. */
function skipsFar(task: TaskFacts): boolean {
  const isMapped = task.expands !== null || task.mappedGroup !== null;
  return !isMapped && !isA(task, 'BranchMixIn') && task.ignore_downstream_trigger_rules !== false;
}
