import type { ReactNode } from 'react';
import type { Output } from '../api/types.ts';
import { scheduleInWords } from '../time/schedule.ts';
import { Chips } from '../ui/layout.tsx';

type Change = Output<'rollback'>['dags'][number];

function inWords({ schedule, timezone, next: [first] }: NonNullable<Change['schedule']>['to']): string {
  return `${scheduleInWords(schedule)} (${timezone})${first ? `, next for ${first.date}` : ''}`;
}

export function DagChanges({ dags }: { dags: readonly Change[] }): ReactNode {
  if (dags.length === 0) return <p className="muted">No DAG’s graph or bundle differs.</p>;
  return (
    <ul className="stack" aria-label="DAGs that differ">
      {dags.map(({ dag, change, schedule, ...tasks }) => (
        <li key={dag}>
          <strong>{dag}</strong> <span className="chip">{change}</span>
          {(['added', 'removed', 'renamed'] as const).map(
            (how) =>
              tasks[how] && (
                <p key={how}>
                  Tasks {how}: <Chips names={tasks[how].tasks} total={tasks[how].count} />
                </p>
              ),
          )}
          {schedule && (
            <p>
              Schedule: {schedule.from && `${inWords(schedule.from)} → `}
              {inWords(schedule.to)}
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}
