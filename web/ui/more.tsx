/** A list that grows by a page when asked, and says so while it is not whole. */
import { useInfiniteQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { pace } from '../api/queries.ts';
import { Failure, Loading, Refusal } from './loaded.tsx';

interface Page<Item> {
  items: Item[];
  next?: string;
}

interface MoreProps<Item> {
  /** Names the list, with all that `read` depends on. */
  of: unknown[];
  read: (cursor: string | undefined) => Promise<Page<Item>>;
  /** Its first page, for a list that never changes. */
  fixed?: Page<Item>;
  total?: number;
  children: (items: Item[]) => ReactNode;
}

export function More<Item>({ of, read, fixed, total, children }: MoreProps<Item>): ReactNode {
  const pages = useInfiniteQuery({
    queryKey: ['more', ...of],
    queryFn: ({ pageParam }) => read(pageParam || undefined),
    initialPageParam: '',
    getNextPageParam: ({ next }) => next,
    initialData: fixed && { pages: [fixed], pageParams: [''] },
    staleTime: fixed && 'static',
    refetchInterval: ({ state }) => !fixed && pace.usual * (state.data?.pages.length ?? 1),
  });
  if (!pages.data)
    return pages.error ? <Failure error={pages.error} retry={() => void pages.refetch()} /> : <Loading />;
  const items = pages.data.pages.flatMap((page) => page.items);
  return (
    <>
      {children(items)}
      {pages.isFetchNextPageError && <Refusal error={pages.error} />}
      {pages.hasNextPage && (
        <div className="row padded">
          <small className="grow">
            These are the first {items.length.toLocaleString('en-US')}
            {total !== undefined && ` of ${total.toLocaleString('en-US')}`}.
          </small>
          <button
            className="button"
            disabled={pages.isFetchingNextPage}
            onClick={() => void pages.fetchNextPage()}
          >
            Show more
          </button>
        </div>
      )}
    </>
  );
}
