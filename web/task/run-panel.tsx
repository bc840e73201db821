import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { AmendActions } from '../actions/amend-actions.tsx';
import { pace, useRead } from '../api/queries.ts';
import { useRun } from '../dag/use-runs.ts';
import type { ViewProps } from '../dag/view-props.ts';
import { hrefOf, select } from '../shell/address.ts';
import { Elapsed, Interval, Time } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Facts } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Notes } from '../ui/notes.tsx';
import { looks } from '../ui/states.ts';
import { DeadlineNote } from './deadline-note.tsx';
import { CountChips, useMapped } from './item-counts.tsx';
import { Panel } from './panel.tsx';
import { RunTasks } from './run-tasks.tsx';
import { Why } from './why.tsx';

export function RunPanel({ dag, graph, place, run }: ViewProps & { run: string }): ReactNode {
  const query = useRead(
    'why',
    { dag: dag.dag, id: run },
    { every: (why) => (why?.unfinished ? pace.live : pace.usual) },
  );
  const { run: head, legend } = useRun(dag.dag, run);
  const digits = head?.states.slice(0, graph.items.length) ?? '';
  const counts = legend
    .map((state, at) => ({ state, count: digits.split(at.toString(36)).length - 1 }))
    .filter(({ count }) => count > 0);
  const known = head ?? query.data;
  const mapped = useMapped(dag.dag, graph, known);
  return (
    <Panel
      label="Run"
      over="Run"
      title={known?.name ?? run}
      onClose={() => select({ ...place, run: undefined })}
    >
      <DeadlineNote dag={dag} run={run} task={null} />
      <Loaded query={query}>
        {(why) => (
          <>
            <div className="row">
              <span className="grow" role="status">
                <Badge state={why.state} />
              </span>
              <AmendActions
                dag={dag}
                run={why}
                failed={why.state === 'failed'}
                cancellable={why.unfinished}
              />
            </div>
            <Why why={why} place={place} />
            <Notes notes={why.notes} zone={why.timezone} />
            <Facts
              facts={{
                Id: <code>{run}</code>,
                Interval: why.interval && <Interval of={why} />,
                Started: head?.startedAt && <Time at={head.startedAt} zone={why.timezone} as="full" />,
                Ended: head?.endedAt && <Time at={head.endedAt} zone={why.timezone} as="full" />,
                Duration: head?.startedAt && <Elapsed from={head.startedAt} to={head.endedAt} />,
                Tasks: head && (
                  <span className="chips">
                    {counts.map(({ state, count }) => (
                      <Badge key={state} state={state}>
                        {count} {looks[state].label.toLowerCase()}
                      </Badge>
                    ))}
                  </span>
                ),
              }}
            />
            {mapped && mapped.length > 0 && (
              <ul className="causes" aria-label="Mapped tasks">
                {mapped.map(({ task, items }) => (
                  <li key={task}>
                    <Link className="name" href={hrefOf({ ...place, task })}>
                      {task}
                    </Link>
                    <CountChips counts={items} />
                  </li>
                ))}
              </ul>
            )}
            <RunTasks dag={dag.dag} run={run} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
