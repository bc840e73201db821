import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { pace, useRead, useReadAll } from '../api/queries.ts';
import { hrefOf } from '../shell/address.ts';
import { hasIntervals, scheduleInWords } from '../time/schedule.ts';
import { Interval, Time } from '../time/time.tsx';
import { Card, Facts } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Table } from '../ui/table.tsx';
import { countOf } from '../ui/words.ts';
import type { ViewProps } from './view-props.ts';

export function Details({ dag, graph }: ViewProps): ReactNode {
  const { schedule, timezone } = dag;
  return (
    <div className="page">
      <Card title="Settings">
        <Facts
          facts={{
            Description: dag.description,
            Owner: dag.owner,
            Schedule: (
              <>
                {scheduleInWords(schedule)} {schedule && <code className="chip">{schedule}</code>}
              </>
            ),
            'Time zone': timezone,
            'Dated by': hasIntervals(dag) && `The ${graph.datedBy} of each interval`,
            'Catch-up': dag.catchup,
            Deadline: graph.deadline,
            Remediation: graph.remediation,
            Tasks: dag.tasks.toLocaleString('en-US'),
            'At once': `${countOf(graph.maxActiveRuns, 'run')}, and ${countOf(graph.maxActiveTasks, 'task')} in each`,
            Timeout: graph.timeout,
            Version: <code>{graph.spec.slice(0, 12)}</code>,
          }}
        />
      </Card>
      {dag.next && <Coming dag={dag.dag} />}
      {graph.items.some(({ shadow }) => shadow) && <Shadows dag={dag.dag} />}
    </div>
  );
}

function Coming({ dag }: { dag: string }): ReactNode {
  return (
    <Card title="Coming runs">
      <Loaded query={useRead('listComing', { dag, limit: 5 }, { every: pace.slow })}>
        {({ items }) => (
          <Table
            label="Coming runs"
            rows={items}
            columns={{
              Run: ({ name }) => name,
              Interval: (run) => <Interval of={run} />,
              Starts: ({ runsAt, timezone, skipped }) =>
                skipped ? 'Skipped' : <Time at={runsAt} zone={timezone} />,
              Deadlines: ({ deadlines, timezone }) =>
                deadlines.map(({ task, at }) => (
                  <div key={task}>
                    {task ?? 'The run'}: <Time at={at} zone={timezone} />
                  </div>
                )),
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Shadows({ dag }: { dag: string }): ReactNode {
  return (
    <Card title="Shadow tasks">
      <Loaded query={useReadAll('listShadows', { dag }, { every: false })}>
        {({ items }) => (
          <Table
            label="Shadow tasks"
            rows={items}
            columns={{
              Task: ({ task }) => task,
              'Verified in a row': ({ verifies, streak, since }) =>
                verifies ? countOf(streak, 'run') + (since ? `, since ${since}` : '') : 'It has no verify',
              'Last failure': ({ task, lastFailure: last }) =>
                last && (
                  <>
                    <Link href={hrefOf({ dag, run: last.run, task })} className="name">
                      {last.name}
                    </Link>{' '}
                    {last.reason}
                  </>
                ),
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}
