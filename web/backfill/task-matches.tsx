import type { ReactNode } from 'react';
import { useRead } from '../api/queries.ts';
import { Chips } from '../ui/layout.tsx';
import { countOf } from '../ui/words.ts';

const AS_TYPED = { every: false, steady: true } as const;

/** What the typed text selects. An id that is half typed selects nothing, so the ids that contain it are offered. */
export function TaskMatches({ dag, tasks }: { dag: string; tasks: string }): ReactNode {
  const exact = useRead('matchTasks', { dag, tasks: tasks || undefined }, AS_TYPED);
  const partial = `.*${tasks.split(',').at(-1)?.trim() ?? ''}.*`;
  const near = useRead('matchTasks', exact.error ? { dag, tasks: partial } : undefined, { every: false });
  const found = exact.data ?? near.data;
  if (!found) return near.error && <span className="error">{exact.error?.message}</span>;
  const heading = !exact.data
    ? 'No match yet. These contain it:'
    : tasks
      ? `It matches ${countOf(found.count, 'task')}:`
      : 'Ids joined by commas, or a regular expression. Empty takes every task:';
  return (
    <>
      <p>{heading}</p>
      <Chips names={found.tasks} total={found.count} />
    </>
  );
}
