import { keepPreviousData, skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { callAll } from '../api/call.ts';
import type { Graph } from '../api/types.ts';

/** The deployed graph or a run's own. Each is read once. */
export function useGraph(dag: string, spec: string | undefined): UseQueryResult<Graph> {
  return useQuery({
    queryKey: ['getGraph', dag, spec],
    queryFn: spec ? () => callAll('getGraph', { dag, spec }) : skipToken,
    staleTime: 'static',
    placeholderData: keepPreviousData,
  });
}

/** The first reading does not wait to be told the `spec`. */
export function useDeployedGraph(dag: string, spec: string | undefined): UseQueryResult<Graph> {
  const first = useQuery({
    queryKey: ['getGraph', dag],
    async queryFn({ client }) {
      const graph = await callAll('getGraph', { dag });
      client.setQueryData(['getGraph', dag, graph.spec], graph);
      return graph;
    },
    staleTime: 'static',
  });
  return useGraph(dag, first.isPending ? undefined : spec);
}

/** What one graph calls the task that has this id in either. An id that it does not know stays as it is. */
export function idIn(graph: Graph, id: string, other: Graph): string {
  if (graph.items.some((task) => task.id === id)) return id;
  const ids = [id, ...(other.items.find((task) => task.id === id)?.renamedFrom ?? [])];
  return graph.items.find((task) => ids.includes(task.id) || task.renamedFrom?.includes(id))?.id ?? id;
}
