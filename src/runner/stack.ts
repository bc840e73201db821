/** Points errors at the user's own code. */
import { fileURLToPath } from 'node:url';
import type { Site } from '../dag/definition.ts';

const OWN_CODE = fileURLToPath(new URL('..', import.meta.url));
const FRAME = /^\s+at (?:.*? \()?(?:async )?(.+?):(\d+):\d+\)?(?: \{)?$/;

function usersFrame(line: string): { file: string; line: number } | undefined {
  const [, place, number] = FRAME.exec(line) ?? [];
  const file = place?.startsWith('file:') ? fileURLToPath(place) : place;
  if (!file || file.startsWith('node:') || file.startsWith(OWN_CODE)) return undefined;
  return { file, line: Number(number) };
}

export function withoutOwnFrames(stack: string): string {
  return stack
    .split('\n')
    .filter((line) => !FRAME.test(line) || line.endsWith('{') || usersFrame(line))
    .join('\n');
}

/** The innermost line of the user's project that an error passed through. */
export function placeOf(error: unknown): { file: string; line?: number } | undefined {
  const frames = error instanceof Error ? (error.stack ?? '').split('\n').map(usersFrame) : [];
  return frames.find((frame) => frame && !frame.file.includes('/node_modules/'));
}

export function placeOfSite(site: Site): { file: string; line?: number } | undefined {
  return site instanceof Error ? placeOf(site) : site;
}
