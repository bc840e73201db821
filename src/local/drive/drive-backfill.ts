/** Runs an engine just for one backfill, for a command that waits for it. */
import type { Backfill } from '../../core/backfills/backfill.ts';
import { refOfBackfill } from '../../engine/records/subscriptions.ts';
import type { Host } from '../../host/host.ts';
import { startLocalEngine, type LocalEngineOptions } from '../local-engine.ts';
import type { Workspace } from '../workspace.ts';

/** It serves all of the DAG's unfinished runs, as the backfill may be waiting for any of them, and those of some `others`. */
export function startBackfillEngine(
  workspace: Workspace,
  backfill: Pick<Backfill, 'dag' | 'id'>,
  options: Omit<LocalEngineOptions, 'scope' | 'serves'> & { others: readonly string[] },
): Host {
  return startLocalEngine(workspace, {
    ...options,
    scope: [refOfBackfill(backfill)],
    // No live work comes to these slots, so none is kept free.
    backgroundShare: 1,
    serves: ({ kind, dag, id }) =>
      [backfill.dag, ...options.others].some((one) => one === dag) || kind === 'pool' || id === backfill.id,
  });
}
