import type { PoolChange } from '../../core/pools/admission.ts';
import { withoutLeftovers } from '../../core/pools/holders.ts';
import {
  emptyPool,
  isSameRun,
  limitsOf,
  nextOpening,
  servable,
  sharesInTheWay,
  withoutLapsed,
  type Pool,
} from '../../core/pools/pool.ts';
import { refOf, type Run, type RunRef } from '../../core/run/run.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { takeStep, type Decision, type Found } from '../context/step.ts';
import { inTurn } from '../context/write.ts';
import { poolRecords } from '../records/pools.ts';
import { poolNudge, runNudge } from '../store/nudges.ts';

/** Changes a pool, and nudges whoever can then move, but for the run that is `inStep`. Resolves to the pool as it was stored. */
export async function changePool(
  engine: Engine,
  { name, change, frees }: PoolChange,
  inStep?: RunRef,
): Promise<Pool> {
  const { settings, clock, timing } = engine;
  function decide({ value }: Found<Pool>): Decision<Pool> {
    const limits = limitsOf(settings, name, clock.now());
    const pool = withoutLapsed(change(value, limits), limits);
    const inUse = pool.line.length > 0 || (limits.per === undefined && pool.shares.length > 0);
    const crowded = !frees && sharesInTheWay(pool, limits).length > 0;
    return {
      value: pool,
      due: inUse ? Math.min(limits.now + timing.recheck.first, nextOpening(pool, limits)) : undefined,
      afterwards: () =>
        nudge(
          engine,
          ...(frees
            ? servable(pool, limits).flatMap((run) => (inStep && isSameRun(run, inStep) ? [] : runNudge(run)))
            : []),
          ...(crowded ? [poolNudge(name)] : []),
        ),
    };
  }
  const step = (): Promise<Pool | undefined> =>
    takeStep(engine, poolRecords, name, { initial: emptyPool, decide });
  return (await inTurn(engine, poolRecords.keyOf(name), step)) ?? emptyPool;
}

/**
 * Frees what a stored run no longer holds or waits for. Its own step calls this, and is told whether the run can now be
 * served. It then goes on at once, where a nudge would add a way through the queue to the time between two tasks.
 */
export async function giveBackShares(
  engine: Engine,
  names: readonly string[],
  run: Run,
  version: number,
): Promise<boolean> {
  const ref = refOf(run);
  let isServable = false;
  for (const name of names) {
    const change: PoolChange['change'] = (pool, limits) => withoutLeftovers(pool, limits, name, run, version);
    const pool = await changePool(engine, { name, frees: true, change }, ref);
    isServable ||= servable(pool, limitsOf(engine.settings, name, engine.clock.now())).some((one) =>
      isSameRun(one, ref),
    );
  }
  return isServable;
}
