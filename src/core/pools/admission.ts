/**
 * Which of a run's tasks go out: those that have room in the run and shares of all their pools. Pools are records of
 * their own, so admission yields each change that it wants of one, and is resumed with the pool as it was then stored.
 */
import type { Timing } from '../base/timing.ts';
import { poolsOf, taskAt } from '../graph/graph.ts';
import type { Settings } from '../graph/settings.ts';
import { phaseOf, tasksIn, type Draft } from '../run/draft.ts';
import {
  anyCandidateBeside,
  candidatesOf,
  dispatch,
  makeRoom,
  readyProduction,
  withRoom,
} from '../run/room.ts';
import { isBackground } from '../run/run.ts';
import {
  isSameRun,
  limitsOf,
  grantShares,
  type ShareRequest,
  type Pool,
  type PoolLimits,
  type Share,
} from './pool.ts';

export interface PoolChange {
  name: string;
  change: (pool: Pool, limits: PoolLimits) => Pool;
  /** It may make room, so the runs in line should be woken. */
  frees?: boolean;
}

export type Admission<Result> = Generator<PoolChange, Result, Pool>;

export interface AdmissionFacts {
  heldBack: ReadonlySet<number>;
  settings: Settings;
  timing: Timing;
  newId: () => string;
}

/** Returns the tasks to send. A full pool holds up only its own tasks: the room that they leave goes to others in a further round. */
export function* admitTasks(draft: Draft, facts: AdmissionFacts): Admission<number[]> {
  const { graph } = draft;
  const { heldBack, settings } = facts;
  for (const { task, until } of draft.throttled) {
    for (const name of new Set(poolsOf(taskAt(graph, task))))
      yield { name, change: (pool) => ({ ...pool, slowUntil: Math.max(pool.slowUntil ?? 0, until) }) };
  }
  makeRoom(draft, readyProduction(draft, heldBack));

  const full = new Set<string>();
  const isOpen = (task: number): boolean =>
    full.size === 0 || !Object.keys(wantsOf(draft, task, settings)).some((name) => full.has(name));
  function* openCandidates(): Generator<number> {
    if (full.size > 0 && !anyCandidateBeside(draft, full)) return;
    for (const task of candidatesOf(draft, heldBack)) if (isOpen(task)) yield task;
  }
  let send: number[] = [];
  for (let known = -1; known < full.size;) {
    known = full.size;
    // A job that is about to draw on a rate has its room already.
    const chosen = [...tasksIn(draft, 'awaitingRateLimit')]
      .filter(isOpen)
      .concat(withRoom(draft, openCandidates(), readyProduction(draft, heldBack)));
    const admitted = graph.pools.length > 0 ? yield* takeShares(draft, chosen, full, facts) : chosen;
    send = send.concat(dispatch(draft, admitted, facts.timing));
  }
  draft.run.inLineFor = full.size > 0 ? [...full] : undefined;
  return send;
}

/** What a task needs before its next call. A job that is under way keeps its slots, and asks only for rates. */
function wantsOf(draft: Draft, task: number, settings: Settings): Record<string, number> {
  const { pools = {}, drawsOn } = taskAt(draft.graph, task);
  if (phaseOf(draft, task) !== 'awaitingRateLimit') return pools;
  const { drawsUnits, drawsAgain } = draft.active.get(task) ?? {};
  const wanted = Object.entries({
    ...(drawsAgain && pools),
    ...(drawsOn !== undefined && drawsUnits && { [drawsOn]: drawsUnits }),
  });
  return Object.fromEntries(wanted.filter(([name]) => limitsOf(settings, name, draft.now).per !== undefined));
}

/** Asks the pools in name order, and notes those that are `full`. A task that one refuses gives back what it took of the others. */
function* takeShares(
  draft: Draft,
  tasks: number[],
  full: Set<string>,
  { settings, newId }: AdmissionFacts,
): Admission<number[]> {
  const { graph, run, version } = draft;
  const taker = { dag: run.dag, run: run.id, version, token: newId() };
  const refused = new Set<number>();
  const taken = new Map<string, Share[]>();
  for (const name of graph.pools) {
    const asks = tasks.flatMap((task): ShareRequest[] => {
      const amount = wantsOf(draft, task, settings)[name];
      if (amount === undefined || refused.has(task)) return [];
      return [
        {
          task,
          amount,
          background: isBackground(run, graph, task) || undefined,
          shadow: taskAt(graph, task).shadow,
        },
      ];
    });
    if (asks.length === 0) continue;
    asks.sort((a, b) => Number(a.background ?? false) - Number(b.background ?? false));
    const { shares } = yield { name, change: (pool, limits) => grantShares(pool, asks, taker, limits) };
    const granted = shares.filter(({ token }) => token === taker.token);
    taken.set(name, granted);
    for (const { task } of asks.slice(granted.length)) {
      refused.add(task);
      full.add(name);
    }
  }
  const giveBack = (pool: Pool): Pool => ({
    ...pool,
    shares: pool.shares.filter(({ token, task }) => token !== taker.token || !refused.has(task)),
    line: pool.line.filter((waiter) => !isSameRun(waiter, taker)),
  });
  for (const [name, granted] of taken) {
    if (!granted.some(({ task }) => refused.has(task))) continue;
    yield { name, change: giveBack, frees: true };
    // It may have been full only of what is now given back, so the next round asks it again.
    full.delete(name);
  }
  return tasks.filter((task) => !refused.has(task));
}
