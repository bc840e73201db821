import { posix } from 'node:path';

/** Whether a path in an archive names something below the folder that it is unpacked in. */
export function isBelowTop(path: string): boolean {
  return path.split('/').every((part) => !['', '.', '..'].includes(part));
}

/** Whether a link leads to somewhere in its layer. It may climb only at its start, so that no other link can lead it out. */
export function staysInside(path: string, link: string): boolean {
  const descent = link.replace(/^(\.\.?\/)+/, '');
  return isBelowTop(descent) && isBelowTop(posix.join(posix.dirname(path), link));
}
