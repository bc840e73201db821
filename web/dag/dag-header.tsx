import { CalendarClock, History, Play, User } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Action } from '../actions/action.tsx';
import { PauseSwitch } from '../actions/pause-switch.tsx';
import { SignalAction } from '../actions/signal-action.tsx';
import { TriggerDialog } from '../actions/trigger-dialog.tsx';
import type { Dag } from '../api/types.ts';
import { backfillHref, useMayBackfill } from '../backfill/backfill-link.ts';
import { RefreshButton } from '../backfill/new-refresh.tsx';
import { StaleBadge } from '../datasets/stale-badge.tsx';
import { worstDeadline } from '../home/troubles.tsx';
import { hrefOf, withQuery } from '../shell/address.ts';
import { scheduleInWords } from '../time/schedule.ts';
import { Relative } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Chips } from '../ui/layout.tsx';
import { Notes } from '../ui/notes.tsx';
import { looks } from '../ui/states.ts';
import { countOf } from '../ui/words.ts';
import { BrokenFile } from './broken-file.tsx';

export function DagHeader({ dag }: { dag: Dag }): ReactNode {
  const { dag: id, schedule, timezone, owner, next, paused, absent, stale } = dag;
  const deadline = worstDeadline(dag);
  const mayBackfill = useMayBackfill(dag);
  return (
    <header className="dag-header">
      <div className="grow">
        <div className="row">
          <h1>{id}</h1>
          {paused && <Badge state="paused" />}
          {absent && <Badge state="cancelled">Not deployed. {absent}</Badge>}
          {stale && (
            <Link href={withQuery('/datasets', { dag: id })}>
              <StaleBadge stale={stale} />
            </Link>
          )}
          {deadline && (
            <Link href={hrefOf({ dag: id, run: deadline.run, task: deadline.task })}>
              <Badge state={deadline.state}>Deadline {looks[deadline.state].label.toLowerCase()}</Badge>
            </Link>
          )}
        </div>
        <div className="row wide muted">
          <span className="row" title={schedule ?? undefined}>
            <CalendarClock size={14} /> {scheduleInWords(schedule)} · {timezone}
          </span>
          {next && !paused && (
            <span>
              Next run <Relative at={next.runsAt} />
            </span>
          )}
          {owner && (
            <span className="row">
              <User size={14} /> {owner}
            </span>
          )}
          <Chips names={dag.tags} />
        </div>
        <Notes notes={dag.pauseNote && [dag.pauseNote]} zone={timezone} />
        {dag.requests.map(({ action, from, to, done, total }, at) => (
          <small key={at}>
            A {action} from {from} to {to} has reached {done} of {countOf(total, 'interval')}.
          </small>
        ))}
        <BrokenFile dag={dag} />
      </div>
      <PauseSwitch dag={dag} />
      {stale && <RefreshButton dag={id} />}
      {dag.signals.length > 0 && <SignalAction dag={dag} />}
      {mayBackfill && (
        <Link className="button" href={backfillHref({ dag: id })}>
          <History size={14} /> Backfill
        </Link>
      )}
      {!absent && (
        <Action
          primary
          label="Trigger"
          icon={Play}
          dialog={(close) => <TriggerDialog dag={dag} onClose={close} />}
        />
      )}
    </header>
  );
}
