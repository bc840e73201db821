import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isUtf8 } from 'node:buffer';
import { InputError } from '../../core/base/errors.ts';
import { requireExactJson } from '../../core/base/json.ts';
import type { TaskDefinition } from '../../dag/definition.ts';
import type { Context } from '../../dag/context.ts';
import type { ShellOptions } from '../../dag/options.ts';
import { SKIP_CODE, variablesOf } from '../../dag/variables.ts';
import type { Services } from '../sandbox.ts';
import {
  describeKilled,
  endLeftovers,
  LEFTOVER_PATIENCE,
  PATIENCE_AFTER_FAILURE,
  sendSignal,
} from '../spawn/leftovers.ts';
import { thisMoment } from '../spawn/new-processes.ts';
import { describeExit, exitOf, newMark, spawnHeir, spawnMarked, type Exit } from '../spawn/spawn-marked.ts';
import { argumentsOf, ownVariables, requirePassable, USE_A_FILE } from './command-line.ts';
import { stagingPath, type AnyContext, type Surroundings } from './create-context.ts';
import { CommandFailure } from './failure.ts';
import { checkOutputSize } from './output-json.ts';
import { lineEndMistakes } from './windows-line-ends.ts';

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
  around: Surroundings,
): Promise<unknown> {
  const { services, print } = around;
  const options = task.options as ShellOptions;
  const command = task.body as string | string[];
  const cwd = resolve(options.cwd ?? '.');
  if (!existsSync(cwd)) throw new InputError(`Its cwd, ${cwd}, does not exist.`);
  // A later step's script may yet be written or mended by an earlier step.
  const [firstMistake] = lineEndMistakes(command, cwd);
  if (firstMistake) throw new InputError(firstMistake);
  const inputs = await services.inputsFile();
  const folder = dirname(inputs);
  const files = { MILLRACE_INPUTS: inputs, MILLRACE_OUTPUT: join(folder, 'output.json') };
  const updates = ctx.updates.length > 0 ? join(folder, 'updates.json') : undefined;
  if (updates) writeFileSync(updates, JSON.stringify(ctx.updates));
  const staged = options.publish && (await stage(await options.publish(ctx as Context), services));
  const variables = {
    ...(await ownVariables(options, ctx.secret)),
    ...variablesOf(ctx),
    MILLRACE_CONF: JSON.stringify(ctx.conf),
    ...files,
    ...(updates && { MILLRACE_UPDATES: updates }),
    ...(staged && { MILLRACE_PUBLISH: staged.path }),
  };
  const argv = argumentsOf(command, folder);
  requirePassable(argv, variables);

  const env = { PYTHONUNBUFFERED: '1', ...process.env, PWD: cwd, ...variables };
  const { exit, killed } = await runToItsEnd(argv, { cwd, env }, around);
  if (exit.code === SKIP_CODE && killed.length === 0)
    return ctx.skip(`The command exited with code ${SKIP_CODE}.`);
  if (isContent(exit)) {
    if (killed.length > 0)
      throw new InputError(
        `The command ${describeKilled(killed)}. End the command with "wait", or stop what it starts.`,
      );
    const output = readOutput(files.MILLRACE_OUTPUT, print);
    const published = await staged?.publish();
    return output === undefined ? published : output;
  }
  const mistake = lineEndMistakes(command, cwd).find(Boolean);
  if (task.kind === 'sensor' && !mistake && exit.code !== null && exit.code < CANNOT_RUN_CODE)
    return { ...ctx.later(), reason: `It waits for its command to exit with 0, and not with ${exit.code}.` };
  const cause = USUAL_CAUSES.get(exit.code);
  const hint = mistake ? `. ${mistake}` : cause ? `, which usually means that ${cause}.` : '.';
  throw new CommandFailure(`The command ${describeExit(exit)}${hint}`);
}

async function stage(
  target: string,
  services: Services,
): Promise<{ path: string; publish(): Promise<string> }> {
  const path = await stagingPath(services, target);
  return {
    path,
    publish() {
      if (statSync(path, { throwIfNoEntry: false })?.isFile()) return services.publish(target, path);
      throw new InputError(
        `Nothing to publish at ${target}: the command must write one file at $MILLRACE_PUBLISH.`,
      );
    },
  };
}

function isContent({ code }: Exit): boolean {
  return code === 0 || code === SKIP_CODE;
}

/** Resolves once nothing of the command runs any more. `killed` names what did not end by itself. */
async function runToItsEnd(
  argv: readonly string[],
  options: { cwd: string; env: NodeJS.ProcessEnv },
  around: Surroundings,
): Promise<{ exit: Exit; killed: string[] }> {
  const signal = around.signal();
  signal.throwIfAborted();
  const since = thisMoment();
  // A mark of its own costs a shell, and is needed only to tell its processes from others.
  const shared = around.guard?.isAlone() ? around.guard.mark : undefined;
  let command = shared === undefined ? undefined : spawnHeir(argv, options);
  const mark = (command && shared) ?? newMark('command');
  try {
    command ??= spawnMarked(argv, { ...options, level: 'command', mark });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'E2BIG') throw error;
    throw new InputError(
      `The command's arguments and variables together are more than the system takes. ${USE_A_FILE}`,
    );
  }
  const { pid: group } = command;
  if (group === undefined) return { exit: await exitOf(command), killed: [] };
  const askToEnd = (): void => void sendSignal(-group, 'SIGTERM');
  around.guard?.spawned();
  around.guard?.cover(group);
  signal.addEventListener('abort', askToEnd);
  const exit = await exitOf(command);
  signal.removeEventListener('abort', askToEnd);
  const patience = isContent(exit) ? LEFTOVER_PATIENCE : PATIENCE_AFTER_FAILURE;
  const killed = await endLeftovers({ group, mark, since }, patience, signal);
  around.guard?.cover(undefined);
  return { exit, killed: signal.aborted ? [] : killed };
}

function readOutput(file: string, print: Surroundings['print']): unknown {
  if (!existsSync(file)) return undefined;
  checkOutputSize(statSync(file).size);
  const bytes = readFileSync(file);
  if (!isUtf8(bytes))
    throw new InputError(
      'What the command wrote to $MILLRACE_OUTPUT is not UTF-8. It may be Latin-1 or UTF-16: write UTF-8.',
    );
  const text = new TextDecoder().decode(bytes).trim();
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
  requireExactJson(text, '$MILLRACE_OUTPUT');
  return output;
}
