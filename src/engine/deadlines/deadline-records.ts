import type { Armed } from '../../core/deadlines/armed.ts';
import type { DeadlineCursor } from '../../core/deadlines/cursor.ts';
import type { Durations } from '../../core/deadlines/durations.ts';
import type { RunRef } from '../../core/run/run.ts';
import { type Nudge, type Subject, subjectKey } from '../nudges.ts';
import type { Table } from '../ports/table.ts';
import { partitions } from '../records/keys.ts';
import { storeOf } from '../records/store.ts';

type SubjectNudge = Nudge & { subject: Subject };

export function cursorNudge(dag: string): SubjectNudge {
  return { dag, subject: { kind: 'deadlineCursor', id: '' } };
}

export function armedNudge({ dag, run }: RunRef): SubjectNudge {
  return { dag, subject: { kind: 'deadlines', id: run } };
}

export const cursorRecords = storeOf<string, DeadlineCursor>((dag) => subjectKey(cursorNudge(dag)));
export const armedRecords = storeOf<RunRef, Armed>((ref) => subjectKey(armedNudge(ref)));
export const durationRecords = storeOf<string, Durations>((dag) => ({
  partition: partitions.durations,
  sort: dag,
}));

/** Newest first. */
export async function latestArmed(table: Table, dag: string, limit: number): Promise<Armed[]> {
  const { partition, sort: from } = subjectKey(armedNudge({ dag, run: '' }));
  const rows = await table.range({ partition, from, to: `${from}~`, descending: true, limit });
  return rows.map((row) => armedRecords.fromRow(row).value);
}
