/** Its message says all that a user needs, so no stack is shown. */
export class ExplainedError extends Error {}

/** A mistake in what a user typed or wrote. Its message names the cause and the fix. */
export class InputError extends ExplainedError {
  override readonly name: string = 'InputError';
}

/** The input is well formed, but names a DAG, run, task or try that does not exist. */
export class NotFoundError extends InputError {
  override readonly name: string = 'NotFoundError';
}

/** What a preview showed no longer holds. */
export class ChangedError extends InputError {
  override readonly name: string = 'ChangedError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
