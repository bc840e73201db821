/** What the system is given to start a shell task: its arguments and its variables. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../core/base/errors.ts';
import { enforceLimit } from '../../core/base/limits.ts';
import type { ShellOptions } from '../../dag/options.ts';
import { SMALLER_ITEMS } from '../../dag/variables.ts';
import { variableFor } from '../variable-for.ts';
import { withUnixLineEnds } from './windows-line-ends.ts';

/** The most that Linux takes in one argument or variable. */
const WORD_BYTES = 128 * 1024 - 1;
export const USE_A_FILE = 'Pass large values in a file, or as the output of a parent task.';

export function argumentsOf(command: string | readonly string[], folder: string): readonly string[] {
  if (typeof command !== 'string') return command;
  // With -e and pipefail, a step that fails in the middle of a line fails the task.
  const bash = ['bash', '-e', '-o', 'pipefail'];
  const script = withUnixLineEnds(command);
  if (Buffer.byteLength(script) <= WORD_BYTES) return [...bash, '-c', script];
  const file = join(folder, 'command.sh');
  writeFileSync(file, script);
  return [...bash, file];
}

export async function ownVariables(
  { env = {}, secrets = {} }: Pick<ShellOptions, 'env' | 'secrets'>,
  secretNamed: (name: string) => Promise<string>,
): Promise<Record<string, string>> {
  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) if (value !== undefined) variables[name] = String(value);
  const secretOf = new Map<string, string>();
  for (const [key, name] of Object.entries(secrets)) {
    const secret = await secretNamed(name);
    const variable = Array.isArray(secrets) ? variableFor(name) : key;
    const rival = secretOf.get(variable);
    if (rival !== undefined && variables[variable] !== secret) {
      throw new InputError(
        `The secrets "${rival}" and "${name}" would both set $${variable}. Write secrets: { VARIABLE: 'secret name' }.`,
      );
    }
    secretOf.set(variable, name);
    variables[variable] = secret;
    // A name that will do for a variable as it stands, such as `http_proxy`, is set too.
    if (Array.isArray(secrets) && /^[A-Za-z_]\w*$/.test(name)) variables[name] = secret;
  }
  return variables;
}

/** The system's own refusal would not say which one it is. */
export function requirePassable(argv: readonly string[], variables: Record<string, string>): void {
  const words = [
    ...argv.map((word, at) => [`argument ${at} of the command`, word] as const),
    ...Object.entries(variables).map(([name, value]) => [`$${name}`, `${name}=${value}`] as const),
  ];
  for (const [what, word] of words) {
    enforceLimit(
      Buffer.byteLength(word),
      WORD_BYTES,
      `bytes in ${what}`,
      what === '$MILLRACE_ITEM' ? SMALLER_ITEMS : USE_A_FILE,
    );
    if (word.includes('\0'))
      throw new InputError(`There is a NUL character in ${what}, which no program can be given.`);
  }
}
