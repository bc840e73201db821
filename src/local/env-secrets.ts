import { statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, NotFoundError } from '../core/base/errors.ts';
import { readText } from '../runner/read-text.ts';
import type { Secrets } from '../runner/try-services.ts';
import { variableFor } from '../runner/variable-for.ts';
import { parseEnvFile, type Setting } from './env-file.ts';

/**
 * Secrets from the environment, or else from the project's `.env`, which is read anew each time.
 * `named` holds the names of the secrets that the project is known to use.
 */
export function envSecrets(root: string, named: Iterable<string> = []): Secrets {
  const file = join(root, '.env');
  return {
    exposed: () =>
      [...named].flatMap((name): [string, string][] => {
        const secret = inEnvironment(name);
        return secret === undefined ? [] : [[name, secret]];
      }),
    async get(name) {
      const inherited = inEnvironment(name);
      if (inherited !== undefined) return inherited;
      // A folder of that name is a Python environment.
      const isThere = statSync(file, { throwIfNoEntry: false })?.isDirectory() === false;
      const { settings, strayLines } = parseEnvFile(isThere ? await readText(file) : '');
      const secret = valueIn(settings, name) ?? valueIn(settings, variableFor(name));
      if (secret !== undefined) return secret;
      const stray = strayLines[0] ? ` Line ${strayLines[0]} of .env is not of the form NAME=value.` : '';
      throw new NotFoundError(
        `There is no secret "${name}". Set ${variableFor(name)} in the environment or in .env.${stray}`,
      );
    },
  };
}

function inEnvironment(name: string): string | undefined {
  return [name, variableFor(name)]
    .map((variable) => process.env[variable])
    .find((value) => typeof value === 'string' && value !== '');
}

/** A mistake in another secret's line does not stand in this one's way. */
function valueIn(settings: readonly Setting[], variable: string): string | undefined {
  const own = settings.filter(({ name, value, mistake }) => name === variable && (value !== '' || mistake));
  for (const { line, mistake } of own)
    if (mistake) throw new InputError(`Line ${line} of .env: the value of ${variable} ${mistake}.`);
  const [first] = own;
  const rival = own.find(({ value }) => value !== first?.value);
  if (first && rival)
    throw new InputError(
      `Lines ${first.line} and ${rival.line} of .env give ${variable} different values. Keep one.`,
    );
  return first?.value;
}
