/** Starts a child process that speaks the wire, under a guard. */
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { fileURLToPath } from 'node:url';
import { exitOf, type MarkedOptions, newMark, spawnMarked } from '../spawn/spawn-marked.ts';
import { type Child, converse, type Link } from '../wire/converse.ts';
import type { FromChild } from '../wire/protocol.ts';
import { startGuard } from './guard.ts';

const MAIN = fileURLToPath(new URL('child-main.js', import.meta.url));
/** Both let a bundle pass for the user's own files: in stack traces, and in `import.meta.resolve`. */
const NODE_FLAGS = ['--enable-source-maps', '--experimental-import-meta-resolve'];

/** An `inspector` gets ready to inspect bundles while it waits for its first job. */
export function startChild(cwd: string, role: 'inspector' | 'worker'): Child {
  return converse(spawnLink([process.execPath, ...NODE_FLAGS, MAIN, role], { cwd, level: 'child' }));
}

/** The program's last two arguments are its token and its mark. */
export function spawnLink(argv: readonly string[], options: Omit<MarkedOptions, 'mark'>): Link {
  const token = randomUUID();
  const mark = newMark(options.level);
  const child = spawnMarked([...argv, token, mark], { ...options, mark });
  const guard = child.pid === undefined ? undefined : startGuard({ group: child.pid, mark });
  let alive = true;
  if (options.level === 'server') {
    // An idle one must not keep a user's test from ending.
    for (const handle of [child, child.channel, child.stdout as Socket | null]) handle?.unref();
  }
  child.on('message', (message: FromChild) => {
    if (message.type === 'command') guard?.cover(message.group);
  });
  return {
    token,
    output: child.stdout,
    send: (message) => void child.send(message, () => undefined),
    listen: (hear) => void child.on('message', hear),
    isAlive: () => alive,
    kill() {
      child.ref();
      child.kill('SIGKILL');
    },
    ended: exitOf(child).then(async (exit) => {
      alive = false;
      await guard?.strike();
      return exit;
    }),
  };
}
