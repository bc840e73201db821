import childProcess, { type ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { syncBuiltinESMExports } from 'node:module';
import { type Moment, thisMoment } from '../spawn/new-processes.ts';

export interface Spawns {
  count(): number;
  /** The moment before the first of those that count. */
  since(): Moment | undefined;
  /** Takes some out of the count, as they leave nothing behind. */
  forget(count: number): void;
  anyRunning(): boolean;
  /** Closes the input of each helper that a library keeps for later calls, such as esbuild's, which then exits. */
  dismissHelpers(): void;
}

/**
 * Watches the processes that this one starts from now on. Any of them may leave another running in
 * the background, of which Node knows nothing.
 */
export function watchSpawns(): Spawns {
  let spawns = 0;
  let since: Moment | undefined;
  function beforeSpawn(): void {
    if (spawns++ === 0) since = thisMoment();
  }
  const running = new Set<ChildProcess & { _handle?: { hasRef(): boolean } }>();
  subscribe('child_process', (message) => {
    const { process: started } = message as { process: ChildProcess };
    beforeSpawn();
    running.add(started.once('exit', () => running.delete(started)));
  });
  // Node announces only the asynchronous ones.
  for (const name of ['spawnSync', 'execSync', 'execFileSync'] as const) {
    const counted = new Proxy(childProcess[name], {
      apply(original, self, args): unknown {
        beforeSpawn();
        return Reflect.apply(original, self, args);
      },
    });
    Object.assign(childProcess, { [name]: counted });
  }
  syncBuiltinESMExports();
  return {
    count: () => spawns,
    since: () => (spawns > 0 ? since : undefined),
    forget: (count) => void (spawns -= count),
    anyRunning: () => running.size > 0,
    dismissHelpers() {
      for (const one of running) if (one._handle?.hasRef() === false) one.stdin?.end();
    },
  };
}
