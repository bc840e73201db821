import { InputError, messageOf } from '../core/input-error.ts';
import { inexactInteger } from '../runner/inexact-integer.ts';

export function readJson(option: string, typed: string | undefined): unknown {
  const inexact = typed && inexactInteger(typed);
  if (inexact)
    throw new InputError(`${option} holds ${inexact}, too large to keep exactly. Write it as a string.`);
  try {
    return typed === undefined ? undefined : JSON.parse(typed.trim());
  } catch (error) {
    throw new InputError(
      `${option} is not JSON: ${messageOf(error)}. Use straight double quotes, and no comment or trailing comma: ${option} '{"region": "eu"}'.`,
    );
  }
}
