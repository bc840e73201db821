/** Waits for a DAG that is still in a live Airflow 2 or 3, through its REST API. */
import { InputError } from '../../core/base/errors.ts';

import type { Conf, Context, Interval, Later, Skip } from '../../dag/context.ts';
import { valueFor, type PerRun } from '../per-run.ts';
import { requireSetup } from '../setup-mistakes.ts';
import { openAirflow, Unavailable, type AirflowApi } from './airflow-api.ts';

export interface AirflowRunOptions<
  I extends Interval | null = Interval,
  C extends Conf = Conf,
  Item = unknown,
> {
  /** A connection of the config. Its `host` is Airflow's address, and its `secret` the password of its `user`, or else a token. */
  connection: string;
  dag: string;
  /** Only this task of the run. */
  task?: string;
  /** That of the run. Default: the run whose data interval ends when this run's interval does. */
  logicalDate?: PerRun<Date | string, I, C, Item>;
}

export interface AirflowRun {
  /** Airflow's id for it. */
  run: string;
  logicalDate: string;
}

interface TheirRun {
  dag_run_id: string;
  logical_date: string;
  data_interval_end: string | null;
  state: string;
}

/** Runs that people have triggered may lie between a time and the scheduled run that ends at it. */
const RUNS_LOOKED_AT = 100;

/** A check for `d.sensor`. A run that has failed is waited for further, as somebody may yet repair it. */
export function airflowRun<I extends Interval | null, C extends Conf = Conf, Item = unknown>(
  options: AirflowRunOptions<I, C, Item>,
): (ctx: Context<I, C, Item>) => Promise<AirflowRun | Later | Skip> {
  const { connection, dag, task, logicalDate } = options;
  requireSetup('airflowRun', options, ['connection', 'dag', 'task', 'logicalDate'], [dag, task, logicalDate]);
  if (typeof connection !== 'string' || typeof dag !== 'string')
    throw new InputError('airflowRun needs "connection" and "dag".');

  async function look(ctx: Context<I, C, Item>): Promise<AirflowRun | Skip | string> {
    const time = logicalDate === undefined ? ctx.interval?.end : new Date(await valueFor(logicalDate, ctx));
    if (!time || Number.isNaN(time.getTime()))
      throw new InputError(
        'airflowRun needs a "logicalDate", such as 2024-03-05T00:00Z, or a DAG with a schedule.',
      );
    const { version, get } = await openAirflow(await ctx.connection(connection), ctx);
    const [path, field] = [
      `dags/${encodeURIComponent(dag)}`,
      version === 2 ? 'execution_date' : 'logical_date',
    ];
    if (!(await get(path))) throw new InputError(`Airflow has no DAG "${dag}".`);
    const query = new URLSearchParams({
      [`${field}_lte`]: time.toISOString(),
      order_by: `-${field}`,
      limit: String(RUNS_LOOKED_AT),
    });
    const { dag_runs: runs = [] } =
      (await get<{ dag_runs: TheirRun[] }>(`${path}/dagRuns?${query.toString()}`)) ?? {};
    const wanted = runs.filter(
      (one) =>
        Date.parse((logicalDate === undefined ? one.data_interval_end : one.logical_date) ?? '') ===
        time.getTime(),
    );
    const [run] = wanted;
    if (!run) return `has no run for ${time.toISOString()} yet`;
    const found = { run: run.dag_run_id, logicalDate: run.logical_date };
    if (task === undefined) return run.state === 'success' ? found : `is ${run.state}`;

    const instance = `${path}/dagRuns/${encodeURIComponent(run.dag_run_id)}/taskInstances/${encodeURIComponent(task)}`;
    const states = await statesOf(get, instance);
    if (!states) throw new InputError(`The run ${run.dag_run_id} of ${dag} has no task "${task}".`);
    if (states.every((state) => state === 'skipped')) return ctx.skip(`Airflow has skipped ${task}.`);
    const other = states.find((state) => state !== 'success' && state !== 'skipped');
    return other === undefined ? found : `is ${other ?? 'not begun'}`;
  }

  return async (ctx) => {
    const seen = await look(ctx).catch((error: unknown) => {
      if (error instanceof Unavailable) return error.message;
      throw error;
    });
    return typeof seen === 'string'
      ? {
          ...ctx.later(),
          reason: `It waits for ${[dag, task ?? []].flat().join(' › ')} in Airflow, which ${seen}.`,
        }
      : seen;
  };
}

/** That of a task, or those of a mapped task's items. */
async function statesOf(get: AirflowApi['get'], instance: string): Promise<(string | null)[] | undefined> {
  const single = await get<{ state: string | null }>(instance);
  if (single) return [single.state];
  const states: (string | null)[] = [];
  for (;;) {
    const page = await get<{ task_instances: { state: string | null }[]; total_entries: number }>(
      `${instance}/listMapped?offset=${states.length}`,
    );
    states.push(...(page?.task_instances.map(({ state }) => state) ?? []));
    if (!page?.task_instances.length || states.length >= page.total_entries)
      return states.length > 0 ? states : undefined;
  }
}
