import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const CHOOSE_PYTHON =
  'Name an interpreter in $MILLRACE_PYTHON or in the config\'s "python", or make a .venv in the project.';

/** A name is looked for in `$PATH`. A path starts at the project's folder, and may be that of a virtual environment. */
export function interpreterOf(root: string, configured: string | undefined): string {
  const isEnvironment = (path: string): boolean => existsSync(join(resolve(root, path), 'pyvenv.cfg'));
  const given = process.env.MILLRACE_PYTHON?.trim() ?? '';
  const wanted = given === '' ? (configured ?? (isEnvironment('.venv') ? '.venv' : 'python3')) : given;
  if (isEnvironment(wanted)) return resolve(root, wanted, 'bin/python');
  return wanted.includes('/') ? resolve(root, wanted) : wanted;
}
