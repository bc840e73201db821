import type { ReactNode } from 'react';
import { useRead } from '../api/queries.ts';
import { Time } from '../time/time.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Pager, useCursor } from '../ui/pager.tsx';
import { Table } from '../ui/table.tsx';
import { PlaceLink } from './place-link.tsx';

export function Audit(): ReactNode {
  const query = useRead('listAudit', { cursor: useCursor() });
  return (
    <>
      <div className="card">
        <Loaded query={query}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty title="Nothing has been changed yet" />
            ) : (
              <Table
                label="Audit log"
                rows={items}
                columns={{
                  When: ({ at }) => <Time at={at} as="full" />,
                  Who: ({ who }) => who,
                  Action: ({ action }) => <span className="chip">{action}</span>,
                  DAG: ({ dag }) => dag && <PlaceLink dag={dag} />,
                  Details: ({ summary }) => <small className="long">{summary}</small>,
                  Note: ({ note }) =>
                    note && (
                      <div className="notes">
                        <Markdown text={note} />
                      </div>
                    ),
                }}
              />
            )
          }
        </Loaded>
      </div>
      <Pager next={query.data?.next} />
    </>
  );
}
