import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { call } from '../api/call.ts';
import { hrefOf } from '../shell/address.ts';
import { Elapsed } from '../time/time.tsx';
import { More } from '../ui/more.tsx';
import { Table } from '../ui/table.tsx';
import { ResultBadges } from './result-badges.tsx';

/** It costs a record for each task, so it is read only once it is opened. */
export function RunTasks({ dag, run }: { dag: string; run: string }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>Every task</summary>
      {open && (
        <More
          of={['getRun', dag, run]}
          read={async (cursor) => {
            const { tasks, next } = await call('getRun', { dag, id: run, cursor });
            return { items: Object.entries(tasks).map(([task, view]) => ({ task, ...view })), next };
          }}
        >
          {(tasks) => (
            <Table
              label="Every task"
              rows={tasks}
              columns={{
                Task: ({ task }) => (
                  <Link className="name" href={hrefOf({ dag, run, task })}>
                    {task}
                  </Link>
                ),
                State: (task) => <ResultBadges {...task} />,
                Tries: ({ tries }) => tries,
                Took: ({ startedAt, endedAt }) => startedAt && <Elapsed from={startedAt} to={endedAt} />,
              }}
            />
          )}
        </More>
      )}
    </details>
  );
}
