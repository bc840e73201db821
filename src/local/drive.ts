/** Runs an engine just for some runs of one DAG, for a command that waits for them. */
import { isAtRest, isBlocked, type Run, type RunRef } from '../core/run/run.ts';
import type { Engine } from '../engine/engine.ts';
import { runRecords, unfinishedRuns } from '../engine/records/runs.ts';
import { takeOver } from '../engine/scheduler/tick.ts';
import { type LocalEngineOptions, startLocalEngine } from './local-engine.ts';
import type { Workspace } from './workspace.ts';

/** Another process may do some of the work, so the runs are also read this often. */
const POLL_MS = 200;
const STUCK_POLLS = 4;

export interface DriveOptions extends Omit<LocalEngineOptions, 'scope' | 'serves' | 'onError'> {
  signal: AbortSignal;
}

/** `stuck`: what is left waits for an earlier interval that nothing is working on. */
export type DriveEnd = 'done' | 'stuck' | 'interrupted';

export async function drive(
  workspace: Workspace,
  refs: readonly RunRef[],
  options: DriveOptions,
): Promise<DriveEnd> {
  const dag = refs[0]?.dag;
  if (dag === undefined) return 'done';
  const own = new Set(refs.map(({ run }) => run));
  const left = new Set(own);
  // A run that waits for a place or for the past needs the DAG's other unfinished runs to end first.
  let helping = false;
  let quietPolls = 0;
  let end: (how: DriveEnd) => void = () => undefined;
  let fail: (error: unknown) => void = () => undefined;
  const ended = new Promise<DriveEnd>((resolve, reject) => ([end, fail] = [resolve, reject]));

  function see(run: Run): void {
    if (!own.has(run.id)) return;
    options.onStep?.(run);
    if (isAtRest(run) && run.revocations.length === 0) left.delete(run.id);
    if (left.size === 0) end('done');
  }

  async function poll(): Promise<void> {
    const [oldest] = left;
    const run = (await runRecords.read(host.engine.table, { dag: dag ?? '', run: oldest ?? '' }))?.value;
    if (!run) return;
    see(run);
    if (!left.has(run.id)) return poll();
    if (isBlocked(run) && !helping) {
      helping = true;
      await takeOver(host.engine);
    }
    const quiet = isBlocked(run) && host.isIdle() && (await allBlocked(host.engine, run.dag));
    quietPolls = quiet ? quietPolls + 1 : 0;
    if (quietPolls >= STUCK_POLLS) end('stuck');
  }

  const host = startLocalEngine(workspace, {
    ...options,
    scope: refs,
    serves: (nudge) => nudge.dag === dag && (nudge.run === undefined || own.has(nudge.run) || helping),
    onStep: see,
    onError: fail,
  });
  const poller = setInterval(() => void poll().catch(fail), POLL_MS);
  const interrupt = (): void => {
    end('interrupted');
  };
  options.signal.addEventListener('abort', interrupt);
  if (options.signal.aborted) interrupt();
  try {
    return await ended;
  } finally {
    clearInterval(poller);
    await host.stop();
  }
}

async function allBlocked({ table }: Engine, dag: string): Promise<boolean> {
  for (const ref of await unfinishedRuns(table, dag)) {
    const stored = await runRecords.read(table, ref);
    if (stored && !isBlocked(stored.value)) return false;
  }
  return true;
}
