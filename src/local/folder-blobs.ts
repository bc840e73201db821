import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Blobs } from '../engine/ports/blobs.ts';
import { moveDurably } from '../runner/durable-file.ts';

export function folderBlobs(root: string): Blobs {
  return {
    async put(key, text) {
      const draft = join(root, `.${randomUUID()}`);
      await mkdir(root, { recursive: true });
      try {
        await writeFile(draft, text, { flush: true });
        await moveDurably(draft, join(root, key));
      } catch (error) {
        await rm(draft, { force: true });
        throw error;
      }
    },
    async get(key) {
      const path = join(root, key);
      return existsSync(path) ? readFile(path, 'utf8') : undefined;
    },
  };
}
