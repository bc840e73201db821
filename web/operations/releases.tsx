import type { ReactNode } from 'react';
import { useRead } from '../api/queries.ts';
import { Time } from '../time/time.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Pager, useCursor } from '../ui/pager.tsx';
import { Table } from '../ui/table.tsx';

export function Releases(): ReactNode {
  const query = useRead('listReleases', { cursor: useCursor() });
  return (
    <>
      <div className="card">
        <Loaded query={query}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty title="There is no release yet" />
            ) : (
              <Table
                label="Releases"
                rows={items}
                columns={{
                  Release: ({ release, current }) => (
                    <>
                      <code>{release}</code> {current && <span className="chip">current</span>}
                    </>
                  ),
                  Project: ({ project }) => project,
                  Made: ({ at }) => <Time at={at} as="full" />,
                  By: ({ who }) => who,
                  Commit: ({ commit }) => <small className="long">{commit}</small>,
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
