import type { DagState } from '../../core/dag-state.ts';
import type { Table } from '../ports/table.ts';
import { storeOf } from './store.ts';

export const DAGS_PARTITION = 'dags';

export const dagRecords = storeOf<string, DagState>((id) => ({ partition: DAGS_PARTITION, sort: id }));

export async function allDags(table: Table): Promise<DagState[]> {
  return (await table.range({ partition: DAGS_PARTITION })).map((row) => dagRecords.fromRow(row).value);
}
