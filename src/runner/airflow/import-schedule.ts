/** Airflow's timetables as our schedules. */
import { datasetNameMistake } from '../../core/base/ids.ts';
import { DAY, MINUTE, SECOND } from '../../core/time/duration.ts';
import type { DagOptions } from '../../dag/options.ts';
import type { AssetFacts, DagFacts } from './facts.ts';

type Report = (message: string) => void;

/** The end of an interval that is the logical date. A trigger's run is dated by its tick, which ends our interval. */
const DATED_BY: Record<string, 'start' | 'end'> = {
  'airflow.timetables.trigger.CronTriggerTimetable': 'end',
  'airflow.timetables.trigger.DeltaTriggerTimetable': 'end',
  'airflow.timetables.interval.CronDataIntervalTimetable': 'start',
  'airflow.timetables.interval.DeltaDataIntervalTimetable': 'start',
};

/** It is undefined for a timetable that has no intervals. */
export function datedByOf({ timetable }: DagFacts): 'start' | 'end' | undefined {
  return DATED_BY[timetable.class];
}

export function importSchedule(dag: DagFacts, report: Report): DagOptions {
  const { class: kind } = dag.timetable;
  const paused = { startPaused: dag.is_paused_upon_creation ?? undefined };
  const datedBy = datedByOf(dag);
  if (datedBy) return { ...intervalsOf(dag, datedBy, report), ...paused };
  if (kind === 'airflow.timetables.simple.OnceTimetable')
    return { schedule: '@once', start: startOf(dag), ...paused };
  if (kind === 'airflow.timetables.simple.AssetTriggeredTimetable' && dag.assets) {
    // A factory may give an empty list, which starts no run.
    const isEmpty = dag.assets.parts.length === 0 && nameOf(dag.assets) === '';
    return isEmpty ? {} : { schedule: { on: datasetsOf(dag.assets, report) }, ...paused };
  }
  if (kind !== 'airflow.timetables.simple.NullTimetable')
    report(
      `schedule: Millrace cannot follow the timetable ${kind.split('.').at(-1) ?? kind}. Use cron, a timedelta, "@once" or assets, and skip the runs that you do not want with a ShortCircuitOperator.`,
    );
  return {};
}

/** No task has work before its own `start_date`, which is never before its DAG's. */
export function startOf({ start_date, tasks, timetable }: DagFacts): Date | undefined {
  const times = tasks.flatMap((task) => (task.start_date ? Date.parse(task.start_date) : []));
  const first = times.reduce((a, b) => Math.min(a, b), Infinity);
  if (!start_date) return times.length > 0 ? new Date(first) : undefined;
  const own = Date.parse(start_date);
  if (times.length === 0 || first <= own) return new Date(Math.min(own, first));
  // A timedelta still counts from the DAG's date.
  const { delta } = timetable.settings;
  const step = typeof delta === 'number' ? delta * SECOND : 1;
  return new Date(own + Math.ceil((first - own) / step) * step);
}

/** Nor has any after its own `end_date`. */
export function endOf({ end_date, tasks }: DagFacts): Date | undefined {
  const timeOf = (date: string | null): number => (date ? Date.parse(date) : Infinity);
  const ofTasks = tasks.reduce((latest, task) => Math.max(latest, timeOf(task.end_date)), -Infinity);
  const last = Math.min(timeOf(end_date), ofTasks);
  return Number.isFinite(last) ? new Date(last) : undefined;
}

function intervalsOf(dag: DagFacts, datedBy: 'start' | 'end', report: Report): DagOptions {
  const { expression, timezone = dag.timezone, delta, interval } = dag.timetable.settings;
  if (interval)
    report(
      'schedule: Millrace cannot give a trigger timetable an "interval". Use CronDataIntervalTimetable.',
    );
  // Files write datetime.min for "since always", and datetime.max for "for ever".
  const [start, end] = [startOf(dag), endOf(dag)].map((date) =>
    date && date.getTime() >= 0 && date.getUTCFullYear() < 3000 ? date : undefined,
  );
  const bounds = {
    [datedBy === 'start' ? 'start' : 'firstRun']: start,
    end,
    datedBy,
    catchup: !dag.catchup ? 'latest' : start ? 'all' : 'missed',
  } as const;
  if (expression !== undefined) return { schedule: expression, timezone: zoneOf(timezone), ...bounds };
  if (typeof delta !== 'number') {
    report('schedule: Millrace cannot follow a relativedelta. Use cron, such as "0 0 1 * *" for each month.');
    return {};
  }
  const every = delta * SECOND;
  // A timedelta's day is always 24 hours, as a day is only in UTC.
  const zone = every % DAY === 0 ? 'UTC' : zoneOf(timezone);
  return {
    schedule: { every: every % MINUTE ? `${delta}s` : `${every / MINUTE}m` },
    timezone: zone,
    ...bounds,
  };
}

/** A fixed offset comes as seconds, or as text such as `+02:00`. The zones of whole hours have their signs reversed. */
export function zoneOf(zone: string | number): string {
  const hours = typeof zone === 'number' ? zone / 3600 : Number(/^([+-]\d\d):00$/.exec(zone)?.[1]);
  if (!Number.isInteger(hours)) return String(zone);
  return hours === 0 ? 'UTC' : `Etc/GMT${hours > 0 ? '-' : '+'}${Math.abs(hours)}`;
}

function datasetsOf(condition: AssetFacts, report: Report): string[] | { all: string[] } {
  const flat = (kind: string, one: AssetFacts): AssetFacts[] =>
    one.class === kind || one.parts.length === 1 ? one.parts.flatMap((part) => flat(kind, part)) : [one];
  const [all, any] = [flat('AssetAll', condition), flat('AssetAny', condition)];
  const names = (assets: AssetFacts[]): string[] =>
    assets.map((asset) => datasetOf(asset, 'schedule', report));
  const isPlain = ({ parts }: AssetFacts): boolean => parts.length === 0;
  if (any.every(isPlain)) return names(any);
  if (all.every(isPlain)) return { all: names(all) };
  report(
    'schedule: Millrace cannot mix "&" and "|" in one condition on assets. Use one of them, or split the DAG.',
  );
  return ['mixed'];
}

export function datasetOf(asset: AssetFacts, option: string, report: Report): string {
  if (asset.class === 'AssetAlias')
    report(
      `${option}: Millrace cannot follow the AssetAlias "${asset.name ?? ''}". Name the assets themselves.`,
    );
  if (asset.isWatched)
    report(
      `${option}: Millrace runs no AssetWatcher. Announce "${asset.name ?? ''}" with "millrace touch", or from an S3 event.`,
    );
  return datasetNameOf(asset);
}

export function nameOf({ name, uri }: Pick<AssetFacts, 'name' | 'uri'>): string {
  return name ?? uri ?? '';
}

/** What a dataset's name cannot hold, such as a space or `*`, is written as in a URL. */
export function datasetNameOf(asset: Pick<AssetFacts, 'name' | 'uri'>): string {
  const escaped = (character: string): string =>
    Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
  return nameOf(asset).replace(/./gsu, (character) =>
    datasetNameMistake(character) ? escaped(character) : character,
  );
}
