/** Reads that keep themselves fresh while their tab is in view, and changes that refresh them at once. */
import {
  keepPreviousData,
  QueryClient,
  skipToken,
  useMutation,
  type UseMutationResult,
  useQuery,
  type UseQueryResult,
} from '@tanstack/react-query';
import { call, callAll, CallError, isPassing, type PagedName } from './call.ts';
import type { Name } from './routes.ts';
import type { Input, Output } from './types.ts';

/** On AWS each read is billed, so only what is moving is read often. */
export const pace = { live: 2_000, usual: 5_000, slow: 30_000 } as const;

export const queryClient = new QueryClient({
  defaultOptions: {
    // `millrace dev` is reachable from a machine that is offline.
    queries: {
      networkMode: 'always',
      staleTime: 1_000,
      retry: (count, error) => count < 2 && isPassing(error),
    },
    mutations: { networkMode: 'always' },
  },
});

interface ReadOptions<Data> {
  every?: number | false | ((data: Data | undefined) => number | false);
  /** Show the last answer while another input loads. */
  steady?: boolean;
  /** Read again whenever this changes. */
  version?: string;
}

function useAnswer<Data>(
  key: unknown[],
  read: ((signal: AbortSignal) => Promise<Data>) | undefined,
  { every = pace.usual, steady, version }: ReadOptions<Data>,
): UseQueryResult<Data> {
  return useQuery<Data>({
    queryKey: [...key, version],
    queryFn: read ? ({ signal }) => read(signal) : skipToken,
    refetchInterval: typeof every === 'function' ? ({ state }) => every(state.data) : every,
    ...(every === false && { staleTime: pace.slow }),
    placeholderData: steady ? keepPreviousData : undefined,
  });
}

/** With no input, it waits. */
export function useRead<N extends Name>(
  name: N,
  input: Input<N> | undefined,
  options: ReadOptions<Output<N>> = {},
): UseQueryResult<Output<N>> {
  return useAnswer([name, input], input && ((signal) => call(name, input, signal)), options);
}

export function useReadAll<N extends PagedName>(
  name: N,
  input: Input<N> | undefined,
  options: ReadOptions<Output<N>> = {},
): UseQueryResult<Output<N>> {
  return useAnswer([name, input, 'all'], input && ((signal) => callAll(name, input, signal)), options);
}

export function useChange<Result, Given = void>(
  change: (given: Given) => Promise<Result>,
): UseMutationResult<Result, Error, Given> {
  return useMutation({ mutationFn: change, onSettled: () => void queryClient.invalidateQueries() });
}

/** What a change would do. It stands still while a person decides, so that the confirmation is of what they saw. */
export function usePreview<Data>(
  key: unknown[],
  read: (() => Promise<Data>) | undefined,
  initialData?: Data,
): UseQueryResult<Data> {
  return useQuery({
    queryKey: ['preview', ...key],
    queryFn: read ?? skipToken,
    initialData,
    staleTime: 'static',
    gcTime: 0,
  });
}

/** Confirms a preview. If that no longer holds, the server does nothing, and it is made anew. */
export function useConfirm<Data>(
  preview: UseQueryResult<Data>,
  confirm: (shown: Data) => Promise<unknown>,
): UseMutationResult<unknown, Error, void> {
  return useChange(async () => {
    try {
      if (preview.data !== undefined) await confirm(preview.data);
    } catch (error) {
      if (!(error instanceof CallError) || error.status !== 409) throw error;
      await preview.refetch();
      throw new CallError(409, error.message.replace(/: [^:]*again\.$/, '. The preview is now up to date.'));
    }
  });
}

export function useMayAct(): boolean {
  return useRead('getCaller', {}, { every: false }).data?.role === 'operator';
}
