/**
 * Who names a dataset or a DAG, so that finding them takes no look at every DAG. A link is written before the graph that
 * has it is deployed, and is never removed. So a reader holds each against that DAG's graph.
 */
import { dagsBehind, type DagSpec } from '../../core/graph/spec.ts';
import type { TableReader } from '../ports/table.ts';
import { partitions } from '../store/keys.ts';
import { storeOf } from '../store/store.ts';

export interface DagLink {
  /** It `writes`, `reads` or `follows` the dataset of that name, or `awaits` the DAG of that name. To follow is to be scheduled on it. */
  kind: 'writes' | 'reads' | 'follows' | 'awaits';
  name: string;
  dag: string;
  /** The one task that it awaits. */
  task?: string;
}

export const linkRecords = storeOf<DagLink, DagLink>(({ kind, name, dag, task = '' }) => ({
  partition: partitions.links,
  sort: [kind, name, dag, task].join('#'),
}));

export function linksIn({ id: dag, tasks, onUpdates }: DagSpec): DagLink[] {
  const links = tasks.flatMap((spec): DagLink[] => {
    return [
      ...(spec.writes ?? []).map((name) => ({ kind: 'writes' as const, name, dag })),
      ...(spec.reads ?? []).map(({ dataset }) => ({ kind: 'reads' as const, name: dataset, dag })),
      ...dagsBehind(spec).map(({ dag: name, task }) => ({ kind: 'awaits' as const, name, dag, task })),
    ];
  });
  for (const name of onUpdates?.datasets ?? []) links.push({ kind: 'follows', name, dag });
  return [...new Map(links.map((link) => [linkRecords.keyOf(link).sort, link])).values()];
}

export async function linksTo(table: TableReader, kind: DagLink['kind'], name: string): Promise<DagLink[]> {
  // "$" is the character after "#".
  const range = { partition: partitions.links, from: `${kind}#${name}#`, to: `${kind}#${name}$` };
  return (await table.range(range)).map((row) => linkRecords.fromRow(row).value);
}
