/** A Python function as a task's body. It gives what a TypeScript function would, so the same rules follow. */
import { InputError } from '../../core/base/errors.ts';
import { limits } from '../../core/base/limits.ts';
import { LATER, type Later } from '../../dag/context.ts';
import type { TaskDefinition } from '../../dag/definition.ts';
import type { PythonOptions } from '../../dag/options.ts';
import type { PythonFunction } from '../../dag/python-function.ts';
import { formatMistake } from '../inspect/inspection.ts';
import { describeKilled } from '../spawn/leftovers.ts';
import type { PythonAnswer } from '../wire/python-jobs.ts';
import { ownVariables, requirePassable } from './command-line.ts';
import type { AnyContext, Surroundings } from './create-context.ts';
import { TryEnded } from './failure.ts';
import { factsOf, lendContext } from './python-context.ts';
import { runInFork } from './run-in-fork.ts';

const LIMITS = { bytes: limits.outputBytes, depth: limits.jsonDepth };

export async function callPython(
  task: TaskDefinition,
  wanted: PythonFunction,
  ctx: AnyContext,
  around: Surroundings,
): Promise<unknown> {
  const variables = await ownVariables(task.options as PythonOptions, ctx.secret);
  requirePassable([], variables);
  const { socket, ...place } = await around.python({ ...wanted, variables });
  const { services, unwritten } = lendContext(ctx, around.services);
  const job = {
    type: 'call',
    holds: 'functions',
    ...place,
    name: wanted.name,
    context: factsOf(ctx),
    limits: LIMITS,
  } as const;
  const { answer, leftovers } = await runInFork(socket, job, services, around);
  const value = valueOf(answer, task, ctx);
  if (leftovers.length > 0)
    throw new InputError(`It ${describeKilled(leftovers)}. Wait for what it starts, or stop it.`);
  for (const target of unwritten.values())
    throw new InputError(`Nothing to publish at ${target}: write "with ctx.publish(target) as path:".`);
  return value;
}

function valueOf(answer: PythonAnswer, { kind }: TaskDefinition, ctx: AnyContext): unknown {
  const parsed = (json: string | undefined): unknown => json && JSON.parse(json);
  switch (answer.kind) {
    case 'returned':
      return kind === 'sensor' && !answer.truthy ? false : parsed(answer.json);
    case 'skipped':
      return ctx.skip(answer.reason);
    case 'later':
      return { ...answer, [LATER]: true, state: parsed(answer.state) } satisfies Later;
    case 'refused':
      throw new InputError(answer.reason);
    case 'raised':
      // Its traceback is in the log already.
      throw new TryEnded({
        kind: 'failed',
        reason: formatMistake({ ...answer, line: answer.line ?? undefined }),
      });
  }
}
