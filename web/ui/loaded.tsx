/** What stands in for data that is on its way, failed to come, or does not exist. */
import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import { inConsoleWords } from './words.ts';

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="notice">
      <Inbox size={28} strokeWidth={1.5} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => void }): ReactNode {
  return (
    <div className="notice" role="alert">
      <CircleAlert size={28} strokeWidth={1.5} />
      <strong>This could not be shown</strong>
      <p>{inConsoleWords(error.message)}</p>
      <button className="button" onClick={retry}>
        Try again
      </button>
    </div>
  );
}

export function Refusal({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <p className="callout" data-state="failed" role="alert">
        {inConsoleWords(error.message)}
      </p>
    )
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}

/** Data that has come stays in view if a later read fails. The shell then says that it is not up to date. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={() => void query.refetch()} /> : <Loading />;
}
