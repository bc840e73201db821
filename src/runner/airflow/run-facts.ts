/** Our runs and states in Airflow's words. */
import { instantOfRun, runIdFor, spelledOut } from '../../core/time/dated-runs.ts';
import type { TaskState } from '../../core/run/phase.ts';
import type { RunState } from '../../core/run/status.ts';
import type { RunName, SeenRun } from '../peek/queries.ts';

const SCHEDULED = 'scheduled__';

/** A run that only a backfill has asked for in part has yet to do the rest. */
export const RUN_STATES: Record<RunState, string> = {
  queued: 'queued',
  running: 'running',
  partial: 'running',
  success: 'success',
  skipped: 'success',
  failed: 'failed',
  cancelled: 'failed',
};

export const TASK_STATES: Record<TaskState, string | null> = {
  none: null,
  pending: null,
  queued: 'running',
  running: 'running',
  waiting: 'up_for_reschedule',
  retrying: 'up_for_retry',
  success: 'success',
  failed: 'failed',
  cancelled: 'failed',
  skipped: 'skipped',
  upstream_failed: 'upstream_failed',
};

export function timeOf(instant: number): string {
  return new Date(instant).toISOString().replace(/(\.000)?Z$/, '+00:00');
}

/** An interval has one run, whoever asks for it, and so one id. */
export function airflowIdOf({ id, interval }: Pick<SeenRun, 'id' | 'interval'>): string {
  return interval ? SCHEDULED + timeOf(interval.end) : spelledOut(id);
}

export function runNamed(airflowId: string): RunName {
  const end = airflowId.startsWith(SCHEDULED) ? Date.parse(airflowId.slice(SCHEDULED.length)) : NaN;
  return Number.isNaN(end) ? { id: runIdFor(airflowId) } : { end };
}

/** A run that data has started has none. */
function logicalDateOf({ id, interval, datedBy, onceAt, createdAt, isByData }: SeenRun): number | undefined {
  return isByData ? undefined : (interval?.[datedBy] ?? onceAt ?? instantOfRun(id) ?? createdAt);
}

/** Airflow's `DagRun`, without its conf. Only a data interval's timetable dates a run by its start. */
export function dagRunOf(dag: string, run: SeenRun): Record<string, unknown> {
  const logical = logicalDateOf(run);
  const after = run.interval?.end ?? logical ?? run.createdAt;
  const isManual = !run.interval && run.onceAt === undefined;
  const byOrigin = { backfill: 'backfill', trigger: 'manual', run: 'manual' }[run.origin as string];
  return {
    dag_id: dag,
    run_id: airflowIdOf(run),
    ...(logical !== undefined && {
      logical_date: timeOf(logical),
      data_interval_start: timeOf(logical),
      data_interval_end: timeOf(after),
    }),
    run_after: timeOf(after),
    start_date: timeOf(run.startedAt ?? run.createdAt),
    end_date: run.endedAt === undefined ? null : timeOf(run.endedAt),
    run_type: run.isByData ? 'asset_triggered' : isManual ? 'manual' : (byOrigin ?? 'scheduled'),
    state: RUN_STATES[run.state],
    consumed_asset_events: [],
  };
}

/** Python goes by the system's clock. This is how far ours is ahead of that, as it is in a simulation. */
export function clockAhead({ now }: { now: () => number }): number {
  return now() - Date.now();
}
