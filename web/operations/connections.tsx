import type { ReactNode } from 'react';
import { call } from '../api/call.ts';
import { pace, useChange, useMayAct, useRead, useReadAll } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Table } from '../ui/table.tsx';

export function Connections(): ReactNode {
  const mayAct = useMayAct();
  return (
    <div className="card">
      <Loaded query={useReadAll('listConnections', {}, { every: pace.slow })}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="No connection">
              Name connections in <code>millrace.config.ts</code>.
            </Empty>
          ) : (
            <Table
              label="Connections"
              rows={items}
              keyOf={({ name }) => name}
              columns={{
                Connection: ({ name }) => name,
                Type: ({ type }) => type,
                Host: ({ host }) => host,
                Test: mayAct && (({ name }) => <Test name={name} />),
              }}
            />
          )
        }
      </Loaded>
    </div>
  );
}

function Test({ name }: { name: string }): ReactNode {
  const start = useChange((onWorkers: boolean) => call('testConnection', { name, onWorkers }));
  const { data: test = start.data } = useRead(
    'getConnectionTest',
    start.data && { name, id: start.data.id },
    {
      every: (known) => (!known || known.state === 'running' ? pace.live : false),
    },
  );
  const busy = start.isPending || test?.state === 'running';
  return (
    <span className="row">
      <button className="button" disabled={busy} onClick={() => start.mutate(false)}>
        Test
      </button>
      <button className="button" disabled={busy} onClick={() => start.mutate(true)}>
        Test on a worker
      </button>
      <span role="status">
        {test && <Badge state={test.state} />}{' '}
        <small className="long">{start.error?.message ?? test?.reason}</small>
      </span>
    </span>
  );
}
