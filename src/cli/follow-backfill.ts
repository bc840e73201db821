import { setTimeout as delay } from 'node:timers/promises';
import { hasEnded } from '../core/backfill/backfill.ts';
import { backfillRecords } from '../engine/backfills/backfill-records.ts';
import type { BackfillView } from '../engine/backfills/backfill-view.ts';
import { requireConfig } from '../local/code.ts';
import { scopeOfBackfill, startBackfillEngine } from '../local/drive-backfill.ts';
import { errandsRest } from '../local/errands-rest.ts';
import type { Connection, Local } from './connect.ts';
import { describeBackfill, describeProgress } from './describe-backfill.ts';
import type { Invocation } from './invocation.ts';
import { type Progress, showProgress } from './progress.ts';
import { s3OnDemand } from './s3-on-demand.ts';
import { exitCodes, tell } from './terminal.ts';

const POLL_MS = { local: 50, remote: 2000 };
const REPORT_MS = 2000;

function isAtRest(view: BackfillView): boolean {
  return hasEnded(view) || (view.state === 'paused' && view.runs.active === 0);
}

/** Shows a backfill's progress until it ends or pauses. Unless an engine is running for it, this process is its driver. */
export async function followBackfill(
  invocation: Invocation,
  connection: Connection,
  started: BackfillView,
  slots: number | undefined,
): Promise<number> {
  const { operations, local, isServed } = connection;
  const signal = invocation.interruption();
  const progress = showProgress({ nameOf: ({ run, task }) => `${run} ${task}`, listSuccesses: false });
  let view = started;
  let driver: Driver | undefined;
  try {
    for (
      let reportAt = Date.now() + REPORT_MS;
      !isAtRest(view) && !signal.aborted;
      view = await operations.getBackfill({ id: view.id })
    ) {
      if (local && !driver && !isServed(scopeOfBackfill(view)))
        driver = await driveHere(invocation, local, view, progress, slots);
      if (Date.now() >= reportAt) {
        progress.note(describeProgress(view));
        reportAt = Date.now() + REPORT_MS;
      }
      await delay(local ? POLL_MS.local : POLL_MS.remote);
      driver?.throwIfBroken();
    }
    await driver?.finish(signal);
  } finally {
    await driver?.stop();
    progress.close();
  }
  invocation.show(view, describeBackfill);
  if (isAtRest(view)) return view.state === 'success' ? exitCodes.done : exitCodes.failed;
  tell(
    driver
      ? `Interrupted. "millrace backfills resume ${view.id}" or "millrace dev" takes it up from here.`
      : 'No longer waiting. The backfill goes on.',
  );
  return exitCodes.interrupted;
}

interface Driver {
  throwIfBroken(): void;
  /** Sees the news of its end, and the callbacks for it, out. */
  finish(signal: AbortSignal): Promise<void>;
  stop(): Promise<void>;
}

async function driveHere(
  invocation: Invocation,
  local: Local,
  backfill: BackfillView,
  progress: Progress,
  slots: number | undefined,
): Promise<Driver> {
  const code = invocation.code();
  const [{ bundle }, config] = await Promise.all([local.dags.fromFile(backfill.dag), requireConfig(code)]);
  const errors: unknown[] = [];
  const throwIfBroken = (): void => {
    if (errors.length > 0) throw errors[0];
  };
  const { watcher } = progress;
  const onError = (error: unknown): void => void errors.push(error);
  const host = startBackfillEngine(local, backfill, {
    config,
    slots,
    pool: code.pool,
    s3: s3OnDemand,
    bundleOf: () => bundle,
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
      while (!signal.aborted && (await backfillRecords.read(host.engine.table, backfill.id))?.value.untold)
        await delay(POLL_MS.local).then(throwIfBroken);
      await errandsRest(host, backfill.dag, signal);
    },
    stop: () => host.stop(),
  };
}
