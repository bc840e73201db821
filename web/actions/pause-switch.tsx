import type { ReactNode } from 'react';
import { call } from '../api/call.ts';
import { useChange, useMayAct } from '../api/queries.ts';
import type { Dag } from '../api/types.ts';

export function PauseSwitch({ dag: { dag, paused, schedule, absent } }: { dag: Dag }): ReactNode {
  const mayAct = useMayAct();
  const change = useChange((pause: boolean) => call(pause ? 'pause' : 'resume', { dag }));
  if (!schedule || absent) return null;
  if (!mayAct) return <small>{paused ? 'Paused' : 'Active'}</small>;
  const active = !(change.isPending ? change.variables : paused);
  return (
    <span className="row">
      <button
        className="switch"
        role="switch"
        aria-checked={active}
        aria-label={`${dag} follows its schedule`}
        title={active ? 'Pause' : 'Resume'}
        onClick={() => change.mutate(active)}
      />
      {change.error && (
        <small className="error" role="alert">
          {change.error.message}
        </small>
      )}
    </span>
  );
}
