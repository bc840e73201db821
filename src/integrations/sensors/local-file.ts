import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Context, Interval } from '../../dag/context.ts';
import { type PerRun, valueFor } from '../per-run.ts';

export interface FoundFile {
  path: string;
  size: number;
  modified: string;
}

/** A check for `d.sensor` that finds a file of at least `minBytes`. Only its absence means "not yet": a denial is an error. */
export function localFile<I extends Interval | null>(
  file: PerRun<string, I>,
  { minBytes = 0 } = {},
): (ctx: Context<I>) => Promise<FoundFile | undefined> {
  return async (ctx) => {
    const path = resolve(await valueFor(file, ctx));
    try {
      const { size, mtime } = await stat(path);
      return size >= minBytes ? { path, size, modified: mtime.toISOString() } : undefined;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
      throw error;
    }
  };
}
