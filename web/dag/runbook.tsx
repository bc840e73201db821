import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { hrefOf } from '../shell/address.ts';
import { Card } from '../ui/layout.tsx';
import { Empty } from '../ui/loaded.tsx';
import { Markdown } from '../ui/markdown.tsx';
import type { ViewProps } from './view-props.ts';

/** The chosen task's runbook, then the DAG's, and then links to the other tasks'. */
export function Runbook({ dag, graph, place }: ViewProps): ReactNode {
  const tasks = graph.items.filter(({ doc }) => doc);
  const chosen = tasks.find(({ id }) => id === place.task);
  const others = tasks.filter((task) => task !== chosen);
  if (!dag.doc && tasks.length === 0)
    return <Empty title="This DAG has no runbook">Give it, or one of its tasks, a “doc” in Markdown.</Empty>;
  return (
    <div className="page">
      {chosen?.doc && (
        <Card title={`Runbook of the task ${chosen.id}`}>
          <Markdown text={chosen.doc} />
        </Card>
      )}
      {dag.doc && (
        <Card title={`Runbook of ${dag.dag}`}>
          <Markdown text={dag.doc} />
        </Card>
      )}
      {others.length > 0 && (
        <Card title="Tasks with a runbook">
          <div className="chips padded">
            {others.map(({ id }) => (
              <Link key={id} className="chip" href={hrefOf({ ...place, task: id })}>
                {id}
              </Link>
            ))}
          </div>
        </Card>
      )}
    </div>
  );
}
