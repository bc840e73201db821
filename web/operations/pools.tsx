import type { ReactNode } from 'react';
import { useReadAll } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import { Time } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/layout.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Table } from '../ui/table.tsx';
import { countOf } from '../ui/words.ts';
import { PlaceLink } from './place-link.tsx';

export function Pools(): ReactNode {
  return (
    <Loaded query={useReadAll('listPools', {})}>
      {({ items }) =>
        items.length === 0 ? (
          <Empty title="No pool">
            Name pools in <code>millrace.config.ts</code>, to limit what tasks take at once.
          </Empty>
        ) : (
          items.map((pool) => <Pool key={pool.name} {...pool} />)
        )
      }
    </Loaded>
  );
}

function Pool({
  name,
  size,
  per,
  used,
  slowUntil,
  holders,
  line,
  holding,
  waiting,
  waitingTasks,
}: Output<'listPools'>['items'][number]): ReactNode {
  const rows = [
    ...holders.map((one) => ({ ...one, holds: true })),
    ...line.map((one) => ({ ...one, holds: false })),
  ];
  const usage = (
    <>
      {slowUntil && (
        <Badge state="paused">
          Held back until <Time at={slowUntil} />
        </Badge>
      )}
      <small>
        {used} of {size} {per ? `taken in the last ${per}` : 'held'}
      </small>
      <div className="meter">
        <span data-state={used < size ? 'running' : 'at_risk'} style={{ width: `${(100 * used) / size}%` }} />
      </div>
    </>
  );
  return (
    <Card title={name} aside={usage}>
      {rows.length === 0 ? (
        <p className="padded muted">Nothing holds it, and nothing waits for it.</p>
      ) : (
        <Table
          label={`Users of ${name}`}
          rows={rows}
          columns={{
            State: ({ holds }) =>
              holds ? <Badge state="running">Holds</Badge> : <Badge state="queued">In line</Badge>,
            Task: (user) => <PlaceLink {...user} />,
            Run: (user) => user.name,
            Amount: ({ amount }) => amount,
            Work: ({ background }) => (background ? 'Backfill or shadow' : 'Live'),
          }}
        />
      )}
      {(holding > holders.length || waitingTasks > line.length || waiting > line.length) && (
        <p className="padded muted">
          These are the first of each. It is held by {countOf(holding, 'task')}, and at least{' '}
          {countOf(Math.max(waitingTasks, waiting), 'task')} of {countOf(waiting, 'run')} stand in line.
        </p>
      )}
    </Card>
  );
}
