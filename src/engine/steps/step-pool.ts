import { holdersIn, withoutLeftovers } from '../../core/pools/holders.ts';
import { isSameRun, limitsOf, sharesInTheWay, type Pool, type Share } from '../../core/pools/pool.ts';
import { closeDraft, overrule, type Draft } from '../../core/run/draft.ts';
import { refOf, runKey, type RunRef } from '../../core/run/run.ts';
import { staleAfter } from '../../core/schedule/retention.ts';
import type { Engine } from '../context/engine.ts';
import { changePool } from '../effects/change-pool.ts';
import { poolRecords } from '../records/pools.ts';
import { runRecords } from '../records/runs.ts';
import { changeRun } from '../runs/change-run.ts';

/** An entry that a crash left in the line holds nobody up until it nears the front. */
const WAITERS_CHECKED = 100;

/** Takes back what crashes have leaked, stops the shadows that hold production up, and wakes the runs that can be served. */
export async function stepPool(engine: Engine, name: string): Promise<void> {
  const { table, clock, timing } = engine;
  const pool = (await poolRecords.read(table, name))?.value;
  if (!pool) return;
  const limits = limitsOf(engine.settings, name, clock.now());
  const shares = limits.per === undefined ? pool.shares : [];
  const users = [...shares, ...pool.line.slice(0, WAITERS_CHECKED)];
  const refs = new Map(users.map(({ dag, run }) => [runKey({ dag, run }), { dag, run }]));
  const runs = (await runRecords.readMany(table, [...refs.values()])).filter(
    (stored) => stored !== undefined,
  );
  // After a long outage, a run may expire before what it leaked is taken back.
  const standing = new Set(runs.map(({ value }) => runKey(refOf(value))));
  const hasExpired = (ref: RunRef): boolean => refs.has(runKey(ref)) && !standing.has(runKey(ref));
  // A slice takes its first shares before it is written, so a missing run proves nothing of a recent one.
  const isOld = ({ at }: Share): boolean => at + staleAfter(engine.settings) <= clock.now();
  const leaked = new Set(shares.filter((one) => hasExpired(one) && isOld(one)).map(({ token }) => token));

  const tidy = (current: Pool): Pool =>
    runs.reduce((left, { value, version }) => withoutLeftovers(left, limits, name, value, version), {
      ...current,
      shares: current.shares.filter(({ token }) => !leaked.has(token)),
      line: current.line.filter((waiter) => !hasExpired(waiter)),
    });
  await changePool(engine, { name, change: tidy, frees: true });
  for (const share of sharesInTheWay(pool, limits)) {
    const stop = (draft: Draft): boolean => {
      const holds = holdersIn(closeDraft(draft)).get(share.task) === share.version;
      if (holds) overrule(draft, share.task, 'pending');
      return holds;
    };
    await changeRun(engine, { dag: share.dag, run: share.run }, { apply: stop });
  }
  for (const { value: run, version } of runs) {
    // A step took this share and died. Writing the run uses up that step's version, so the share can be freed.
    const isOrphan = shares.some(
      (share) =>
        isSameRun(share, refOf(run)) && share.version > version && share.at + timing.lease <= clock.now(),
    );
    if (isOrphan) await changeRun(engine, refOf(run), { apply: (draft) => draft.version === version + 1 });
  }
}
