import type { ReactNode } from 'react';
import { useRead } from '../api/queries.ts';
import { Time } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Pager, useCursor } from '../ui/pager.tsx';
import { Table } from '../ui/table.tsx';
import { PlaceLink } from './place-link.tsx';

const DELIVERY_STATES = { pending: 'queued', done: 'success', failed: 'failed' } as const;

export function Events(): ReactNode {
  const query = useRead('listEvents', { cursor: useCursor() });
  return (
    <>
      <div className="card">
        <Loaded query={query}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty title="No event yet">
                Failures and missed deadlines are recorded here, with who was told.
              </Empty>
            ) : (
              <Table
                label="Events"
                rows={items}
                columns={{
                  When: ({ event }) => <Time at={event.at} />,
                  Event: ({ event }) => <span className="chip">{event.type}</span>,
                  Of: ({ event: { dag, run, task } }) => dag && <PlaceLink {...{ dag, run, task }} />,
                  Reason: ({ event }) => (
                    <small className="long">
                      {event.reason} {event.remediation}
                    </small>
                  ),
                  Told: ({ deliveries }) => (
                    <span className="chips">
                      {deliveries.map(({ to, state }) => (
                        <Badge key={to} state={DELIVERY_STATES[state]}>
                          {to}
                        </Badge>
                      ))}
                    </span>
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
