import childProcess from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { syncBuiltinESMExports } from 'node:module';

/**
 * Counts the processes that this one starts from now on. Any of them may leave another running in
 * the background, of which Node knows nothing.
 */
export function countSpawns(): () => number {
  let spawns = 0;
  subscribe('child_process', () => spawns++);
  // Node announces only the asynchronous ones.
  for (const name of ['spawnSync', 'execSync', 'execFileSync'] as const) {
    const counted = new Proxy(childProcess[name], {
      apply(original, self, args): unknown {
        spawns++;
        return Reflect.apply(original, self, args);
      },
    });
    Object.assign(childProcess, { [name]: counted });
  }
  syncBuiltinESMExports();
  return () => spawns;
}
