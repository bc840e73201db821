/** One job in a fork of a Python server, which is stopped with its try. */
import { converse } from '../wire/converse.ts';
import { judgeOfExits } from '../wire/early-exit.ts';
import type { JobResult } from '../wire/protocol.ts';
import type { CallAirflow, CallPython } from '../wire/python-jobs.ts';
import type { Surroundings } from './create-context.ts';
import { TryEnded } from './failure.ts';
import { forkAt } from './fork-link.ts';

const resultOfExit = judgeOfExits();

/** `leftovers` names what it left running, and what had to be killed. Throws `TryEnded` if the fork ends without an answer. */
export async function runInFork<J extends CallPython | CallAirflow>(
  socket: string,
  job: J,
  services: object,
  around: Pick<Surroundings, 'guard' | 'signal' | 'print'>,
): Promise<{ answer: JobResult<J>; leftovers: string[] }> {
  const fork = await forkAt(socket, around);
  if (!fork)
    throw new TryEnded({
      kind: 'lost',
      cause: 'died',
      reason: 'Its Python process died before the task began.',
    });
  const child = converse(fork);
  const signal = around.signal();
  const stop = (): void => child.stop('It was stopped.');
  try {
    if (signal.aborted) child.kill();
    signal.addEventListener('abort', stop);
    const end = await child.run(job, { services, log: around.print });
    if ('exit' in end) throw new TryEnded(resultOfExit(end.exit));
    return { answer: end.result, leftovers: signal.aborted ? [] : fork.killed };
  } finally {
    signal.removeEventListener('abort', stop);
    fork.close();
  }
}
