import { Pause, Play, RotateCcw, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Action } from '../actions/action.tsx';
import { NoteDialog } from '../actions/note-dialog.tsx';
import { call } from '../api/call.ts';
import { pace, useRead } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import { hrefOf } from '../shell/address.ts';
import { formatSpan } from '../time/format.ts';
import { Elapsed, Time } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Card, Figures, Page } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { isAtWork } from '../ui/states.ts';
import { Parameters } from './parameters.tsx';
import { Progress } from './progress.tsx';
import { Notes } from '../ui/notes.tsx';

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
  const { id, dag, state, who, createdAt, endedAt, runs, reason, secondsLeft, failedRuns } = backfill;
  const zone = useRead('getDag', { dag }, { every: false }).data?.timezone;
  // A refresh names each run with its DAG.
  function placeOf(name: string): { dag: string; run: string } {
    const [run = name, own = dag] = name.split('/').reverse();
    return { dag: own, run };
  }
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
      {failedRuns.length > 0 && (
        <Card title="Failed runs">
          <div className="chips padded">
            {failedRuns.map((run) => (
              <Link key={run} href={hrefOf(placeOf(run))}>
                <Badge state="failed">{run}</Badge>
              </Link>
            ))}
          </div>
        </Card>
      )}
      <Notes notes={backfill.notes} zone={zone} />
      <Parameters of={backfill} />
    </Page>
  );
}

function Steering({ backfill: { id, state, runs } }: { backfill: Backfill }): ReactNode {
  const mayRetry =
    state === 'failed' ||
    state === 'cancelled' ||
    (state === 'paused' && runs.failed > 0 && runs.active === 0);
  const offers = [
    {
      verb: 'Pause',
      icon: Pause,
      offered: state === 'running',
      effect: 'It starts no more runs. Those at work will finish.',
    },
    {
      verb: 'Resume',
      icon: Play,
      offered: state === 'paused',
      effect: 'It goes on with the runs that are to come.',
    },
    {
      verb: 'Retry',
      icon: RotateCcw,
      offered: mayRetry,
      effect: 'It takes up what failed, and what it had yet to run.',
    },
    {
      verb: 'Cancel',
      icon: Square,
      offered: state === 'running' || state === 'paused',
      effect: 'Its tasks at work are stopped. What has succeeded stays, and a retry takes up the rest.',
    },
  ];
  return offers
    .filter(({ offered }) => offered)
    .map(({ verb, icon, effect }) => (
      <Action
        key={verb}
        label={verb}
        icon={icon}
        dialog={(close) => (
          <NoteDialog
            title={`${verb} this backfill`}
            action={`${verb} the backfill`}
            effect={effect}
            send={(note) => call('steerBackfill', { id, action: verb.toLowerCase(), note })}
            onClose={close}
          />
        )}
      />
    ));
}
