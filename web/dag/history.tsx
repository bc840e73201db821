/** A DAG's runs as a list, and the way to clear, mark or cancel a range of them. */
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { AmendActions } from '../actions/amend-actions.tsx';
import { call } from '../api/call.ts';
import { hrefOf, useParameter } from '../shell/address.ts';
import { CountChips } from '../task/item-counts.tsx';
import { hasIntervals } from '../time/schedule.ts';
import { Elapsed, Interval } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Segments } from '../ui/controls.tsx';
import { Empty } from '../ui/loaded.tsx';
import { More } from '../ui/more.tsx';
import { Table } from '../ui/table.tsx';
import type { ViewProps } from './view-props.ts';

export function History({ dag: known }: ViewProps): ReactNode {
  const { dag } = known;
  const [show, setShow] = useParameter('show');
  const name = show === 'failed' ? 'listFailed' : 'listRuns';
  return (
    <div className="page">
      <div className="row">
        <Segments
          label="Show"
          value={show}
          onChange={setShow}
          options={[
            ['', 'All, newest first'],
            ['failed', 'Failed, oldest first'],
          ]}
        />
        <span className="grow" />
        {hasIntervals(known) && <AmendActions dag={known} failed={show === 'failed'} cancellable />}
      </div>
      <div className="card">
        <More of={[name, dag]} read={(cursor) => call(name, { dag, cursor })}>
          {(runs) =>
            runs.length === 0 ? (
              <Empty title={show === 'failed' ? 'No run stands failed' : 'No run yet'} />
            ) : (
              <Table
                label="Runs"
                rows={runs}
                columns={{
                  Run: (run) => (
                    <Link className="name" href={hrefOf({ dag, run: run.run })}>
                      {run.name}
                    </Link>
                  ),
                  State: ({ state }) => <Badge state={state} />,
                  Interval: (run) => <Interval of={run} />,
                  Duration: ({ startedAt, endedAt }) =>
                    startedAt && <Elapsed from={startedAt} to={endedAt} />,
                  Tasks: ({ counts }) => <CountChips counts={counts} />,
                }}
              />
            )
          }
        </More>
      </div>
    </div>
  );
}
