import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';

/**
 * Takes a mark, then becomes the program, with no further process.
 *
 * The mark is a huge number, set as the limit on file locks (-w in dash, -x in bash), which Linux
 * hands down and does not enforce. A variable would not do: a process can drop its environment, and
 * has none to be read in the middle of an exec.
 *
 * The program also offers itself first to the kernel's out-of-memory killer, ahead of the engine.
 */
const LAUNCH = `{ ulimit $2 -w "$1" || ulimit $2 -x "$1"; echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
shift 2
exec "$@" 2>&1`;

/**
 * A command with a mark of its own takes that as its soft limit, and so keeps any child's as its hard one. A limit can
 * only be lowered, so a fork server has the highest marks, and its forks can take those of any child and command.
 */
const LEVELS = {
  server: { digit: 3, limits: '' },
  child: { digit: 2, limits: '' },
  command: { digit: 1, limits: '-S' },
};
type Level = keyof typeof LEVELS;

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** It could not be started. */
  error?: Error;
}

/** A process and all that it has started: its process group and, on Linux, whatever left the group but carries its mark. */
export interface Family {
  group: number;
  mark: string;
}

export interface MarkedOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** A child or a server has a message channel, and its output is piped to us. A command writes to our own output. */
  level: Level;
  mark: string;
}

export function newMark(level: Level): string {
  return `${LEVELS[level].digit}${randomInt(1e13, 1e14)}`;
}

/** Starts the first process of a family. */
export function spawnMarked(argv: readonly string[], { cwd, env, level, mark }: MarkedOptions): ChildProcess {
  return spawn('/bin/sh', ['-c', LAUNCH, 'millrace', mark, LEVELS[level].limits, ...argv], {
    cwd,
    env,
    detached: true,
    stdio: level === 'command' ? ['ignore', 'inherit', 'ignore'] : ['ignore', 'pipe', 'ignore', 'ipc'],
  });
}

/**
 * Starts a command that shares this process's mark and its standing with the out-of-memory killer, and so needs no shell
 * to take them. Gives nothing if that fails: a shell can say why, or may yet know how to run the file.
 */
export function spawnHeir(
  [program = '', ...args]: readonly string[],
  { cwd, env }: Pick<MarkedOptions, 'cwd' | 'env'>,
): ChildProcess | undefined {
  try {
    const heir = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', 1, 1] });
    if (heir.pid !== undefined) return heir;
    heir.on('error', () => undefined);
  } catch {
    // Node throws some of the reasons, and emits the others.
  }
  return undefined;
}

export function exitOf(child: ChildProcess): Promise<Exit> {
  return new Promise((resolve) => {
    child.on('exit', (code, signal) => {
      resolve({ code, signal });
    });
    child.on('error', (error) => {
      if (child.pid === undefined) resolve({ code: null, signal: null, error });
    });
  });
}

export function describeExit({ code, signal, error }: Exit): string {
  if (error) return `could not start (${error.message})`;
  return signal ? `was killed by ${signal}` : `exited with code ${code ?? 0}`;
}
