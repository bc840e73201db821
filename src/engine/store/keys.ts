/** Where each kind of thing is stored. Roles on AWS are granted by these names, and stored keys never change. */
import { isIntervalKey } from '../../core/time/timeline.ts';
import type { Key, TableReader } from '../ports/table.ts';

/** Stands for no DAG in keys, and is the id under which the config's own code is found. */
export const NO_DAG = '';

export const partitions = {
  dags: 'dags',
  audit: 'audit',
  events: 'events',
  actions: 'errands',
  pools: 'pools',
  backfills: 'backfills',
  deadlines: 'deadlines',
  deadlineCursors: 'deadline-cursors',
  durations: 'durations',
  spot: 'spot',
  workerPool: 'roster',
  heartbeats: 'heartbeats',
  sweep: 'sweep',
  variables: 'variables',
  links: 'links',
  projects: 'projects',
  releases: 'releases',
  changes: 'changes',
  datasets: 'datasets',
  autoRefresh: 'auto-refresh',
  updates: 'updates',
  takenUpdates: 'taken-updates',
  /** Each of these is a prefix. */
  runs: 'run#',
  tasks: 'task#',
  runLines: 'wait#',
  signals: 'signal#',
  subscriptions: 'watch#',
  failures: 'failed#',
} as const;

export const blobPrefixes = {
  specs: 'specs/',
  conf: 'conf/',
  outputs: 'outputs/',
  logs: 'logs/',
  plans: 'conf/plans/',
  releases: 'releases/',
} as const;

/** The kinds of record that have a step, and so can be due, besides DAGs and runs. Each has one partition. */
const sharedPartitions = {
  action: partitions.actions,
  pool: partitions.pools,
  backfill: partitions.backfills,
  deadlines: partitions.deadlines,
  deadlineCursor: partitions.deadlineCursors,
  sweep: partitions.sweep,
  projects: partitions.projects,
  change: partitions.changes,
  autoRefresh: partitions.autoRefresh,
} as const;

export type StepKind = 'dag' | 'run' | keyof typeof sharedPartitions;

/** A record that has a step. `dag` may be `NO_DAG`, and `id` may be empty. */
export interface StepTarget<Kind extends StepKind = StepKind> {
  kind: Kind;
  dag: string;
  id: string;
}

/** A DAG's runs share a partition. The run of an interval is stored in time order, and a named one under its name. */
export const RUN_BY_TIME = 'at#';
const RUN_BY_NAME = 'id#';

export function keyOfTarget({ kind, dag, id }: StepTarget): Key {
  if (kind === 'dag') return { partition: partitions.dags, sort: dag };
  if (kind === 'run')
    return { partition: partitions.runs + dag, sort: (isIntervalKey(id) ? RUN_BY_TIME : RUN_BY_NAME) + id };
  return { partition: sharedPartitions[kind], sort: `${dag}#${id}` };
}

export function targetOfKey({ partition, sort }: Key): StepTarget | undefined {
  if (partition === partitions.dags) return { kind: 'dag', dag: sort, id: '' };
  if (partition.startsWith(partitions.runs))
    return { kind: 'run', dag: partition.slice(partitions.runs.length), id: sort.slice(RUN_BY_TIME.length) };
  const [kind] = Object.entries(sharedPartitions).find(([, own]) => own === partition) ?? [];
  const split = sort.indexOf('#');
  return kind === undefined
    ? undefined
    : { kind: kind as StepKind, dag: sort.slice(0, split), id: sort.slice(split + 1) };
}

/** The records of one kind that are due by a time. Whatever is unfinished is due at some time. */
export async function dueTargets(
  table: TableReader,
  kind: StepKind,
  by = Number.MAX_SAFE_INTEGER,
): Promise<StepTarget[]> {
  return (await table.due(by))
    .flatMap((key) => targetOfKey(key) ?? [])
    .filter((target) => target.kind === kind);
}
