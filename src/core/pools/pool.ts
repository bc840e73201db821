/** A pool is a set of holders and a line of waiting runs, never a counter, so a leaked share can be found (G4). */
import { backgroundShare } from '../base/background-share.ts';
import { itemAt } from '../base/item-at.ts';
import { poolNamed, type PoolSpec, type Settings } from '../graph/settings.ts';
import type { RunRef } from '../run/run.ts';

export interface ShareRequest {
  /** The task's index in its run's graph. */
  task: number;
  amount: number;
  background?: boolean;
  shadow?: boolean;
}

export interface Share extends RunRef, ShareRequest {
  /** The version of the run's record that was to dispatch the task. */
  version: number;
  /** Unique to the step that took it. */
  token: string;
  at: number;
  /** It stands for several older shares of a rate, and is named after the latest of them. */
  merged?: boolean;
}

/** A run, with what the first of its refused tasks needs. */
export type PoolWaiter = RunRef & ShareRequest;

export interface Pool {
  /** In a rate pool, a share lapses by itself once it is older than the pool's period. */
  shares: Share[];
  /** Live runs first, and then by how long they have waited. */
  line: PoolWaiter[];
  /** A service asked a task to slow down, so nothing is granted before this time. */
  slowUntil?: number;
}

export const emptyPool: Pool = { shares: [], line: [] };

export interface PoolLimits extends PoolSpec {
  now: number;
  backfillShare: number;
}

export function isSameRun(a: RunRef, b: RunRef): boolean {
  return a.dag === b.dag && a.run === b.run;
}

export function withoutLapsed(pool: Pool, { per, now }: PoolLimits): Pool {
  const shares = per === undefined ? pool.shares : pool.shares.filter(({ at }) => at + per > now);
  return { shares, line: pool.line, slowUntil: (pool.slowUntil ?? 0) > now ? pool.slowUntil : undefined };
}

/** A rate's latest shares stay apart, as the step that took one may yet give it back. */
const KEPT_APART = 1_000;
const SLICES_PER_PERIOD = 500;

/**
 * Keeps the record of a large rate small. Older shares from one slice of the period become one, which lapses with
 * the latest of them. So room may return a slice late, and never early.
 */
function withOlderMerged(shares: Share[], { per }: PoolLimits): Share[] {
  if (per === undefined || shares.length < 4 * KEPT_APART) return shares;
  const slices = new Map<string, Share>();
  for (const share of shares.slice(0, -KEPT_APART)) {
    const slice = `${Math.floor((share.at * SLICES_PER_PERIOD) / per)}${share.background ? ' background' : ''}`;
    const { amount = 0, at = 0 } = slices.get(slice) ?? {};
    slices.set(slice, {
      ...share,
      amount: share.amount + amount,
      at: Math.max(share.at, at),
      token: '',
      merged: true,
    });
  }
  return [...slices.values(), ...shares.slice(-KEPT_APART)];
}

/** Amounts may be fractions, and 0.1 + 0.2 must fit in 0.3. */
const ROUNDING = 1 + 1e-9;

/** Tells for each request in turn whether it fits. One that does not still counts as used, so that a heavy task is not starved by light ones. */
function roomCounter(
  { shares, slowUntil }: Pool,
  { size, backfillShare }: PoolLimits,
): (ask: ShareRequest) => boolean {
  const sum = (some: readonly ShareRequest[]): number =>
    some.reduce((total, { amount }) => total + amount, 0);
  let used = slowUntil === undefined ? sum(shares) : Infinity;
  let inBackground = sum(shares.filter(({ background }) => background));
  return ({ amount, background }) => {
    used += amount;
    // A deploy may shrink a pool below what an active run asks for. That task then has it to itself.
    const fits = used <= size * ROUNDING || used === amount;
    if (!background) return fits;
    inBackground += amount;
    return fits && (inBackground === amount || inBackground <= backgroundShare(size, backfillShare));
  };
}

/**
 * Grants a run's asks, in order, as far as they fit behind the runs that are ahead of it in line.
 * The run stays in line for the first that does not fit. A repeat under one token replaces the first.
 */
export function grantShares(
  before: Pool,
  asks: readonly ShareRequest[],
  taker: Omit<Share, keyof ShareRequest | 'at'>,
  limits: PoolLimits,
): Pool {
  const { now } = limits;
  const { dag, run } = taker;
  const own = before.line.find((waiter) => isSameRun(waiter, taker));
  const pool = withoutLapsed(
    { ...before, shares: before.shares.filter(({ token }) => token !== taker.token) },
    limits,
  );
  const others = pool.line.filter((waiter) => waiter !== own);
  const fits = roomCounter(pool, limits);
  const shares = [...withOlderMerged(pool.shares, limits)];
  let passed = 0;
  for (const [granted, ask] of asks.entries()) {
    // Once a run has been served, its next task goes to the back of its tier.
    const keepsPosition = own && granted === 0 && !own.background === !ask.background;
    const firstBehind = ask.background ? -1 : others.findIndex(({ background }) => background);
    const position = keepsPosition ? pool.line.indexOf(own) : firstBehind < 0 ? others.length : firstBehind;
    for (; passed < position; passed++) fits(itemAt(others, passed));
    if (!fits(ask)) return { ...pool, shares, line: others.toSpliced(position, 0, { dag, run, ...ask }) };
    shares.push({ ...taker, ...ask, at: now });
  }
  return { ...pool, shares, line: others };
}

/** The waiting runs that would be served if they asked now. */
export function servable(pool: Pool, limits: PoolLimits): PoolWaiter[] {
  return pool.line.filter(roomCounter(withoutLapsed(pool, limits), limits));
}

/** The shares of shadow tasks that must go, the latest first, for the live task at the head of the line to fit. */
export function sharesInTheWay(pool: Pool, limits: PoolLimits): Share[] {
  const [first] = pool.line;
  if (!first || first.background || limits.per !== undefined) return [];
  const shadows = pool.shares.filter(({ shadow }) => shadow).reverse();
  for (let count = 0; count <= shadows.length; count++) {
    const going = shadows.slice(0, count);
    if (roomCounter({ ...pool, shares: pool.shares.filter((one) => !going.includes(one)) }, limits)(first))
      return going;
  }
  return [];
}

/** When time alone may make room for somebody in line. */
export function nextOpening({ shares, line, slowUntil }: Pool, { per }: PoolLimits): number {
  if (line.length === 0) return Infinity;
  return slowUntil ?? (per === undefined ? Infinity : Math.min(...shares.map(({ at }) => at + per)));
}

/** A run may still name a pool that a deploy has removed. Such a pool holds nothing back. */
export function limitsOf({ pools, backfillShare }: Settings, name: string, now: number): PoolLimits {
  return { size: Infinity, ...poolNamed(pools, name), now, backfillShare };
}
