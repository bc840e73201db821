import { appendFileSync } from 'node:fs';

const HELD_CHARACTERS = 256 * 1024;

/** Writes a new file, and holds little more than one value at a time. Each value is JSON text, and a missing one is null. */
export async function writeJsonObject(
  path: string,
  keys: readonly string[],
  values: AsyncIterable<string | undefined>,
): Promise<void> {
  let [held, at] = ['{', 0];
  for await (const value of values) {
    held += `${at > 0 ? ',' : ''}${JSON.stringify(keys[at++])}:${value ?? 'null'}`;
    if (held.length < HELD_CHARACTERS) continue;
    appendFileSync(path, held);
    held = '';
  }
  appendFileSync(path, `${held}}`);
}
