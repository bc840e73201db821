/** The fork servers of one runner. None is started until a Python file is asked for. */
import { existsSync } from 'node:fs';
import { tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../core/base/errors.ts';
import { suggest } from '../../core/base/words.ts';
import { MINUTE } from '../../core/time/duration.ts';
import { formatMistake, type Mistake } from '../inspect/inspection.ts';
import type { ForkAddress, PythonWish } from '../wire/python-jobs.ts';
import { type ForkServer, type ServerPlan, startForkServer } from './fork-server.ts';
import { interpreterOf } from './interpreter.ts';
import { temporaryFolder } from './temporary-folder.ts';

/** Longer than the usual time between a sensor's checks. */
const IDLE_LIMIT = 2 * MINUTE;
/** One with pandas holds about a fifth of this. */
const MEMORY_FOR_EACH_IDLE = 512 * 1024 * 1024;
/** The system takes about a hundred bytes in the path of a socket, of which ours need thirty. */
const LONGEST_TEMPORARY_PATH = 60;

export interface PythonPlace {
  /** The project's folder, where tasks run. */
  root: string;
  /** A folder with copies of its Python files, which are imported in their place. */
  pinned?: string;
  /** The config's `python`. */
  interpreter?: string;
}

/** A hold on the servers that one try or one check uses. None of them is ended before `release`. */
export interface PythonLoan {
  /** Why the function cannot be called, if it cannot, and the user's files that it is made of. */
  check(wish: PythonWish): Promise<{ mistake?: Mistake; inputs: string[] }>;
  /** Throws that mistake, if there is one. What the import printed goes to `log`. */
  address(wish: PythonWish, log: (text: string) => void): Promise<ForkAddress>;
  release(): void;
}

export interface ForkServers {
  lend(place: PythonPlace): PythonLoan;
  close(): Promise<unknown>;
}

interface Held {
  key: string;
  server: ForkServer;
  /** Its server was forked from this one's, which it uses until it has ended. */
  parent?: Held;
  users: number;
  idle?: NodeJS.Timeout;
}

export function createForkServers(): ForkServers {
  /** The one that was used last comes last. */
  const current = new Map<string, Held>();
  const open = new Set<ForkServer>();
  let sockets: ReturnType<typeof temporaryFolder> | undefined;
  let socketsMade = 0;
  let mostIdle: number | undefined;
  let closed = false;

  function newSocket(): string {
    sockets ??= temporaryFolder(Buffer.byteLength(tmpdir()) > LONGEST_TEMPORARY_PATH ? '/tmp' : tmpdir());
    return join(sockets.path, String(++socketsMade));
  }

  function retire(held: Held): void {
    if (current.get(held.key) === held) current.delete(held.key);
    clearTimeout(held.idle);
    if (held.users > 0) return;
    void held.server.close().then(() => {
      const { server, parent } = held;
      if (open.delete(server) && parent && --parent.users === 0) retire(parent);
    });
  }

  function begin(key: string, plan: ServerPlan, ofParent?: ServerPlan): Held {
    const parent = ofParent && take(ofParent);
    return { key, server: startForkServer(plan, newSocket, parent?.server), parent, users: 0 };
  }

  function take(plan: ServerPlan, ofParent?: ServerPlan): Held {
    if (closed) throw new Error('Its runner has stopped.');
    const key = JSON.stringify(plan);
    const known = current.get(key);
    if (known?.server.isOutdated()) retire(known);
    const held = current.get(key) ?? begin(key, plan, ofParent);
    open.add(held.server);
    current.delete(key);
    current.set(key, held);
    clearTimeout(held.idle);
    held.users++;
    return held;
  }

  function give(held: Held): void {
    if (--held.users > 0) return;
    if (current.get(held.key) !== held) return retire(held);
    held.idle = setTimeout(() => retire(held), IDLE_LIMIT).unref();
    mostIdle ??= Math.ceil(
      Math.min(totalmem(), process.constrainedMemory() || Infinity) / MEMORY_FOR_EACH_IDLE,
    );
    const idle = [...current.values()].filter(({ users }) => users === 0);
    for (const oldest of idle.slice(0, -mostIdle)) retire(oldest);
  }

  function lend({ root, pinned, interpreter }: PythonPlace): PythonLoan {
    const taken: Held[] = [];

    async function look({
      file,
      name,
      variables,
      parent,
    }: PythonWish): Promise<{ server?: ForkServer; mistake?: Mistake; inputs: string[] }> {
      const source = join(root, file);
      const holds = name === undefined ? 'airflow' : 'functions';
      if (![pinned ?? root, root].some((folder) => existsSync(join(folder, file))))
        return {
          inputs: [source],
          mistake: { message: `There is no file ${file}. Its path starts at the project's folder, ${root}.` },
        };
      const plan: ServerPlan = {
        interpreter: interpreterOf(root, interpreter),
        cwd: root,
        folder: root,
        pinned,
        source,
        holds,
        variables,
      };
      // A parent holds no code of the project, and so serves every release.
      const held = take(
        plan,
        parent && {
          ...plan,
          pinned: undefined,
          source: join(root, parent.file),
          variables: parent.variables,
        },
      );
      taken.push(held);
      const { failure, functions = {}, inputs } = await held.server.description;
      const found = { server: held.server, inputs: [source, ...inputs] };
      if (failure) return { ...found, mistake: { ...failure, line: failure.line ?? undefined } };
      if (name === undefined || functions[name] === true) return found;
      const message = Object.hasOwn(functions, name)
        ? `"${name}" in ${file} must take one argument, ctx. Give any other a default.`
        : `${file} has no function "${name}". ${suggest(name, Object.keys(functions))}`;
      return { ...found, mistake: { message } };
    }

    return {
      check: look,
      async address(wish, log) {
        const { server, mistake } = await look(wish);
        log(server?.takeLog() ?? '');
        if (mistake || !server) throw new InputError(mistake && formatMistake(mistake));
        return { socket: await server.socket(), source: join(root, wish.file), folder: root };
      },
      release: () => taken.splice(0).forEach(give),
    };
  }

  return {
    lend,
    async close() {
      closed = true;
      await Promise.all([...open].map((server) => server.close()));
      sockets?.remove();
    },
  };
}
