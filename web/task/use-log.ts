import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { queryClient } from '../api/queries.ts';
import type { Output } from '../api/types.ts';

const FOLLOW_MS = 1_000;

export interface LogSoFar {
  text: string;
  next: number;
  ended: boolean;
}

/** Each read asks only for what has been added. */
export function useLog(
  of: object,
  read: (chunk: number, signal: AbortSignal) => Promise<Output<'getCallbackLog'>>,
): UseQueryResult<LogSoFar> {
  const queryKey = ['log', of];
  return useQuery({
    queryKey,
    async queryFn({ signal }) {
      let log = queryClient.getQueryData<LogSoFar>(queryKey) ?? { text: '', next: 0, ended: false };
      for (let more = !log.ended; more;) {
        const { text, next, status } = await read(log.next, signal);
        log = { text: log.text + text, next, ended: status === 'ended' };
        more = status === 'more';
      }
      return log;
    },
    refetchInterval: ({ state }) => !state.data?.ended && FOLLOW_MS,
  });
}
