import type { ReactNode } from 'react';
import type { Dag } from '../api/types.ts';
import { Time } from '../time/time.tsx';
import { looks } from '../ui/states.ts';

/** It needs no run, as a deadline is also missed by one that never began. */
export function DeadlineNote({ dag, run, task }: { dag: Dag; run: string; task: string | null }): ReactNode {
  const deadline = dag.deadlines.find((one) => one.run === run && one.task === task);
  if (!deadline) return null;
  const { state, at, expectedAt, deliveredAt } = deadline;
  return (
    <p className="callout" data-state={state}>
      <strong>Deadline {looks[state].label.toLowerCase()}.</strong> Due <Time at={at} zone={dag.timezone} />
      {expectedAt && (
        <>
          , expected <Time at={expectedAt} zone={dag.timezone} />
        </>
      )}
      {deliveredAt && (
        <>
          , delivered <Time at={deliveredAt} zone={dag.timezone} />
        </>
      )}
      .
    </p>
  );
}
