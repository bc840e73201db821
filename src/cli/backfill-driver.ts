import { setTimeout as delay } from 'node:timers/promises';
import { backfillRecords } from '../engine/records/backfills.ts';
import { requireConfig } from '../local/code.ts';
import { awaitCallbacks } from '../local/drive/await-callbacks.ts';
import { awaitTriggered } from '../local/drive/await-triggered.ts';
import { startBackfillEngine } from '../local/drive/drive-backfill.ts';
import { deployWithTriggered } from '../local/load-dag.ts';
import type { BackfillView } from '../replies/backfills.ts';
import { s3OnDemand } from './aws-on-demand.ts';
import type { Local } from './connect.ts';
import type { Invocation } from './invocation.ts';
import type { Progress } from './progress.ts';

const POLL_MS = 50;

export interface Driver {
  throwIfBroken(): void;
  /** Waits until the backfill's end has been recorded, and its callbacks have run. */
  finish(signal: AbortSignal): Promise<void>;
  stop(): Promise<void>;
}

/** Makes this process the driver of a backfill that no engine is running. */
export async function driveHere(
  invocation: Invocation,
  local: Local,
  backfill: BackfillView,
  progress: Progress,
  slots: number | undefined,
): Promise<Driver> {
  const code = invocation.code();
  const own = backfill.refresh?.dags.map(({ dag }) => dag) ?? [backfill.dag];
  const [config, ...dags] = await Promise.all([
    requireConfig(code),
    ...own.map((id) => local.dags.fromFile(id)),
  ]);
  const triggered: string[] = [];
  for (const dag of dags) triggered.push(...(await deployWithTriggered(local.engine, dag)));
  const errors: unknown[] = [];
  const throwIfBroken = (): void => {
    if (errors.length > 0) throw errors[0];
  };
  const { watcher } = progress;
  const onError = (error: unknown): void => void errors.push(error);
  const host = startBackfillEngine(local, backfill, {
    config,
    slots,
    code,
    s3: s3OnDemand,
    others: [...own, ...triggered],
    watcher,
    onAlert(event) {
      // Its end is this command's result.
      if (event.type !== 'backfill.ended') progress.onAlert(event);
    },
    onError,
  });
  return {
    throwIfBroken,
    async finish(signal) {
      while (!signal.aborted && (await backfillRecords.read(host.engine.table, backfill.id))?.value.outbox)
        await delay(POLL_MS).then(throwIfBroken);
      await awaitTriggered(host, triggered, (ref) => own.includes(ref.dag), signal);
      for (const dag of new Set([backfill.dag, ...own])) await awaitCallbacks(host, dag, signal);
    },
    stop: () => host.stop(),
  };
}
