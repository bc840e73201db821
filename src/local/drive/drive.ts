/** Runs an engine just for some runs of one DAG, for a command that waits for them. */
import { isWalking, ownerOf } from '../../core/run/mapping.ts';
import { isBlocked, isIdle, type Run, type RunRef } from '../../core/run/run.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { openSlicesOf, runRecords, unfinishedRuns } from '../../engine/records/runs.ts';
import { takeOver } from '../../engine/steps/tick.ts';
import { startLocalEngine, type LocalEngineOptions } from '../local-engine.ts';
import type { Workspace } from '../workspace.ts';
import { attendToWaits } from './attend-to-waits.ts';
import { awaitCallbacks } from './await-callbacks.ts';
import { awaitTriggered } from './await-triggered.ts';
import { keptLooks } from './kept-looks.ts';

/** Another process may do some of the work, so the runs are also read this often. */
const POLL_MS = 200;
const STUCK_POLLS = 4;
const WAIT_POLL_MS = 1000;

export interface DriveOptions extends Omit<LocalEngineOptions, 'scope' | 'serves' | 'onError'> {
  signal: AbortSignal;
  /** The DAGs that these runs may start. It serves them too. */
  triggered: readonly string[];
  /** Told what the oldest run waits for outside this engine, and of callbacks that are left undone. */
  onWait?: (words: string) => void;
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
  // A run that waits for a run slot or for the past needs the DAG's other unfinished runs to end first.
  let helping = false;
  let quietPolls = 0;
  let end: (how: DriveEnd) => void = () => undefined;
  let fail: (error: unknown) => void = () => undefined;
  const failed = new Promise<never>((_, reject) => (fail = reject));
  const ended = Promise.race([new Promise<DriveEnd>((resolve) => (end = resolve)), failed]);

  function see(run: Run): void {
    if (run.dag !== dag || !own.has(ownerOf(run.id))) return;
    options.onStep?.(run);
    if (
      isIdle(run) &&
      !isWalking(run) &&
      run.revocations.length === 0 &&
      !run.outbox &&
      !run.changedByRequest
    )
      left.delete(run.id);
    if (left.size === 0) end('done');
  }

  async function poll(): Promise<void> {
    const [oldest] = left;
    const run = (await runRecords.read(host.engine.table, { dag: dag ?? '', run: oldest ?? '' }))?.value;
    if (!run) return;
    see(run);
    if (!left.has(run.id)) return poll();
    const isInLine = [run, ...(await openSlicesOf(host.engine.table, run))].some((one) => one.inLineFor);
    if ((isBlocked(run) || isInLine) && !helping) {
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
    serves: ({ kind, dag: about, id }) =>
      kind === 'pool' ||
      options.triggered.some((one) => one === about) ||
      (about === dag && (kind !== 'run' || own.has(ownerOf(id)) || helping)),
    onStep: see,
    onError: fail,
  });
  const poller = setInterval(() => void poll().catch(fail), POLL_MS);
  const looks = keptLooks(host.engine);
  const said = new Set<string>();
  async function pollWaits(): Promise<void> {
    const [run] = left;
    if (run === undefined || !host.isIdle()) return;
    for (const words of await attendToWaits(host.engine, workspace.presence, looks, {
      dag: dag ?? '',
      run,
    })) {
      if (!said.has(words)) options.onWait?.(words);
      said.add(words);
    }
  }
  const waitPoller = setInterval(() => void pollWaits().catch(fail), WAIT_POLL_MS);
  const interrupt = (): void => {
    end('interrupted');
  };
  options.signal.addEventListener('abort', interrupt);
  if (options.signal.aborted) interrupt();
  try {
    const how = await ended;
    if (how !== 'done') return how;
    const { triggered, signal, onWait } = options;
    const isOwn = (ref: RunRef): boolean => ref.dag === dag && own.has(ref.run);
    await Promise.race([awaitTriggered(host, triggered, isOwn, signal, onWait), failed]);
    await Promise.race([awaitCallbacks(host, dag, signal, onWait), failed]);
    return how;
  } finally {
    clearInterval(poller);
    clearInterval(waitPoller);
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
