import type { ReactNode } from 'react';
import { useDags } from '../home/use-dags.ts';
import { formatSpan } from '../time/format.ts';
import { Time } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { byUrgency } from '../ui/states.ts';
import { Table } from '../ui/table.tsx';
import { PlaceLink } from './place-link.tsx';

function margin(due: string, at: string): string {
  const ms = Date.parse(due) - Date.parse(at);
  return ms >= 0 ? `${formatSpan(ms)} early` : `${formatSpan(-ms)} late`;
}

export function Deadlines(): ReactNode {
  return (
    <div className="card">
      <Loaded query={useDags()}>
        {({ items }) => {
          const rows = items
            .flatMap(({ dag, timezone, deadlines }) =>
              deadlines.map((deadline) => ({ ...deadline, dag, timezone })),
            )
            .sort((a, b) => byUrgency(a.state, b.state) || a.at.localeCompare(b.at));
          if (rows.length === 0)
            return (
              <Empty title="No deadline is armed">
                Give a DAG or a task the option <code>deadline</code>.
              </Empty>
            );
          return (
            <Table
              label="Deadlines"
              rows={rows}
              columns={{
                State: ({ state }) => <Badge state={state} />,
                Of: (row) => <PlaceLink {...row} />,
                Date: ({ date }) => date,
                Due: ({ at, timezone }) => <Time at={at} zone={timezone} />,
                Expected: ({ expectedAt, timezone }) =>
                  expectedAt && <Time at={expectedAt} zone={timezone} />,
                Delivered: ({ deliveredAt, timezone }) =>
                  deliveredAt && <Time at={deliveredAt} zone={timezone} />,
                Margin: ({ at, deliveredAt, expectedAt }) => {
                  const end = deliveredAt ?? expectedAt;
                  return end && margin(at, end);
                },
              }}
            />
          );
        }}
      </Loaded>
    </div>
  );
}
