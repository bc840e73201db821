/**
 * The list of changes: the places from which a search for stale results begins, so that it need not read all history. A
 * change is listed before the write that makes it, and stays until its step finds that nothing is stale on its account.
 */
import type { Run } from '../../core/run/run.ts';
import { keyAt } from '../../core/time/timeline.ts';
import type { Dates } from '../../core/waits/coverage.ts';
import type { Row, TableReader } from '../ports/table.ts';
import { keyOfTarget, NO_DAG, partitions, type StepTarget } from '../store/keys.ts';
import { changeNudge } from '../store/nudges.ts';
import { storeOf } from '../store/store.ts';

export type Subject = { dag: string; run: string; end: number } | { dataset: string; dates: Dates };

export interface Change {
  subject: Subject;
  at: number;
  /** The version that the record of the run or the dataset has once the change is made. */
  version: number;
  /** It has new versions, and the runs that were made from the old ones have yet to be listed themselves. */
  isNews?: boolean;
  /** The ids of the tasks among them that write datasets. */
  writers?: string[];
  /** How many other changes of its subject it has replaced. */
  standsFor?: number;
}

export type ChangeRef = Pick<StepTarget, 'dag' | 'id'>;

export const changeRecords = storeOf<ChangeRef, Change>((ref) => keyOfTarget(changeNudge(ref)));

export function subjectOfRun(run: Pick<Run, 'dag' | 'id' | 'interval' | 'createdAt'>): Subject {
  return { dag: run.dag, run: run.id, end: run.interval?.end ?? run.createdAt };
}

/** A DAG's changes are stored in the order of their runs' ends. `unique` is never used twice, so no deletion can hit a later change. */
export function changeRefOf(subject: Subject, unique: string): ChangeRef {
  return 'dataset' in subject
    ? { dag: NO_DAG, id: `${subject.dataset}#${subject.dates.first}#${subject.dates.last}#${unique}` }
    : { dag: subject.dag, id: `${keyAt(subject.end)}#${subject.run}#${unique}` };
}

export function changesAbout(table: TableReader, subject: Subject, limit?: number): Promise<Row[]> {
  const { partition, sort } = changeRecords.keyOf(changeRefOf(subject, ''));
  return table.range({ partition, from: sort, to: `${sort}~`, limit });
}

export async function allChanges(table: TableReader, limit?: number): Promise<Change[]> {
  return (await table.range({ partition: partitions.changes, limit })).map(
    (row) => changeRecords.fromRow(row).value,
  );
}

/** Those of a DAG's runs that end from one time to another or, for `NO_DAG`, those of all datasets. */
export async function changesIn(
  table: TableReader,
  dag: string,
  from = -Infinity,
  to = Infinity,
): Promise<Change[]> {
  const range = {
    partition: partitions.changes,
    from: `${dag}#${from === -Infinity ? '' : keyAt(from)}`,
    to: to === Infinity ? `${dag}$` : `${dag}#${keyAt(to)}~`,
  };
  return (await table.range(range)).map((row) => changeRecords.fromRow(row).value);
}
