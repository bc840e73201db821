import type { ReactNode } from 'react';
import { looks, type State } from './states.ts';

export function Mark({ state }: { state: State }): ReactNode {
  return <span className="mark" data-state={state} role="img" aria-label={looks[state].label} />;
}

export function Badge({ state, children }: { state: State; children?: ReactNode }): ReactNode {
  return (
    <span className="badge" data-state={state}>
      <span className="mark" />
      {children ?? looks[state].label}
    </span>
  );
}
