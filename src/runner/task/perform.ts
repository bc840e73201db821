import { inspect } from 'node:util';
import { normalId } from '../../core/ids.ts';
import { InputError } from '../../core/input-error.ts';
import { SKIP, type Skip } from '../../dag/context.ts';
import type { TaskDefinition } from '../../dag/definition.ts';
import { hasMark, isHandle } from '../../dag/handle.ts';
import type { TaskOptions } from '../../dag/options.ts';
import type { TryRequest, TryResult } from '../sandbox.ts';
import { withoutOwnFrames } from '../stack.ts';
import { type AnyContext, createContext, type Surroundings } from './create-context.ts';
import { outputJson } from './output-json.ts';
import { runShell } from './run-shell.ts';

const CAUSES_TOLD = 3;

/** Does a task's work, then its `verify`. It never rejects. */
export async function perform(
  task: TaskDefinition,
  request: TryRequest,
  around: Surroundings,
): Promise<TryResult> {
  const publishing = new Set<Promise<string>>();
  const ctx = createContext(request, around, publishing);
  try {
    const result = await (typeof task.body === 'function'
      ? (task.body as (ctx: AnyContext) => unknown)(ctx)
      : runShell(task, ctx, around));
    if (publishing.size > 0) await Promise.all(publishing);
    if (hasMark(result, SKIP)) return { kind: 'skipped', reason: describe((result as Skip).reason) };

    const output = outputJson(task.kind === 'branch' ? idsOf(result) : result);
    const { verify } = task.options as TaskOptions<unknown, AnyContext['interval']>;
    if (!verify) return { kind: 'succeeded', output };
    const verdict = await verify(ctx, output === undefined ? undefined : JSON.parse(output));
    if (verdict === false) throw new InputError('Its verify returned false.');
    return { kind: 'succeeded', output, verified: !hasMark(verdict, SKIP) };
  } catch (error) {
    // The runner logs its own reason for stopping a try.
    const stopped = ctx.signal.aborted && error === ctx.signal.reason;
    return failureOf(error, stopped ? () => undefined : around.print);
  }
}

export function failureOf(error: unknown, print: (text: string) => void): TryResult {
  const plain = error instanceof InputError;
  print(`${plain ? error.message : withoutOwnFrames(inspect(error))}\n`);
  return { kind: 'failed', reason: plain ? error.message : describe(error) };
}

/** With its causes: a failed `fetch` or connection says what went wrong only there. */
function describe(thrown: unknown, depth = 0): string {
  if (!(thrown instanceof Error)) return typeof thrown === 'string' ? thrown : inspect(thrown);
  const own = [thrown.name !== 'Error' && thrown.name, thrown.message].filter(Boolean).join(': ');
  const cause: unknown = thrown instanceof AggregateError ? thrown.errors[0] : thrown.cause;
  const because = cause instanceof Error && depth < CAUSES_TOLD ? describe(cause, depth + 1) : '';
  return own.includes(because) ? own : `${own} (${because})`;
}

function idsOf(choice: unknown): string[] {
  return [choice ?? []].flat().map((name: unknown) => {
    if (isHandle(name)) return name.id;
    if (typeof name === 'string') return normalId(name);
    throw new InputError(`A branch must return the ids of the children to follow, not ${inspect(name)}.`);
  });
}
