/** One Python file, imported once in a process that then forks for each try. */
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { relative } from 'node:path';
import { limits } from '../../core/base/limits.ts';
import { clip } from '../../core/base/words.ts';
import { formatDuration, MINUTE } from '../../core/time/duration.ts';
import { describeExit, type Exit } from '../spawn/spawn-marked.ts';
import { forkAt } from '../task/fork-link.ts';
import { converse, type Child, type Link } from '../wire/converse.ts';
import { judgeOfExits } from '../wire/early-exit.ts';
import type { DescribePython, PythonDescription } from '../wire/python-jobs.ts';
import { spawnLink } from './child.ts';
import { CHOOSE_PYTHON } from './interpreter.ts';

const IMPORT_LIMIT = MINUTE;
/** The shell's exit codes for a program that it cannot start. */
const NOT_STARTED: (number | null)[] = [126, 127];

/** All that an import depends on, but for the contents of files. */
export interface ServerPlan {
  interpreter: string;
  cwd: string;
  folder: string;
  source: string;
  pinned?: string;
  holds: DescribePython['holds'];
  variables: Record<string, string>;
}

export interface ForkServer {
  description: Promise<PythonDescription>;
  /** The socket of a process that may be forked. Ask only if the description has no failure. */
  socket(): Promise<string>;
  /** What the import printed, or why each try repeats it. It is given once. */
  takeLog(): string;
  /** It has died or failed, or a file that it read has changed. */
  isOutdated(): boolean;
  close(): Promise<unknown>;
}

interface Started {
  child: Child;
  socket: string;
  description: PythonDescription;
  printed: string;
}

export function startForkServer(plan: ServerPlan, newSocket: () => string, parent?: ForkServer): ForkServer {
  const { interpreter, cwd, folder, source, pinned, holds, variables } = plan;
  const file = relative(folder, source);
  const resultOfExit = judgeOfExits();
  const children: Child[] = [];
  let serving: Promise<Started> | undefined;
  let inService: Child | undefined;
  let stamps: [path: string, stamp: string | undefined][] = [];
  let log = '';
  let over = false;

  /** If its parent has failed, a process of its own will say why. */
  async function newProcess(): Promise<Link> {
    const address = await parent?.socket().catch(() => undefined);
    const fork =
      address === undefined ? undefined : await forkAt(address, { signal: () => AbortSignal.abort() });
    if (fork) return fork;
    const program = createRequire(import.meta.url).resolve('#python');
    const env = { PYTHONUNBUFFERED: '1', ...process.env, ...variables };
    return spawnLink([interpreter, program], { cwd, env, level: 'server' });
  }

  /** An import that is killed from outside is no fault of the file, and begins again. */
  async function start(only?: string[], losses = 0): Promise<Started> {
    const child = converse(await newProcess());
    const socket = newSocket();
    children.push(child);
    if (over) child.kill();
    const heard = { printed: '', tooSlow: false };
    const limit = setTimeout(() => {
      heard.tooSlow = true;
      child.kill();
    }, IMPORT_LIMIT);
    const end = await child.run(
      { type: 'describe', holds, source, folder, socket, variables, pinned, only },
      { log: (text) => (heard.printed = lastLines(heard.printed + text)) },
    );
    clearTimeout(limit);
    const { printed, tooSlow } = heard;
    if ('result' in end) return { child, socket, printed, description: end.result };
    const isLost = !tooSlow && !over && resultOfExit(end.exit).kind === 'lost';
    if (isLost && losses + 1 < limits.lostTries) return start(only, losses + 1);
    const failure = {
      message: tooSlow
        ? `Importing ${file} timed out after ${formatDuration(IMPORT_LIMIT)}. Move its work from the top level into a function.`
        : whyEnded(end.exit, printed),
    };
    return {
      child,
      socket,
      printed,
      description: { inputs: [], watched: [], libraries: [], unshareable: null, failure },
    };
  }

  function whyEnded(exit: Exit, printed: string): string {
    if (NOT_STARTED.includes(exit.code) && printed.startsWith('millrace:'))
      return `There is no Python that can be run as "${interpreter}". ${CHOOSE_PYTHON}`;
    const said = clip(printed.trim().split('\n').at(-1) ?? '', 300);
    return `"${interpreter}" ${describeExit(exit)} before it had imported ${file}. ${said}`.trim();
  }

  const isFit = ({ description }: Started): boolean =>
    !description.failure && description.unshareable === null;

  const began = Date.now();
  const first = start().then((started) => {
    const { inputs, watched, failure, unshareable } = started.description;
    stamps = [...new Set([...inputs, ...watched])].map((path) => [path, stampOf(path, began)]);
    log =
      unshareable && !failure
        ? `Importing ${file} ${unshareable}, so each try imports it anew. Do that in a function, and tries start sooner.\n`
        : started.printed;
    over ||= failure !== undefined;
    if (isFit(started)) inService = started.child;
    else started.child.kill();
    return started;
  });

  /** If forks cannot share the file, they share its libraries, or else only the interpreter. */
  async function findFit(): Promise<Started> {
    let started = await first;
    const { libraries } = started.description;
    for (const only of libraries.length > 0 ? [libraries, []] : [[]]) {
      if (isFit(started)) break;
      started.child.kill();
      started = await start(only);
    }
    inService = started.child;
    return started;
  }

  return {
    description: first.then(({ description }) => description),
    async socket() {
      const { socket, description } = await (serving ??= findFit());
      if (description.failure) throw new Error(description.failure.message);
      return socket;
    },
    takeLog() {
      const taken = log;
      log = '';
      return taken;
    },
    isOutdated: () =>
      over ||
      parent?.isOutdated() === true ||
      inService?.isUsable() === false ||
      stamps.some(([path, stamp]) => stampOf(path) !== stamp),
    close() {
      over = true;
      for (const child of children) child.kill();
      // One that is yet to start is killed as it does.
      return first.then(() => Promise.all(children.map((child) => child.ended)));
    },
  };
}

/** A file that changed after `readFrom` may have been read as it was before, so it gets no stamp. */
function stampOf(path: string, readFrom = Infinity): string | undefined {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return Math.floor(ctimeMs) > readFrom ? undefined : [ino, size, ctimeMs].join();
  } catch {
    return 'absent';
  }
}

/** It cuts at a line's end, as a piece of a secret would not be masked. */
function lastLines(text: string): string {
  if (text.length <= limits.logHeadCharacters) return text;
  return `[The start is cut.]${text.slice(-limits.logTailCharacters).replace(/^.*/, '')}`;
}
