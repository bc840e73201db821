import { emptyRoster, type Heartbeat, type Roster } from '../../core/scaling/roster.ts';
import type { Row, Table } from '../ports/table.ts';
import { partitions } from '../records/keys.ts';
import { storeOf } from '../records/store.ts';

export const ROSTER = 'workers';

export const rosterRecords = storeOf<typeof ROSTER, Roster>((sort) => ({
  partition: partitions.roster,
  sort,
}));

export const heartbeatRecords = storeOf<string, Heartbeat>((id) => ({
  partition: partitions.heartbeats,
  sort: id,
}));

export async function readRoster(table: Table): Promise<Roster> {
  return (await rosterRecords.read(table, ROSTER))?.value ?? emptyRoster;
}

export async function readHeartbeats(
  table: Table,
): Promise<{ rows: Row[]; heartbeats: Map<string, Heartbeat> }> {
  const rows = await table.range({ partition: partitions.heartbeats });
  return { rows, heartbeats: new Map(rows.map((row) => [row.sort, heartbeatRecords.fromRow(row).value])) };
}
