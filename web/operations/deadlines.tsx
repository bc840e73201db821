import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { pace, useRead } from '../api/queries.ts';
import type { Dag } from '../api/types.ts';
import { useDags } from '../home/use-dags.ts';
import { useParameter, withQuery } from '../shell/address.ts';
import { formatSpan } from '../time/format.ts';
import { Time } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { byUrgency } from '../ui/states.ts';
import { Table } from '../ui/table.tsx';
import { PlaceLink } from './place-link.tsx';

const MOST = 500;

function margin(due: string, at: string): string {
  const ms = Date.parse(due) - Date.parse(at);
  return ms >= 0 ? `${formatSpan(ms)} early` : `${formatSpan(-ms)} late`;
}

/** One DAG's are read anew, as a list of DAGs holds only a few of each. */
export function Deadlines(): ReactNode {
  const [only] = useParameter('dag');
  const one = useRead('getDag', only ? { dag: only, deadlines: MOST } : undefined, { every: pace.slow });
  const all = useDags();
  return (
    <>
      <div className="card">
        {only ? (
          <Loaded query={one}>{(dag) => <DeadlineTable dags={[dag]} />}</Loaded>
        ) : (
          <Loaded query={all}>{({ items }) => <DeadlineTable dags={items} />}</Loaded>
        )}
      </div>
      <small>
        These are from the latest 100 intervals of each DAG. Older misses are among the{' '}
        <Link className="name" href="/operations/events?type=deadline">
          events
        </Link>
        .
      </small>
    </>
  );
}

function DeadlineTable({ dags }: { dags: readonly Dag[] }): ReactNode {
  const rows = dags
    .flatMap(({ dag, timezone, deadlines }) => deadlines.map((deadline) => ({ ...deadline, dag, timezone })))
    .sort((a, b) => byUrgency(a.state, b.state) || a.at.localeCompare(b.at));
  if (rows.length === 0)
    return (
      <Empty title="No deadline is armed">
        Give a DAG or a task the option <code>deadline</code>.
      </Empty>
    );
  return (
    <>
      <Table
        label="Deadlines"
        rows={rows}
        columns={{
          State: ({ state }) => <Badge state={state} />,
          Of: (row) => <PlaceLink {...row} />,
          Run: ({ name }) => name,
          Due: ({ at, timezone }) => <Time at={at} zone={timezone} />,
          Expected: ({ expectedAt, timezone }) => expectedAt && <Time at={expectedAt} zone={timezone} />,
          Delivered: ({ deliveredAt, timezone }) => deliveredAt && <Time at={deliveredAt} zone={timezone} />,
          Margin: ({ at, deliveredAt, expectedAt }) => {
            const end = deliveredAt ?? expectedAt;
            return end && margin(at, end);
          },
        }}
      />
      {dags
        .filter(({ deadlines, openDeadlines }) => openDeadlines > deadlines.length)
        .map(({ dag, deadlines, openDeadlines }) => (
          <p key={dag} className="padded">
            <Link className="name" href={withQuery('/operations/deadlines', { dag })}>
              {dag} has {openDeadlines} that are missed or undecided, of which {deadlines.length} are shown
            </Link>
          </p>
        ))}
    </>
  );
}
