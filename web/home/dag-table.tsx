import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { PauseSwitch } from '../actions/pause-switch.tsx';
import type { Dag } from '../api/types.ts';
import { StaleBadge } from '../datasets/stale-badge.tsx';
import { hrefOf } from '../shell/address.ts';
import { scheduleInWords } from '../time/schedule.ts';
import { Relative, Time } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Chips } from '../ui/layout.tsx';
import { looks } from '../ui/states.ts';
import { Table } from '../ui/table.tsx';
import { worstDeadline } from './troubles.tsx';

export function DagTable({ dags }: { dags: readonly Dag[] }): ReactNode {
  return (
    <Table
      label="DAGs"
      rows={dags}
      keyOf={({ dag }) => dag}
      columns={{
        DAG: ({ dag, tags, owner, stale, mistakes }) => (
          <>
            <div className="row">
              <Link className="name" href={hrefOf({ dag })}>
                {dag}
              </Link>
              <Chips names={tags} />
              {stale && <StaleBadge stale={stale} />}
              {mistakes && <Badge state="failed">No longer loads</Badge>}
            </div>
            <small>{owner}</small>
          </>
        ),
        Schedule: ({ schedule, timezone }) => (
          <>
            <div title={schedule ?? undefined}>{scheduleInWords(schedule)}</div>
            {schedule && <small>{timezone}</small>}
          </>
        ),
        'Recent runs': (dag) => <RecentRuns dag={dag} />,
        'Next run': (dag) => <NextRun dag={dag} />,
        Deadline: (dag) => {
          const deadline = worstDeadline(dag);
          return deadline && <Badge state={deadline.state} />;
        },
        Active: (dag) => <PauseSwitch dag={dag} />,
      }}
    />
  );
}

function RecentRuns({ dag: { dag, runs } }: { dag: Dag }): ReactNode {
  if (runs.length === 0) return <small>None yet</small>;
  return (
    <div className="strip">
      {runs.toReversed().map(({ run, name, state }, at) => (
        <Link
          key={run}
          className="mark"
          data-state={state}
          href={hrefOf({ dag, run })}
          title={`${name}: ${looks[state].label}`}
          // One tab stop for each DAG is enough: its grid leads to the others.
          tabIndex={at === runs.length - 1 ? 0 : -1}
        />
      ))}
    </div>
  );
}

function NextRun({ dag: { next, paused, absent, timezone } }: { dag: Dag }): ReactNode {
  if (absent)
    return (
      <span title={absent}>
        <Badge state="cancelled">Not deployed</Badge>
      </span>
    );
  if (paused) return <Badge state="paused" />;
  return (
    next && (
      <>
        <div>
          <Relative at={next.runsAt} />
        </div>
        <small>
          <Time at={next.runsAt} zone={timezone} />
        </small>
      </>
    )
  );
}
