/** Installs the wheels of the stack's platform into a virtual environment of this machine's. */
import { realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import glob from 'fast-glob';
import type { PythonVersion } from './python-version.ts';
import type { Requirements } from './requirements.ts';
import { uv } from './uv.ts';

/** That of Amazon Linux 2023, on which Lambda runs. The workers' image has a later one. */
const GLIBC = '2_34';

/** Gives the interpreter that it is made from. The scripts that are installed in it will work wherever it is moved. */
export function createEnvironment(root: string, version: PythonVersion, folder: string): string {
  uv(['venv', '--relocatable', '--no-project', `--python=${version.onThisMachine}`, folder], {
    cwd: root,
    failure: `Python ${version.minor} could not be found for this machine, which needs it to prepare the packages.`,
  });
  return realpathSync(join(folder, 'bin/python'));
}

export interface Installation {
  root: string;
  requirements: Requirements;
  version: PythonVersion;
  cpu: string;
  /** The virtual environment. */
  folder: string;
}

/** It leaves only the packages' own files, so the environment no longer runs. */
export function installPackages({ root, requirements, version, cpu, folder }: Installation): void {
  const before = glob
    .sync('**', { cwd: folder, dot: true, onlyFiles: false, objectMode: true, followSymbolicLinks: false })
    .flatMap(({ path, dirent }) => (dirent.isDirectory() ? [] : path));
  const python = `--python=${join(folder, 'bin/python')}`;
  const forTarget = [python, `--python-platform=${cpu}-manylinux_${GLIBC}`, '--link-mode=hardlink'];
  const call = {
    cwd: root,
    env: { UV_PROJECT_ENVIRONMENT: folder },
    failure: `The Python packages could not be installed. Each needs a wheel for Python ${version.minor} on Linux (${cpu}), as nothing can be compiled for the stack here.`,
  };
  const pipInstall = ['pip', 'install', ...forTarget, '--only-binary=:all:'];

  if ('lockFolder' in requirements) {
    const locked = uv(['export', python, '--locked', '--no-dev', '--no-hashes', '--no-annotate'], {
      ...call,
      failure: 'The packages of uv.lock could not be read.',
    });
    uv(['sync', ...forTarget, '--frozen', '--no-dev', '--no-build', '--no-install-local'], call);
    // `uv sync` would refuse the project's own packages, which have no wheels and need none.
    const local = (locked.match(/^(-e |\.|\/|file:).*/gm) ?? []).map((line) =>
      /^-e |\.(whl|tar\.gz|zip)( |$)/.test(line) ? line : `-e ${line}`,
    );
    if (local.length > 0)
      uv([...pipInstall, '--no-deps', '-r', '-'], {
        ...call,
        cwd: requirements.lockFolder,
        input: local.join('\n'),
      });
  } else if (requirements.lists.length > 0) uv([...pipInstall, ...requirements.lists], call);

  for (const path of [...before, '.lock']) rmSync(join(folder, path), { force: true });
}
