/** The line for a DAG's places: one empty record for each run in it, oldest interval first. */
import type { Run } from '../../core/run/run.ts';
import type { Key, Table } from '../ports/table.ts';
import { encode } from './format.ts';
import { partitions } from './keys.ts';

export interface Waiter {
  run: string;
  /** The last ticket that the run had used. Each wait has its own record, so deleting one loses no other. */
  ticket: number;
}

function partitionOf(dag: string): string {
  return partitions.waiters + dag;
}

function keyOf(dag: string, { run, ticket }: Waiter): Key {
  return { partition: partitionOf(dag), sort: `${run}#${ticket}` };
}

export async function joinLine(table: Table, { dag, id, ticket }: Run): Promise<void> {
  await table.put({ ...keyOf(dag, { run: id, ticket }), version: 1, body: encode({}) });
}

export async function leaveLine(table: Table, dag: string, waiter: Waiter): Promise<void> {
  await table.delete(keyOf(dag, waiter), 1);
}

export async function firstInLine(table: Table, dag: string, limit: number): Promise<Waiter[]> {
  return (await table.range({ partition: partitionOf(dag), limit })).map(({ sort }) => {
    const [run = '', ticket] = sort.split('#');
    return { run, ticket: Number(ticket) };
  });
}
