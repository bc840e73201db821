import { type Child, startChild } from './child.ts';

const IDLE_MS = 20_000;

/** Warm child processes. It starts one whenever none is idle, and lets idle ones exit. */
export interface Pool {
  /** Starts children ahead of their jobs, until there are this many. */
  warm(count: number, role: 'inspector' | 'worker'): void;
  take(): Child;
  give(child: Child): void;
  close(): Promise<void>;
}

export function createPool(cwd: string): Pool {
  const all = new Set<Child>();
  let idle: { child: Child; since: number }[] = [];
  let sweep: NodeJS.Timeout | undefined;
  let closed = false;

  function start(role: 'inspector' | 'worker'): Child {
    const child = startChild(cwd, role);
    all.add(child);
    void child.ended.then(() => all.delete(child));
    if (closed) child.kill();
    return child;
  }

  function retireIdle(): void {
    for (const { child, since } of idle) if (performance.now() - since >= IDLE_MS) child.kill();
    idle = idle.filter(({ child }) => child.isUsable());
    sweep = idle.length > 0 ? setTimeout(retireIdle, IDLE_MS / 4) : undefined;
  }

  function give(child: Child): void {
    if (!child.isUsable()) return;
    idle.push({ child, since: performance.now() });
    sweep ??= setTimeout(retireIdle, IDLE_MS / 4);
  }

  return {
    warm(count, role) {
      const warmer = idle;
      idle = [];
      while (all.size < count) give(start(role));
      idle.push(...warmer);
    },
    take() {
      // The one used last is the warmest, and the others get to go idle.
      for (let last = idle.pop(); last; last = idle.pop()) if (last.child.isUsable()) return last.child;
      return start('worker');
    },
    give,
    async close() {
      closed = true;
      clearTimeout(sweep);
      for (const child of all) child.kill();
      await Promise.all([...all].map((child) => child.ended));
    },
  };
}
