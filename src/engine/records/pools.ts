import type { Pool, PoolWaiter } from '../../core/pools/pool.ts';
import { keyOfTarget } from '../store/keys.ts';
import { poolNudge } from '../store/nudges.ts';
import { storeOf } from '../store/store.ts';

/**
 * Every grant reads and writes the whole line. So neighbours that differ only in their run, as those of a backfill do,
 * are stored as one, with a line of text for each run.
 */
type Stretch = Omit<PoolWaiter, 'run'> & { runs: string };
type StoredPool = Omit<Pool, 'line'> & { line: Stretch[] };

function asksTheSame(a: Stretch, b: PoolWaiter): boolean {
  return (
    a.dag === b.dag &&
    a.task === b.task &&
    a.amount === b.amount &&
    a.background === b.background &&
    a.shadow === b.shadow
  );
}

function packPool(pool: Pool): StoredPool {
  const line: Stretch[] = [];
  for (const waiter of pool.line) {
    const last = line.at(-1);
    if (last && asksTheSame(last, waiter)) last.runs += `\n${waiter.run}`;
    else {
      const { run, ...ask } = waiter;
      line.push({ ...ask, runs: run });
    }
  }
  return { ...pool, line };
}

function unpackPool(pool: StoredPool): Pool {
  const line: PoolWaiter[] = [];
  for (const { dag, runs, task, amount, background, shadow } of pool.line)
    for (const run of runs.split('\n')) line.push({ dag, run, task, amount, background, shadow });
  return { ...pool, line };
}

export const poolRecords = storeOf<string, Pool>((name) => keyOfTarget(poolNudge(name)), {
  // Format 1 held the line as it is.
  upgrades: [packPool],
  pack: packPool,
  unpack: unpackPool,
});
