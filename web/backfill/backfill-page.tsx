import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { call } from '../api/call.ts';
import { pace, useRead } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import { hrefOf } from '../shell/address.ts';
import { formatSpan } from '../time/format.ts';
import { Elapsed, Time } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Card, Figures, Page } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { More } from '../ui/more.tsx';
import { Notes } from '../ui/notes.tsx';
import { isAtWork } from '../ui/states.ts';
import { Parameters } from './parameters.tsx';
import { Progress } from './progress.tsx';
import { Steering } from './steering.tsx';

type Backfill = Output<'getBackfill'>;

export function BackfillPage({ id }: { id: string }): ReactNode {
  const query = useRead(
    'getBackfill',
    { id },
    { every: (known) => (known && isAtWork(known.state) ? pace.live : pace.usual) },
  );
  return <Loaded query={query}>{(backfill) => <Report backfill={backfill} />}</Loaded>;
}

function Report({ backfill }: { backfill: Backfill }): ReactNode {
  const { id, dag, state, who, createdAt, endedAt, runs, reason, secondsLeft } = backfill;
  const zone = useRead('getDag', { dag }, { every: false }).data?.timezone;
  return (
    <Page
      title={backfill.refresh ? 'Refresh' : `Backfill of ${dag}`}
      actions={<Steering backfill={backfill} />}
    >
      <div className="row wide muted">
        <span role="status">
          <Badge state={state} />
        </span>
        <span>
          Started by {who}, <Time at={createdAt} zone={zone} />
        </span>
        <code>{id}</code>
      </div>
      <Progress runs={runs} />
      <Figures
        figures={{
          Succeeded: `${runs.succeeded} of ${runs.total}`,
          Failed: runs.failed,
          Cancelled: runs.cancelled > 0 && runs.cancelled,
          Active: runs.active,
          'To come': runs.waiting,
          Elapsed: <Elapsed from={createdAt} to={endedAt} />,
          'Time left': secondsLeft !== null && formatSpan(secondsLeft * 1_000),
        }}
      />
      {reason && (
        <p className="callout" data-state="failed">
          {reason}
        </p>
      )}
      {runs.failed > 0 && (
        <Card title="Failed runs">
          <More
            of={['failures', id]}
            total={runs.failed}
            read={async (cursor) => (await call('getBackfill', { id, cursor })).failures}
          >
            {(failures) => (
              <div className="chips padded">
                {failures.map((one) => (
                  <Link key={`${one.dag} ${one.run}`} href={hrefOf({ dag: one.dag, run: one.run })}>
                    <Badge state="failed">{backfill.refresh ? `${one.dag} › ${one.name}` : one.name}</Badge>
                  </Link>
                ))}
              </div>
            )}
          </More>
        </Card>
      )}
      <Notes notes={backfill.notes} zone={zone} />
      <Parameters of={backfill} />
    </Page>
  );
}
