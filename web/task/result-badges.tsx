import type { ReactNode } from 'react';
import type { TaskState } from '../api/types.ts';
import { Badge } from '../ui/badge.tsx';

/** A task's state, and what would make it misleading on its own. */
export function ResultBadges({
  state,
  marked,
  stale,
}: {
  state: TaskState;
  marked?: boolean;
  stale?: object;
}): ReactNode {
  return (
    <span className="chips">
      <Badge state={state} />
      {marked && <span className="chip">Marked by hand</span>}
      {stale && <Badge state="stale" />}
    </span>
  );
}
