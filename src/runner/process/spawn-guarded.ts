import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import type { Duplex } from 'node:stream';

/**
 * Starts a guard, then becomes the command. The guard waits on a pipe from us. When that closes,
 * whether we closed it or died, the guard kills the command and all that it started: the whole
 * process group and, on Linux, whatever left the group but still carries the mark.
 *
 * The mark is a huge number, set as the limit on file locks (-w in dash, -x in bash), which Linux
 * hands down and does not enforce. A variable would not do: a process can drop its environment, and
 * has none to be read in the middle of an exec.
 *
 * The command also offers itself first to the kernel's out-of-memory killer, ahead of the engine.
 */
const GUARD = `mark=$1; limits=$2; shift 2
(
  trap '' HUP INT TERM
  read -r _ <&3
  last=none
  while found=$(grep -ls " $mark " /proc/[0-9]*/limits); [ "$found" != "$last" ]; do
    for file in $found; do file=\${file#/proc/}; kill -9 "\${file%/*}"; done
    last=$found
  done
  kill -9 0
) >/dev/null 2>&1 4<&- &
{ ulimit $limits -w "$mark" || ulimit $limits -x "$mark"; echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
exec "$@" 3<&- 2>&1`;

/** A command within a child takes a lower mark as its soft limit, and so keeps the child's as its hard one. */
const LEVELS = { child: { digit: 2, limits: '' }, command: { digit: 1, limits: '-S' } };

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** It could not be started. */
  error?: Error;
}

export interface Guarded {
  process: ChildProcess;
  /** Resolves once the command has exited, and all that it left behind is killed. */
  ended: Promise<Exit>;
  askToEnd: () => void;
  kill: () => void;
}

export interface GuardedOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** A child has a message channel, and its output is piped to us. A command writes to our own output. */
  level: keyof typeof LEVELS;
}

export function spawnGuarded(argv: readonly string[], { cwd, env, level }: GuardedOptions): Guarded {
  const { digit, limits } = LEVELS[level];
  const mark = `${digit}${randomInt(1e13, 1e14)}`;
  const child = spawn('/bin/sh', ['-c', GUARD, 'millrace', mark, limits, ...argv], {
    cwd,
    env,
    detached: true,
    stdio:
      level === 'child'
        ? ['ignore', 'pipe', 'ignore', 'pipe', 'ipc']
        : ['ignore', 'inherit', 'ignore', 'pipe'],
  });
  const lifeline = child.stdio[3] as Duplex;
  const guardGone = new Promise((resolve) => lifeline.on('error', resolve).on('close', resolve).resume());
  const exited = new Promise<Exit>((resolve) => {
    child.on('exit', (code, signal) => {
      resolve({ code, signal });
    });
    child.on('error', (error) => {
      if (child.pid === undefined) resolve({ code: null, signal: null, error });
    });
  });
  return {
    process: child,
    ended: exited.then(async (exit) => {
      lifeline.end();
      await guardGone;
      return exit;
    }),
    askToEnd() {
      if (child.pid !== undefined && child.exitCode === null && !child.signalCode)
        process.kill(-child.pid, 'SIGTERM');
    },
    kill: () => child.kill('SIGKILL'),
  };
}

export function describeExit({ code, signal, error }: Exit): string {
  if (error) return `could not start (${error.message})`;
  return signal ? `was killed by ${signal}` : `exited with code ${code ?? 0}`;
}
