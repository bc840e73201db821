import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useMayAct, useRead } from '../api/queries.ts';
import { Elapsed, Time } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Page } from '../ui/layout.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Pager, useCursor } from '../ui/pager.tsx';
import { Table } from '../ui/table.tsx';
import { backfillHref } from './backfill-link.ts';
import { Progress } from './progress.tsx';

export function BackfillList(): ReactNode {
  const query = useRead('listBackfills', { cursor: useCursor() });
  const create = useMayAct() && (
    <Link className="button primary" href={backfillHref({})}>
      <Plus size={14} /> New backfill
    </Link>
  );
  return (
    <Page title="Backfills" actions={create}>
      <div className="card">
        <Loaded query={query}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty title="No backfill yet">
                A backfill runs past intervals of a DAG, beside its live runs.
              </Empty>
            ) : (
              <Table
                label="Backfills"
                rows={items}
                keyOf={({ id }) => id}
                columns={{
                  Backfill: ({ id, dag, kind }) => (
                    <>
                      <div>
                        <Link className="name" href={`/backfills/${id}`}>
                          {kind === 'refresh' ? 'Refresh' : dag}
                        </Link>
                      </div>
                      <small>{id}</small>
                    </>
                  ),
                  State: ({ state }) => <Badge state={state} />,
                  'Intervals starting': ({ first, last }) => (
                    <>
                      <Time at={first} as="dated" /> → <Time at={last} as="dated" />
                    </>
                  ),
                  Runs: ({ runs }) => (
                    <>
                      <small>
                        {runs.succeeded} of {runs.total} succeeded
                        {runs.failed > 0 && `, ${runs.failed} failed`}
                        {runs.cancelled > 0 && `, ${runs.cancelled} cancelled`}
                      </small>
                      <Progress runs={runs} />
                    </>
                  ),
                  Started: ({ createdAt, who }) => (
                    <>
                      <div>
                        <Time at={createdAt} />
                      </div>
                      <small>{who}</small>
                    </>
                  ),
                  Duration: ({ createdAt, endedAt }) => <Elapsed from={createdAt} to={endedAt} />,
                }}
              />
            )
          }
        </Loaded>
      </div>
      <Pager next={query.data?.next} />
    </Page>
  );
}
