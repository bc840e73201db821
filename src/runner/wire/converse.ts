/** Our end of the wire to one process, whatever its language and however it was started. */
import type { Readable } from 'node:stream';
import { messageOf } from '../../core/base/errors.ts';
import type { Exit } from '../spawn/spawn-marked.ts';
import { endOfOutput, type FromChild, type Job, type JobResult, type ToChild } from './protocol.ts';

/** How long a task has between the abort of its signal and the end of its process. */
const GRACE_MS = 2000;

/** A process that speaks the wire. */
export interface Link {
  /** It marks the end of each job's output with this. */
  token: string;
  output: Readable | null;
  /** A message to a process that has just died goes nowhere, and `ended` tells of that. */
  send(message: ToChild): void;
  /** False from the moment that it is known to have ended. */
  isAlive(): boolean;
  listen(hear: (message: FromChild) => void): void;
  kill: () => void;
  /** Resolves once it has ended, with all that it started. */
  ended: Promise<Exit>;
}

export interface JobHooks {
  /** The functions that the job may ask for, by name. */
  services?: object;
  began?(): void;
  log?(text: string): void;
}

/** A job's result, or else how the process ended before it gave one. */
export type JobEnd<J extends Job> = { result: JobResult<J> } | { exit: Exit };

export interface Child {
  /** Resolves once the job has ended cleanly, or else the child has ended with all that it started. */
  run<J extends Job>(job: J, hooks: JobHooks): Promise<JobEnd<J>>;
  stop(reason: string): void;
  kill(): void;
  isUsable(): boolean;
  ended: Promise<Exit>;
}

interface Current {
  hooks: JobHooks;
  source: string;
  done?: Extract<FromChild, { type: 'done' }>;
  outputEnded?: boolean;
  resolve(end: JobEnd<Job>): void;
}

export function converse(link: Link): Child {
  const { output } = link;
  const marker = endOfOutput(link.token);
  const loaded = new Set<string>();
  let current: Current | undefined;
  let usable = true;
  let unread = '';
  let grace: NodeJS.Timeout | undefined;

  const isUsable = (): boolean => usable && link.isAlive();

  function kill(): void {
    usable = false;
    link.kill();
  }

  function finishIfDone(): void {
    if (!current?.done || !current.outputEnded) return;
    if (!isUsable() || !current.done.clean) {
      kill();
      return;
    }
    const finished = current;
    const { result } = current.done;
    current = undefined;
    finished.resolve({ result });
  }

  async function answer({ ask, service, args }: Extract<FromChild, { type: 'ask' }>): Promise<void> {
    try {
      const services = current?.hooks.services as Record<string, (...args: unknown[]) => unknown> | undefined;
      link.send({ type: 'reply', ask, value: await services?.[service]?.(...args) });
    } catch (error) {
      link.send({ type: 'reply', ask, error: messageOf(error) });
    }
  }

  link.listen((message) => {
    if (!current) return;
    if (message.type === 'ask') void answer(message);
    else if (message.type === 'loaded') {
      loaded.add(current.source);
      current.hooks.began?.();
    } else if (message.type === 'done') {
      current.done = message;
      finishIfDone();
    }
  });

  output?.setEncoding('utf8').on('data', (chunk: string) => {
    const text = unread + chunk;
    const end = text.indexOf(marker);
    const lastZero = text.lastIndexOf('\0');
    const cut =
      end >= 0 ? end : lastZero >= 0 && marker.startsWith(text.slice(lastZero)) ? lastZero : text.length;
    unread = end >= 0 ? '' : text.slice(cut);
    if (!current || current.outputEnded) return;
    if (cut > 0) current.hooks.log?.(text.slice(0, cut));
    current.outputEnded = end >= 0;
    finishIfDone();
  });

  const ended = link.ended.then(async (exit) => {
    // Its last output may still be in the pipe. A process that escaped the guard could hold that open.
    if (current && output && !output.closed) {
      await new Promise((resolve) => {
        clearTimeout(grace);
        grace = setTimeout(resolve, GRACE_MS);
        output.on('close', resolve);
      });
    }
    clearTimeout(grace);
    output?.destroy();
    current?.resolve(current.done ? { result: current.done.result } : { exit });
    return exit;
  });

  return {
    run: <J extends Job>(job: J, hooks: JobHooks) =>
      new Promise<JobEnd<J>>((resolve) => {
        current = { hooks, source: job.source, resolve: resolve as Current['resolve'] };
        link.send(job);
        if (loaded.has(job.source)) hooks.began?.();
      }),
    stop(reason) {
      if (!isUsable()) return;
      usable = false;
      link.send({ type: 'abort', reason });
      grace = setTimeout(kill, GRACE_MS);
    },
    kill,
    isUsable,
    ended,
  };
}
