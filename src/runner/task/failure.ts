import { inspect } from 'node:util';
import { InputError } from '../../core/base/errors.ts';
import type { TryResult } from '../sandbox.ts';
import { withoutOwnFrames } from '../stack.ts';

const CAUSES_TOLD = 3;

/** A command's exit code says little, so the runner adds its last lines. */
export class CommandFailure extends InputError {}

/** Carries a try's result out of a body that has already logged what there is to say. */
export class TryEnded extends Error {
  readonly result: TryResult;

  constructor(result: TryResult) {
    super();
    this.result = result;
  }
}

export function failureOf(
  error: unknown,
  print: (text: string) => void,
): Extract<TryResult, { kind: 'failed' }> {
  if (error instanceof CommandFailure) return { kind: 'failed', reason: error.message, quotesLog: true };
  const plain = error instanceof InputError;
  print(`${plain ? error.message : withoutOwnFrames(inspect(error))}\n`);
  return { kind: 'failed', reason: plain ? error.message : describe(error) };
}

/** With its causes: a failed `fetch` or connection says what went wrong only there. */
export function describe(thrown: unknown, depth = 0): string {
  if (!(thrown instanceof Error)) return typeof thrown === 'string' ? thrown : inspect(thrown);
  const own = [thrown.name !== 'Error' && thrown.name, thrown.message].filter(Boolean).join(': ');
  const cause: unknown = thrown instanceof AggregateError ? thrown.errors[0] : thrown.cause;
  const because = cause instanceof Error && depth < CAUSES_TOLD ? describe(cause, depth + 1) : '';
  return own.includes(because) ? own : `${own} (${because})`;
}
