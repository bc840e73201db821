/** DAGs and datasets, with what is made from what. */
import { Graph, layout } from '@dagrejs/dagre';
import { groupBy } from 'es-toolkit/array';
import type { Dag, Dataset } from '../api/types.ts';

export const BOX = { width: 190, height: 54 };

/** From what is needed to what needs it. Each end is `dag NAME` or `dataset NAME`. */
export type Edge = [from: string, to: string];

export function edgesOf(dags: readonly Dag[], datasets: readonly Dataset[]): Edge[] {
  const all = [
    ...dags
      .filter(({ absent }) => !absent)
      .flatMap(({ dag, waitsFor, triggers }) => [
        ...waitsFor.map((other): Edge => [`dag ${other}`, `dag ${dag}`]),
        ...triggers.map((other): Edge => [`dag ${dag}`, `dag ${other}`]),
      ]),
    ...datasets.flatMap(({ name, writers, readers, starts }) => [
      ...writers.map(({ dag }): Edge => [`dag ${dag}`, `dataset ${name}`]),
      ...[...readers.map(({ dag }) => dag), ...starts].map((dag): Edge => [`dataset ${name}`, `dag ${dag}`]),
    ]),
  ];
  return [
    ...new Map(all.filter(([from, to]) => from !== to).map((edge) => [edge.join('\n'), edge])).values(),
  ];
}

/** Those that lead to a node, or on from it. */
export function edgesAround(edges: readonly Edge[], node: string): Edge[] {
  const kept = new Set<Edge>();
  for (const [near, far] of [
    [0, 1],
    [1, 0],
  ] as const) {
    const byEnd = groupBy(edges, (edge) => edge[near]);
    const reached = new Set([node]);
    for (const one of reached)
      for (const edge of byEnd[one] ?? []) {
        kept.add(edge);
        reached.add(edge[far]);
      }
  }
  return [...kept];
}

export interface Lineage {
  width: number;
  height: number;
  /** By their centres. */
  nodes: { id: string; x: number; y: number }[];
  lines: { x: number; y: number }[][];
}

export function layOut(edges: readonly Edge[]): Lineage {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 16, ranksep: 48, marginx: 16, marginy: 16 });
  for (const id of edges.flat()) graph.setNode(id, { ...BOX });
  for (const [from, to] of edges) graph.setEdge(from, to, {});
  layout(graph);
  const { width = 0, height = 0 } = graph.graph() as Partial<Lineage>;
  return {
    width,
    height,
    nodes: graph.nodes().map((id) => ({ ...(graph.node(id) as { x: number; y: number }), id })),
    lines: graph.edges().map((edge) => (graph.edge(edge) as { points: Lineage['lines'][number] }).points),
  };
}
