import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../core/base/errors.ts';
import { CHOOSE_PYTHON, interpreterOf } from '../../../runner/process/interpreter.ts';
import type { CheckedProject } from '../layer-source.ts';

const PRINT_VERSION = 'import sys; print("%d.%d" % sys.version_info[:2]); print(sys.executable)';
/** pyenv also takes the name of an environment there, and this machine's interpreter then follows it. */
const PINNED = /^\s*(?:cpython[-@]?|python)?((3\.\d+)(?:\.\d+)?)(?![\w./])/m;

export interface PythonVersion {
  /** As in `3.13`, or `3.13.2` if the project pins that. */
  wanted: string;
  /** As in `3.13`. Wheels and bytecode fit all of its patches. */
  minor: string;
  /** How uv finds such a Python that runs on this machine. */
  onThisMachine: string;
}

/** The version in `.python-version`, or else that of the interpreter with which the project was checked. */
export function pythonVersionOf({ root, settings }: CheckedProject): PythonVersion {
  const interpreter = interpreterOf(root, settings.python);
  const asked = spawnSync(interpreter, ['-I', '-c', PRINT_VERSION], { cwd: root, encoding: 'utf8' });
  if (asked.status !== 0)
    throw new InputError(`There is no Python that can be run as "${interpreter}". ${CHOOSE_PYTHON}`);
  const [own = '', path = ''] = asked.stdout.split('\n');
  const file = join(root, '.python-version');
  const [, wanted = own, minor = own] = PINNED.exec(existsSync(file) ? readFileSync(file, 'utf8') : '') ?? [];
  return { wanted, minor, onThisMachine: minor === own ? path : minor };
}
