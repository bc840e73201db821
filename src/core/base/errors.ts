/** Its message says all that a user needs, so no stack is shown. */
export class ExplainedError extends Error {}

/** A mistake in what a user typed or wrote. Its message names the cause and the fix. */
export class InputError extends ExplainedError {
  override readonly name: string = 'InputError';
  /** The input that is at fault, where that is known, so that a form can show the message beside it. */
  declare about?: string;
}

/** Runs the check of one input, and notes that any mistake is about that. */
export function checking<Value>(input: string, check: () => Value): Value {
  try {
    return check();
  } catch (error) {
    if (error instanceof InputError) error.about = input;
    throw error;
  }
}

/** The input is well formed, but names a DAG, run, task or try that does not exist. */
export class NotFoundError extends InputError {
  override readonly name: string = 'NotFoundError';
}

/** What a preview showed no longer holds. */
export class ChangedError extends InputError {
  override readonly name: string = 'ChangedError';
}

/** Something that was stored is missing, or is no longer what was written. Trying again will not help. */
export class DamageError extends ExplainedError {
  override readonly name: string = 'DamageError';
}

/** For a `catch` that can do without what is damaged. Any other error goes on. */
export function damageOf(error: unknown): DamageError {
  if (error instanceof DamageError) return error;
  throw error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
