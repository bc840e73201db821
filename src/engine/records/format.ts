/** How records and specs are written down. */
import { createHash } from 'node:crypto';

/** Raise it with any change that an older release would misread, and migrate older values in `decode`. */
const FORMAT = 1;

export function encode(value: unknown): string {
  return JSON.stringify({ format: FORMAT, value });
}

export function decode(text: string): unknown {
  const { format, value } = JSON.parse(text) as { format: number; value: unknown };
  if (format === FORMAT) return value;
  throw new Error(
    `The stored state has format ${format}, and this Millrace reads ${FORMAT}. Upgrade Millrace.`,
  );
}

export function hashOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 24);
}
