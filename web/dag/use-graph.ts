import { keepPreviousData, skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { callAll } from '../api/call.ts';
import type { Graph } from '../api/types.ts';

/** A graph is read once for each `spec`. */
export function useGraph(dag: string, spec: string | undefined): UseQueryResult<Graph> {
  return useQuery({
    queryKey: ['getGraph', dag, spec],
    queryFn: spec ? () => callAll('getGraph', { dag }) : skipToken,
    staleTime: 'static',
    placeholderData: keepPreviousData,
  });
}
