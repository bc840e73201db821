/** Python in a simulation. It runs for real, with the test's own folder as the project's. */
import { InputError } from '../core/base/errors.ts';
import { formatMistake, mergeAlike } from '../runner/inspect/inspection.ts';
import { pythonUsesOf } from '../runner/inspect/python-uses.ts';
import { createForkServers, type PythonLoan } from '../runner/process/fork-servers.ts';
import { checkPython } from '../runner/check-python.ts';
import type { Definitions } from '../runner/task/definitions.ts';

/** All simulations share them. They end with this process, and do not keep it from ending. */
export const servers = createForkServers();

export function lendPython(interpreter: string | undefined): PythonLoan {
  return servers.lend({ root: process.cwd(), interpreter });
}

/** Gives the code back, if each Python function that has no stub can be called. */
export async function withPythonChecked<Code extends Definitions>(
  code: Code,
  secrets: Readonly<Record<string, string>>,
): Promise<Code> {
  const uses = [...code.tasks].flatMap(([key, task]) =>
    pythonUsesOf(key.slice(0, -String(task.id).length - 1), [task]),
  );
  const place = { root: process.cwd(), interpreter: code.config?.python };
  const { mistakes } = await checkPython(uses, servers, place, {
    get: (name) => Promise.resolve(secrets[name]),
  });
  if (mistakes.length > 0) throw new InputError(mergeAlike(mistakes).map(formatMistake).join('\n'));
  return code;
}
