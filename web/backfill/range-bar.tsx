import { History, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Dag } from '../api/types.ts';
import { backfillHref, useMayBackfill } from './backfill-link.ts';

interface RangeBarProps {
  dag: Dag;
  from?: string;
  to?: string;
  tasks?: string;
  onDismiss: () => void;
  children: ReactNode;
}

/** Floats over a view while a range is selected there, and carries it to the form. */
export function RangeBar({ dag, onDismiss, children, ...range }: RangeBarProps): ReactNode {
  return (
    <section className="range-bar" aria-label="Selection">
      <span>{children}</span>
      {useMayBackfill(dag) && (
        <Link className="button primary" href={backfillHref({ dag: dag.dag, ...range })}>
          <History size={14} /> Backfill these
        </Link>
      )}
      <button className="button icon" aria-label="Drop the selection" onClick={onDismiss}>
        <X size={14} />
      </button>
    </section>
  );
}
