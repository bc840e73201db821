import { InputError, messageOf } from '../core/input-error.ts';

export function readConf(typed: string | undefined): unknown {
  try {
    return typed === undefined ? undefined : JSON.parse(typed.trim());
  } catch (error) {
    throw new InputError(
      `--conf is not JSON: ${messageOf(error)}. Keys and strings need straight double quotes: --conf '{"region": "eu"}'.`,
    );
  }
}
