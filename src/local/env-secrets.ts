import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { InputError } from '../core/input-error.ts';
import { readText } from '../runner/read-text.ts';
import type { Secrets } from '../runner/try-services.ts';
import { variableFor } from '../runner/variable-for.ts';

/** Secrets from the environment, or else from the project's `.env`, which is read anew each time. */
export function envSecrets(root: string): Secrets {
  const file = join(root, '.env');
  return {
    async get(name) {
      const variable = variableFor(name);
      const names = [name, variable, variable.toUpperCase()];
      const findIn = (source: NodeJS.Dict<string>): string | undefined =>
        names.map((one) => source[one]).find(isFilled);
      const secret = findIn(process.env) ?? findIn(existsSync(file) ? parse(await readText(file)) : {});
      if (secret !== undefined) return secret;
      throw new InputError(`There is no secret "${name}". Set ${variable} in the environment or in .env.`);
    },
  };
}

function isFilled(value: unknown): boolean {
  return typeof value === 'string' && value !== '';
}
