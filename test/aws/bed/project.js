import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const inRepo = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** A folder outside the checkout, so that nothing in it can resolve the checkout's packages. */
export function openScratch() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'millrace-aws-')));
  return {
    /** A new folder that holds these files, given by path. */
    folder(files = {}) {
      const folder = mkdtempSync(join(root, 'folder-'));
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        writeFileSync(join(folder, path), text);
      }
      return folder;
    },
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}
