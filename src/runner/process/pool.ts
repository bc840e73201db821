import type { Child } from '../wire/converse.ts';
import { startChild } from './child.ts';
import { createForkServers, type ForkServers } from './fork-servers.ts';

/**
 * A child may be idle for this many sweeps, and is retired at the next. They are counted, and no clock is read:
 * Lambda freezes a process between calls, and a timer that came due meanwhile fires just as the next task arrives.
 */
const IDLE_SWEEPS = 4;
const SWEEP_MS = 5_000;

type Role = Parameters<typeof startChild>[1];

/** Warm child processes. It starts one when none is idle, and lets idle ones exit. */
export interface Pool {
  /** Starts a child ahead of its job. */
  warm(role: Role): void;
  lend<T>(use: (child: Child) => Promise<T>): Promise<T>;
  /** Retires every present child, as each remembers the files that it has loaded. Running jobs go on. */
  renew(): void;
  /** The project's folder, where its children work. */
  root: string;
  python: ForkServers;
  close(): Promise<void>;
}

export function createPool(cwd: string, spawn = startChild): Pool {
  const all = new Set<Child>();
  const outdated = new WeakSet<Child>();
  const python = createForkServers();
  let idle: { child: Child; sweeps: number }[] = [];
  let sweep: NodeJS.Timeout | undefined;
  let closed = false;

  function start(role: Role): Child {
    const child = spawn(cwd, role);
    all.add(child);
    void child.ended.then(() => all.delete(child));
    if (closed) child.kill();
    return child;
  }

  function retireIdle(): void {
    for (const one of idle) if (++one.sweeps > IDLE_SWEEPS) one.child.kill();
    idle = idle.filter(({ child }) => child.isUsable());
    sweep = idle.length > 0 ? setTimeout(retireIdle, SWEEP_MS) : undefined;
  }

  function give(child: Child): void {
    if (!child.isUsable()) return;
    if (outdated.has(child)) return child.kill();
    idle.push({ child, sweeps: 0 });
    sweep ??= setTimeout(retireIdle, SWEEP_MS);
  }

  /** The one used last is the warmest, and the others get to go idle. */
  function takeIdle(): Child | undefined {
    for (let last = idle.pop(); last; last = idle.pop()) if (last.child.isUsable()) return last.child;
    return undefined;
  }

  return {
    root: cwd,
    python,
    warm: (role) => give(start(role)),
    lend(use) {
      const child = takeIdle() ?? start('worker');
      return use(child).finally(() => give(child));
    },
    renew() {
      for (const child of all) outdated.add(child);
      for (const { child } of idle.splice(0)) child.kill();
    },
    async close() {
      closed = true;
      clearTimeout(sweep);
      for (const child of all) child.kill();
      await Promise.all([python.close(), ...[...all].map((child) => child.ended)]);
    },
  };
}
