import type { ReactNode } from 'react';
import { useRead } from '../api/queries.ts';
import { Page } from '../ui/layout.tsx';
import { Empty } from '../ui/loaded.tsx';

/** A viewer may come here by a link. */
export function OperatorsPage({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const role = useRead('getCaller', {}, { every: false }).data?.role;
  return (
    <Page title={title}>
      {role === 'viewer' && <Empty title="Only an operator can start a backfill or a refresh" />}
      {role === 'operator' && children}
    </Page>
  );
}
