import type { UseQueryResult } from '@tanstack/react-query';
import { pace, useReadAll } from '../api/queries.ts';
import type { Output } from '../api/types.ts';

const RECENT_RUNS = 12;
const DAGS_A_PAGE = 100;

/** Every DAG. A list of many pages is read less often, so that the rate of requests stays the same. */
export function useDags(): UseQueryResult<Output<'listDags'>> {
  return useReadAll(
    'listDags',
    { runs: RECENT_RUNS, limit: DAGS_A_PAGE },
    { every: (list) => pace.usual * Math.max(Math.ceil((list?.items.length ?? 0) / DAGS_A_PAGE), 1) },
  );
}
