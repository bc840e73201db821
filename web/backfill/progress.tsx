import type { ReactNode } from 'react';
import type { BackfillSummary } from '../api/types.ts';

export function Progress({
  runs: { total, succeeded, failed, cancelled, active },
}: Pick<BackfillSummary, 'runs'>): ReactNode {
  return (
    <div
      className="meter"
      role="progressbar"
      aria-label="Runs that have ended"
      aria-valuenow={succeeded + failed + cancelled}
      aria-valuemax={total}
    >
      {Object.entries({ success: succeeded, failed, cancelled, running: active }).map(([state, count]) => (
        <span key={state} data-state={state} style={{ width: `${(100 * count) / total}%` }} />
      ))}
    </div>
  );
}
