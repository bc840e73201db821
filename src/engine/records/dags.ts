import type { DagState } from '../../core/dag-state.ts';
import type { Range, Table } from '../ports/table.ts';
import { storeOf } from './store.ts';
import { partitions } from './keys.ts';

export const dagRecords = storeOf<string, DagState>((id) => ({ partition: partitions.dags, sort: id }));

export async function allDags(table: Table, range: Pick<Range, 'from' | 'limit'> = {}): Promise<DagState[]> {
  return (await table.range({ partition: partitions.dags, ...range })).map(
    (row) => dagRecords.fromRow(row).value,
  );
}
