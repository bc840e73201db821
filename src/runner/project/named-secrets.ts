import { readFile } from 'node:fs/promises';
import type { LoadedFile } from './file-loader.ts';

/** As in `ctx.secret('name')`, and in the `secret` of a connection, a sensor or a callback. */
const NAMING = /\b(?:secret|tokenSecret)["']?\s*[(:]\s*["'`]([^"'`\s]+)["'`]/g;

/** The secrets that a file is known to use, before any of its tasks has asked for one. */
export async function secretsNamedIn({ bundle, inputs, secrets = [] }: LoadedFile): Promise<string[]> {
  const python = inputs
    .filter((input) => input.endsWith('.py'))
    .map((file) => readFile(file, 'utf8').catch(() => ''));
  const code = (await Promise.all([bundle ? readFile(bundle.path, 'utf8') : '', ...python])).join('\n');
  return [...secrets, ...[...code.matchAll(NAMING)].map(([, name = '']) => name)];
}
