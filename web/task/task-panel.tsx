import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { AmendActions } from '../actions/amend-actions.tsx';
import { SignalAction } from '../actions/signal-action.tsx';
import { pace, useRead } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import type { ViewProps } from '../dag/view-props.ts';
import { hrefOf, select } from '../shell/address.ts';
import { Facts } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Notes } from '../ui/notes.tsx';
import { isAtWork } from '../ui/states.ts';
import { withItem } from '../ui/words.ts';
import { DeadlineNote } from './deadline-note.tsx';
import { Panel } from './panel.tsx';
import { ResultBadges } from './result-badges.tsx';
import { Tries } from './tries.tsx';
import { Why } from './why.tsx';

function every(known?: Output<'why' | 'getTask'>): number {
  return known && isAtWork(known.state) ? pace.live : pace.usual;
}

export function TaskPanel({
  dag,
  graph,
  place,
  run,
  task,
  item,
}: ViewProps & { run: string; task: string; item?: number }): ReactNode {
  const ref = { dag: dag.dag, id: run, task, item };
  const query = useRead('getTask', ref, { every });
  const why = useRead('why', ref, { every }).data;
  const spec = graph.items.find(({ id }) => id === task);
  const over = (
    <>
      <Link href={hrefOf({ dag: dag.dag, run })}>Run {query.data?.name ?? run}</Link>
      {spec && ` · ${spec.shadow ? 'shadow ' : ''}${spec.mapped ? 'mapped ' : ''}${spec.kind}`}
      {item !== undefined && (
        <>
          {' · '}
          <Link href={hrefOf({ ...place, run, task })}>All items</Link>
        </>
      )}
    </>
  );
  const close = (): void =>
    select({ ...place, task: undefined, run: place.view === 'grid' ? undefined : place.run });
  return (
    <Panel label="Task" over={over} title={withItem(ref)} onClose={close}>
      <DeadlineNote dag={dag} run={run} task={task} />
      <Loaded query={query}>
        {(history) => (
          <>
            <div className="row">
              <span className="grow" role="status">
                <ResultBadges state={history.state} marked={history.marked} stale={why?.stale} />
              </span>
              {history.signal && isAtWork(history.state) && (
                <SignalAction dag={dag} to={{ ...history, signal: history.signal }} />
              )}
              <AmendActions
                dag={dag}
                run={history}
                signal={history.signal}
                task={task}
                item={item}
                failed={Boolean(history.items?.failed)}
              />
            </div>
            {history.value !== undefined && <Facts facts={{ Item: <code>{history.value}</code> }} />}
            {why && <Why why={why} place={place} />}
            <Notes notes={why?.notes} zone={dag.timezone} />
            {(spec?.doc ?? dag.doc) && (
              <Link className="name" href={hrefOf({ dag: dag.dag, run, task, view: 'runbook' })}>
                Open the runbook
              </Link>
            )}
            <Tries history={history} spec={spec} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
