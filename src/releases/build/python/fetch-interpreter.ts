import { readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PythonVersion } from './python-version.ts';
import { uv } from './uv.ts';

/** Fetches a Python for the stack's platform, which need not run here, and gives its folder. */
export function fetchInterpreter(root: string, version: PythonVersion, cpu: string, scratch: string): string {
  const into = realpathSync(scratch);
  const name = `cpython-${version.wanted}-linux-${cpu}-gnu`;
  uv(['python', 'install', '--no-bin', `--install-dir=${into}`, name], {
    cwd: root,
    failure: `Python ${version.wanted} could not be fetched for Linux on ${cpu}.`,
  });
  const found = readdirSync(into, { withFileTypes: true }).find(
    (one) => one.isDirectory() && one.name.startsWith('cpython-'),
  );
  const folder = join(into, found?.name ?? name);
  const library = join(folder, `lib/python${version.minor}`);
  const inLibrary = (pattern: RegExp): string[] =>
    readdirSync(library).flatMap((one) => (pattern.test(one) ? join(library, one) : []));

  const unused = [
    ...['share', 'lib/pkgconfig'].map((path) => join(folder, path)),
    ...inLibrary(/^(test|idlelib|turtledemo|site-packages|config-.*)$/),
  ];
  for (const path of unused) rmSync(path, { recursive: true, force: true });
  // uv writes the folder's path into these, which would make each build differ from the last.
  for (const file of inLibrary(/^_sysconfig/))
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(folder, '/install'));
  return folder;
}
