import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../../core/input-error.ts';
import type { TaskDefinition } from '../../dag/definition.ts';
import type { ShellOptions } from '../../dag/options.ts';
import { inexactInteger } from '../inexact-integer.ts';
import { SKIP_CODE, variablesOf } from '../../dag/variables.ts';
import { describeExit, spawnGuarded } from '../process/spawn-guarded.ts';
import { variableFor } from '../variable-for.ts';
import type { AnyContext, Surroundings } from './create-context.ts';
import { checkOutputSize } from './output-json.ts';

/** From this code up, it is the shell that reports trouble. Below it, a sensor's command says "not yet". */
const CANNOT_RUN_CODE = 126;
const USUAL_CAUSES = new Map<number | null, string>([
  [126, 'a file is not executable'],
  [127, 'a program was not found'],
  [141, 'a reader such as head left a pipe early. Every step of a pipe must succeed'],
]);

/** Runs a shell task's command. Values reach it as variables and files, and are never pasted into it. */
export async function runShell(
  task: TaskDefinition,
  ctx: AnyContext,
  { services, print }: Surroundings,
): Promise<unknown> {
  const options = task.options as ShellOptions;
  const cwd = resolve(options.cwd ?? '.');
  if (!existsSync(cwd)) throw new InputError(`Its cwd, ${cwd}, does not exist.`);
  const folder = await services.scratch();
  const files = {
    MILLRACE_INPUTS: join(folder, 'inputs.json'),
    MILLRACE_OUTPUT: join(folder, 'output.json'),
  };
  writeFileSync(files.MILLRACE_INPUTS, await services.inputs());
  const env = {
    PYTHONUNBUFFERED: '1',
    ...process.env,
    ...(await ownVariables(options, ctx)),
    ...variablesOf(ctx),
    MILLRACE_CONF: JSON.stringify(ctx.conf),
    ...files,
  };

  // With -e and pipefail, a step that fails in the middle of a line fails the task.
  const argv =
    typeof task.body === 'string'
      ? ['bash', '-e', '-o', 'pipefail', '-c', task.body]
      : (task.body as string[]);
  ctx.signal.throwIfAborted();
  const command = spawnGuarded(argv, { cwd, env, level: 'command' });
  ctx.signal.addEventListener('abort', command.askToEnd);
  const exit = await command.ended;
  ctx.signal.removeEventListener('abort', command.askToEnd);

  if (exit.code === SKIP_CODE) return ctx.skip(`The command exited with code ${SKIP_CODE}.`);
  if (task.kind === 'sensor' && exit.code !== null && exit.code > 0 && exit.code < CANNOT_RUN_CODE)
    return ctx.later();
  if (exit.code === 0) return readOutput(files.MILLRACE_OUTPUT, print);
  const cause = USUAL_CAUSES.get(exit.code);
  const hint = cause ? `, which usually means that ${cause}` : '';
  throw new InputError(`The command ${describeExit(exit)}${hint}.`);
}

async function ownVariables(
  { env = {}, secrets = {} }: ShellOptions,
  ctx: AnyContext,
): Promise<NodeJS.ProcessEnv> {
  const variables: NodeJS.ProcessEnv = {};
  for (const [name, value] of Object.entries(env)) if (value !== undefined) variables[name] = String(value);
  for (const [key, name] of Object.entries(secrets)) {
    variables[Array.isArray(secrets) ? variableFor(name) : key] = await ctx.secret(name);
  }
  return variables;
}

function readOutput(file: string, print: Surroundings['print']): unknown {
  if (!existsSync(file)) return undefined;
  checkOutputSize(statSync(file).size);
  const text = new TextDecoder().decode(readFileSync(file)).trim();
  let output: unknown;
  try {
    output = text === '' ? undefined : JSON.parse(text);
  } catch {
    // The parser's message quotes a piece of the text, and a piece of a secret would not be masked.
    print(`$MILLRACE_OUTPUT holds: ${text}\n`);
    throw new InputError(
      'What the command wrote to $MILLRACE_OUTPUT is not JSON. Write one value, with strings in double quotes and no NaN.',
    );
  }
  const inexact = inexactInteger(text);
  if (inexact)
    throw new InputError(
      `$MILLRACE_OUTPUT holds ${inexact}, too large to keep exactly. Write it as a string.`,
    );
  return output;
}
