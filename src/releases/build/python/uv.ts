import { spawnSync } from 'node:child_process';
import { InputError } from '../../../core/base/errors.ts';

const INSTALL_UV = 'https://docs.astral.sh/uv/getting-started/installation/';

export interface UvCall {
  /** uv reads its settings, such as private indexes, from the project in this folder. */
  cwd: string;
  /** What a failure means. uv's own words follow it. */
  failure: string;
  env?: Record<string, string>;
  input?: string;
}

/** Gives what uv printed. */
export function uv(args: readonly string[], { cwd, failure, env, input }: UvCall): string {
  const { status, stdout, stderr, error } = spawnSync('uv', ['--color=never', '--no-progress', ...args], {
    cwd,
    input,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (error && 'code' in error && error.code === 'ENOENT')
    throw new InputError(
      `This project has Python tasks. Millrace fetches their interpreter and packages with uv, and there is no uv on the PATH. Install it: ${INSTALL_UV}`,
    );
  if (status !== 0) throw new InputError(`${failure} uv says:\n${error?.message ?? stderr.trimEnd()}`);
  return stdout;
}
