import { mkdir, open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';

export async function syncPath(path: string): Promise<void> {
  const handle = await open(path, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Moves a synced file into place in one step, and makes the move survive a power cut. */
export async function moveDurably(from: string, to: string): Promise<void> {
  const created = await mkdir(dirname(to), { recursive: true });
  await rename(from, to);
  for (let folder = dirname(to); ; folder = dirname(folder)) {
    await syncPath(folder);
    if (created === undefined || folder === dirname(created)) return;
  }
}
