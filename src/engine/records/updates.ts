/**
 * Each DAG's inbox of updates. One may be delivered twice, even after a run has taken it. So a taken update leaves a
 * marker under the same key, and the DAG's step passes over whatever has one.
 */
import type { Update } from '../../core/schedule/updates.ts';
import type { TableReader } from '../ports/table.ts';
import { partitions } from '../store/keys.ts';
import { storeOf } from '../store/store.ts';

export interface UpdateRef extends Pick<Update, 'dataset' | 'partition' | 'version'> {
  dag: string;
}

function sortOf({ dag, dataset, partition, version }: UpdateRef): string {
  return [dag, dataset, partition, version].join('#');
}

export const updateRecords = storeOf<UpdateRef, Update>((ref) => ({
  partition: partitions.updates,
  sort: sortOf(ref),
}));

export const takenRecords = storeOf<UpdateRef, { at: number }>((ref) => ({
  partition: partitions.takenUpdates,
  sort: sortOf(ref),
}));

/** Oldest first. */
export async function readInbox(
  table: TableReader,
  dag: string,
  dataset: string,
  limit: number,
): Promise<Update[]> {
  const rows = await table.range({
    partition: partitions.updates,
    from: `${dag}#${dataset}#`,
    to: `${dag}#${dataset}$`,
    limit,
  });
  return rows.map((row) => updateRecords.fromRow(row).value);
}
