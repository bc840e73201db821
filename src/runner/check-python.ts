/** Imports the Python files that tasks name, to find their mistakes before any try does. */
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import { messageOf } from '../core/base/errors.ts';
import type { Mistake, PythonUse } from './inspect/inspection.ts';
import { secretsIn } from './masking/environment-secrets.ts';
import { createMasker } from './masking/masker.ts';
import type { ForkServers, PythonPlace } from './process/fork-servers.ts';
import { ownVariables, requirePassable } from './task/command-line.ts';
import type { Secrets } from './try-services.ts';

/** A machine that only checks a project, such as CI's, may well lack its secrets. */
const STAND_IN = 'unknown';

const inTurn = pLimit(availableParallelism());

export async function checkPython(
  uses: readonly PythonUse[],
  servers: ForkServers,
  place: PythonPlace,
  secrets: Pick<Secrets, 'exposed'> & { get(name: string): Promise<string | undefined> },
): Promise<{ mistakes: Mistake[]; inputs: string[] }> {
  if (uses.length === 0) return { mistakes: [], inputs: [] };
  const masker = createMasker();
  for (const [, secret] of [...secretsIn(process.env), ...(secrets.exposed?.() ?? [])]) masker.add(secret);
  async function secretNamed(name: string): Promise<string> {
    const secret = await secrets.get(name).catch(() => undefined);
    if (secret !== undefined) masker.add(secret);
    return secret ?? STAND_IN;
  }

  async function check(use: Omit<PythonUse, 'declared'>): Promise<{ mistake?: Mistake; inputs: string[] }> {
    const loan = servers.lend(place);
    try {
      const variables = await ownVariables(use, secretNamed);
      requirePassable([], variables);
      return await loan.check({ file: use.file, name: use.name, variables });
    } catch (error) {
      return { mistake: { message: messageOf(error) }, inputs: [] };
    } finally {
      loan.release();
    }
  }

  // Tasks that are made in a loop often differ only in `env`, and an import for each would take minutes.
  const checks = new Map<string, ReturnType<typeof check>>();
  const found = await Promise.all(
    uses.map(async ({ declared, ...use }) => {
      const key = JSON.stringify([use.file, use.name, Object.keys(use.env ?? {}), use.secrets]);
      const checked = checks.get(key) ?? inTurn(() => check(use));
      checks.set(key, checked);
      return { declared, ...(await checked) };
    }),
  );
  return {
    inputs: [...new Set(found.flatMap(({ inputs }) => inputs))],
    mistakes: found.flatMap(({ declared, mistake }) => {
      if (!mistake) return [];
      const inPython = mistake.file && { file: resolve(place.root, mistake.file), line: mistake.line };
      return { ...declared, ...inPython, message: masker.text(mistake.message) };
    }),
  };
}
