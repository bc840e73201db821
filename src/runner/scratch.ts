/** The folders for tries' temporary files. They lie side by side, as each level of folders would cost a short command a tenth of its time. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskRef } from '../core/run/run.ts';
import { slugOf } from '../engine/records/logs.ts';

export function newScratch(root: string, ref: TaskRef): string {
  if (!existsSync(root)) mkdirSync(root, { recursive: true });
  return mkdtempSync(join(root, `${slugOf(ref)}-`));
}

export function removeScratch(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
}

/** Those of all a task's tries. */
export function removeScratchOf(root: string, ref: TaskRef): void {
  const slug = slugOf(ref);
  for (const name of existsSync(root) ? readdirSync(root) : [])
    if (name.startsWith(slug)) removeScratch(join(root, name));
}
