import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { Duplex } from 'node:stream';

/**
 * Starts a guard, then becomes the command. The guard waits on a pipe from us. When that closes,
 * whether we closed it or died, the guard kills the command and all that it started: the whole
 * process group and, on Linux, whatever left the group but still carries the mark in its environment.
 * The command also offers itself first to the kernel's out-of-memory killer, ahead of the engine.
 */
const GUARD = `mark=$1; shift
(
  trap '' HUP INT TERM
  read -r _ <&3
  for sweep in 1 2 3; do
    found=$(grep -ls "$mark" /proc/[0-9]*/environ)
    [ -n "$found" ] || break
    for file in $found; do file=\${file#/proc/}; kill -9 "\${file%/*}"; done
  done
  kill -9 0
) >/dev/null 2>&1 4<&- &
{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
export "$mark=1"
exec "$@" 3<&- 2>&1`;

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
  /** Where stdout and stderr go, as one stream. */
  output: 'inherit' | 'pipe';
  ipc?: boolean;
}

export function spawnGuarded(argv: readonly string[], { cwd, env, output, ipc }: GuardedOptions): Guarded {
  const mark = `MILLRACE_GUARD_${randomBytes(12).toString('hex')}`;
  const child = spawn('/bin/sh', ['-c', GUARD, 'millrace', mark, ...argv], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', output, 'ignore', 'pipe', ipc ? 'ipc' : 'ignore'],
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
