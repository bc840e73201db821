import { SECOND } from '../../core/time/duration.ts';
import type { Engine } from '../context/engine.ts';
import { inTurn, write } from '../context/write.ts';
import { AUTO_REFRESH, autoRefreshRecords } from '../records/auto-refresh.ts';
import { nudgeMessage } from '../store/nudges.ts';

/** Changes that come together, as those of one clear do, are then refreshed together. */
const PAUSE = 5 * SECOND;

/** Has `autoRefresh` look for stale results, because of a change at a time. */
export async function wakeAutoRefresh(engine: Engine, changedAt: number): Promise<void> {
  const soon = engine.clock.now() + PAUSE;
  await inTurn(engine, autoRefreshRecords.keyOf(AUTO_REFRESH), () =>
    write(engine, autoRefreshRecords, AUTO_REFRESH, (stored) => ({
      value: { ...stored?.value, changedAt: Math.max(changedAt, stored?.value.changedAt ?? 0) },
      due: Math.min(soon, stored?.due ?? Infinity),
    })),
  );
  await engine.nudges.send([nudgeMessage(AUTO_REFRESH, PAUSE)]);
}
