import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { MillraceProps } from '../props.ts';
import type { PackageReply, PackageRequest, Packages } from './package-request.ts';

const MAIN = fileURLToPath(new URL('../../bundled/infra/packaging/main.js', import.meta.url));

/**
 * Checks the project and builds each function's folder, for as long as `use` needs to stage them.
 * A constructor cannot wait, and loading DAG files must, so the work is done in a process of its own.
 */
export function withPackages<Result>(props: MillraceProps, use: (packages: Packages) => Result): Result {
  const dags = props.dags === undefined ? undefined : resolve(props.dags);
  if (dags === undefined && props.packages?.length)
    throw new Error('"packages" is for the DAGs of "dags", and there are none.');
  const request: PackageRequest = {
    dags,
    root: props.root === undefined ? dags && dirname(dags) : resolve(props.root),
    otherDags: props.otherDags?.map((folder) => resolve(folder)) ?? [],
    packages: props.packages ?? [],
    cpu: props.architecture?.name === 'x86_64' ? 'x64' : 'arm64',
    into: realpathSync(mkdtempSync(join(tmpdir(), 'millrace-synth-'))),
  };
  try {
    const output = execFileSync(process.execPath, [MAIN, JSON.stringify(request)], {
      stdio: ['ignore', 'pipe', 'inherit'],
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    const reply = JSON.parse(output) as PackageReply;
    if ('refusal' in reply)
      throw new Error(`Millrace cannot deploy ${props.dags ?? 'this stack'}:\n${reply.refusal}`);
    return use(reply);
  } finally {
    rmSync(request.into, { recursive: true, force: true });
  }
}
