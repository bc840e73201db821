/** Runs an engine just for one backfill, for a command that waits for it. */
import type { Backfill } from '../../core/backfill/backfill.ts';
import type { RunRef } from '../../core/run/run.ts';
import type { Host } from '../../runner/hosting/host.ts';
import { type LocalEngineOptions, startLocalEngine } from '../local-engine.ts';
import type { Workspace } from '../workspace.ts';

/** How a backfill is named in an engine's scope. No run's id holds a colon. */
export function scopeOfBackfill({ dag, id }: Pick<Backfill, 'dag' | 'id'>): RunRef {
  return { dag, run: `backfill:${id}` };
}

/** It serves all of the DAG's unfinished runs, as the backfill may be waiting for any of them. */
export function startBackfillEngine(
  workspace: Workspace,
  backfill: Pick<Backfill, 'dag' | 'id'>,
  options: Omit<LocalEngineOptions, 'scope' | 'serves'>,
): Host {
  return startLocalEngine(workspace, {
    ...options,
    scope: [scopeOfBackfill(backfill)],
    // No live work comes to these slots, so none is kept free.
    backgroundShare: 1,
    serves: ({ dag, subject }) =>
      dag === backfill.dag || subject?.kind === 'pool' || subject?.id === backfill.id,
  });
}
