import { History, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useRead } from '../api/queries.ts';
import type { Dag } from '../api/types.ts';
import { useSettled } from '../ui/use-settled.ts';
import { countOf } from '../ui/words.ts';
import { backfillHref, canBeBackfilled, useMayBackfill } from './backfill-link.ts';

interface RangeBarProps {
  dag: Dag;
  from: string;
  to: string;
  /** How many runs are selected, in a view that shows no interval without one. Its backfill then leaves such intervals out. */
  runs?: number;
  /** Default: every task. */
  tasks?: { pattern: string; count: number };
  onDismiss: () => void;
  children?: ReactNode;
}

/** Floats over a view while a range is selected there. It says what the server takes that range for, and carries it to the form. */
export function RangeBar({ dag, from, to, runs, tasks, onDismiss, children }: RangeBarProps): ReactNode {
  // A drag passes over many ranges, and only the last is worth a question.
  const range = `${from} → ${to}`;
  const isAsked = useSettled(range) === range && canBeBackfilled(dag) && runs === undefined;
  const intervals = useRead('checkRange', isAsked ? { dag: dag.dag, from, to } : undefined, { every: false })
    .data?.intervals;
  const words = [
    from === to ? from : range,
    runs === undefined ? intervals !== undefined && countOf(intervals, 'interval') : countOf(runs, 'run'),
    canBeBackfilled(dag) && (tasks ? countOf(tasks.count, 'task') : 'every task'),
  ];
  return (
    <section className="range-bar" aria-label="Selection">
      <span role="status">{words.filter(Boolean).join(' · ')}</span>
      {children}
      {useMayBackfill(dag) && tasks?.count !== 0 && (
        <Link
          className="button primary"
          href={backfillHref({
            dag: dag.dag,
            from,
            to,
            tasks: tasks?.pattern,
            existing: runs === undefined ? undefined : 'yes',
          })}
        >
          <History size={14} /> Backfill these
        </Link>
      )}
      <button className="button icon" aria-label="Drop the selection" onClick={onDismiss}>
        <X size={14} />
      </button>
    </section>
  );
}
