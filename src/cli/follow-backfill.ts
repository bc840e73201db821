import { setTimeout as delay } from 'node:timers/promises';
import { hasBackfillEnded } from '../core/backfills/backfill.ts';
import { withItem } from '../core/items/names.ts';
import { refOfBackfill } from '../engine/records/subscriptions.ts';
import type { BackfillView } from '../replies/backfills.ts';
import { driveHere, type Driver } from './backfill-driver.ts';
import type { Connection } from './connect.ts';
import { describeBackfill, describeProgress } from './describe-backfill.ts';
import type { Invocation } from './invocation.ts';
import { showProgress } from './progress.ts';
import { exitCodes, tell } from './terminal.ts';

const POLL_MS = { local: 50, remote: 2000 };
const REPORT_MS = 2000;

function isIdle(view: BackfillView): boolean {
  return hasBackfillEnded(view) || (view.state === 'paused' && view.runs.active === 0);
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
  const progress = showProgress(invocation, {
    nameOf: (one) => `${started.refresh ? `${one.dag} ` : ''}${one.runName} ${withItem(one)}`,
    listSuccesses: false,
  });
  let view = started;
  let driver: Driver | undefined;
  try {
    for (
      let reportAt = Date.now() + REPORT_MS;
      !isIdle(view) && !signal.aborted;
      view = await operations.getBackfill({ id: view.id })
    ) {
      if (local && !driver && !isServed(refOfBackfill(view)))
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
  if (isIdle(view)) return view.state === 'success' ? exitCodes.done : exitCodes.failed;
  tell(
    driver
      ? `Interrupted. "millrace backfills resume ${view.id}" or "millrace dev" takes it up from here.`
      : 'No longer waiting. The backfill goes on.',
  );
  return exitCodes.interrupted;
}
