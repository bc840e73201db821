/** Has a fork server make a process for one try. */
import { randomUUID } from 'node:crypto';
import { constants, openSync, unlinkSync } from 'node:fs';
import { connect, Socket } from 'node:net';
import { constants as system } from 'node:os';
import { createInterface } from 'node:readline';
import { endLeftovers, LEFTOVER_PATIENCE, PATIENCE_AFTER_FAILURE, sendSignal } from '../spawn/leftovers.ts';
import { thisMoment } from '../spawn/new-processes.ts';
import { type Exit, newMark } from '../spawn/spawn-marked.ts';
import type { Link } from '../wire/converse.ts';
import type { FromChild } from '../wire/protocol.ts';
import type { ForkNews, ForkOpening } from '../wire/python-jobs.ts';
import type { Surroundings } from './create-context.ts';

export interface Fork extends Link {
  /** The names of the processes that it left running, and that had to be killed. */
  killed: string[];
  /** Lets go of a fork that has finished its job. */
  close(): void;
}

/** Resolves to nothing if the server has died. */
export function forkAt(
  address: string,
  { guard, signal }: Pick<Surroundings, 'guard' | 'signal'>,
): Promise<Fork | undefined> {
  const [token, mark, since] = [randomUUID(), newMark('command'), thisMoment()];
  const socket = connect(address);
  const write = (message: object): void => void socket.write(`${JSON.stringify(message)}\n`);
  // With no word from its server, a fork was killed along with it.
  let exit: Exit = { code: null, signal: 'SIGKILL' };
  let hear: ((message: FromChild) => void) | undefined;
  let patience = PATIENCE_AFTER_FAILURE;
  let [alive, released] = [true, false];
  let settle: () => void = () => undefined;
  const gone = new Promise<void>((resolve) => (settle = resolve)).then(() => (alive = false));
  socket.on('error', () => undefined).on('close', settle);

  function linkTo(group: number, pipe: string): Fork {
    const fd = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
    unlinkSync(pipe);
    const output = new Socket({ fd, writable: false }).unref();
    // A fork that idles, or sleeps on the virtual clock, must not keep a user's test from ending.
    socket.unref();
    const killed: string[] = [];
    guard?.cover(group);
    return {
      token,
      output,
      killed,
      send(message) {
        write(message);
        // Python reads nothing while a task runs.
        if (message.type === 'abort') sendSignal(-group, 'SIGTERM');
      },
      listen: (listener) => (hear = listener),
      isAlive: () => alive,
      kill() {
        // Whoever kills it waits for its end.
        socket.ref();
        if (alive) sendSignal(group, 'SIGKILL');
      },
      ended: gone.then(async () => {
        if (!released) killed.push(...(await endLeftovers({ group, mark, since }, patience, signal())));
        return exit;
      }),
      close() {
        released = true;
        socket.unref().destroy();
        output.destroy();
        guard?.cover(undefined);
      },
    };
  }

  write({ token, mark, guardMark: guard?.mark } satisfies ForkOpening);
  return new Promise((resolve) => {
    void gone.then(() => resolve(undefined));
    const lines = createInterface({ input: socket }).on('error', () => undefined);
    lines.on('line', (line) => {
      const message = messageIn(line);
      if (message?.type === 'forked') resolve(linkTo(message.pid, message.output));
      else if (message?.type === 'exited') {
        exit = exitWith(message.status);
        // A process that the task forked may hold the socket open.
        socket.destroy();
      } else if (message) {
        if (message.type === 'done' && !('kind' in message.result && message.result.kind === 'raised'))
          patience = LEFTOVER_PATIENCE;
        hear?.(message);
      }
    });
  });
}

/** A fork that is killed may leave half a line. */
function messageIn(line: string): FromChild | ForkNews | undefined {
  try {
    return line === '' ? undefined : (JSON.parse(line) as FromChild | ForkNews);
  } catch {
    return undefined;
  }
}

function exitWith(status: number): Exit {
  const [signal] = Object.entries(system.signals).find(([, number]) => number === -status) ?? [];
  return signal ? { code: null, signal: signal as NodeJS.Signals } : { code: status, signal: null };
}
