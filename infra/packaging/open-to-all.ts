import { chmodSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** A package keeps its files' modes, and Lambda runs as a user who owns none of them. */
export function openToAll(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    // A link is left alone, as it may lead to the project's own files.
    if (entry.isDirectory()) openToAll(path);
    else if (entry.isFile()) chmodSync(path, statSync(path).mode & 0o100 ? 0o755 : 0o644);
  }
}
