import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** The commit that a folder has checked out, with `-dirty` if its tracked files differ. Outside git there is none. */
export function gitCommit(folder: string): Promise<string | undefined> {
  const describe = ['describe', '--always', '--dirty', '--abbrev=40', '--exclude=*'];
  return promisify(execFile)('git', describe, { cwd: folder }).then(
    ({ stdout }) => stdout.trim(),
    () => undefined,
  );
}
