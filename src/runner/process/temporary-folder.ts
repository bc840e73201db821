import { spawn } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new folder. Should this process be killed before it calls `remove`, a guard removes the folder. */
export function temporaryFolder(under = tmpdir()): { path: string; remove: () => void } {
  const path = realpathSync(mkdtempSync(join(under, 'millrace-')));
  const guard = spawn('/bin/sh', ['-c', 'read -r _; rm -rf "$1"', 'millrace', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.unref();
  return {
    path,
    remove() {
      rmSync(path, { recursive: true, force: true });
      guard.stdin.end();
    },
  };
}
