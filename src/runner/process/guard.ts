import { spawn } from 'node:child_process';
import { exitOf, type Family } from '../spawn/spawn-marked.ts';

/** Each line that it reads names the group of the running command, or is empty. */
const GUARD = `trap '' HUP INT TERM
while read -r line; do command=$line; done
kill -9 "-$1" \${command:+"-$command"}
last=none
while found=$(grep -ls " $2 " /proc/[0-9]*/limits); [ "$found" != "$last" ]; do
  for file in $found; do file=\${file#/proc/}; kill -9 "\${file%/*}"; done
  last=$found
done`;

export interface Guard {
  /** Names the process group of the child's command, or none. Outside Linux, the guard has no other way to find it. */
  cover(group: number | undefined): void;
  /** Resolves once the whole family is killed. */
  strike(): Promise<unknown>;
}

/**
 * A guard waits on a pipe from us. When that closes, whether we closed it or died, it kills a child's family.
 * It is our own child, so that we reap it: on Lambda nothing reaps an orphan, and dead ones count against the limit on processes.
 */
export function startGuard({ group, mark }: Family): Guard {
  const guard = spawn('/bin/sh', ['-c', GUARD, 'millrace', String(group), mark], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const gone = exitOf(guard);
  // One that could not be started has no pipe, and one that was killed has a broken one.
  const lifeline = (guard.stdin as typeof guard.stdin | undefined)?.on('error', () => undefined);
  // What it guards decides whether this process stays.
  guard.unref();
  return {
    cover: (command) => void lifeline?.write(`${command ?? ''}\n`),
    strike() {
      guard.ref();
      lifeline?.end();
      return gone;
    },
  };
}
