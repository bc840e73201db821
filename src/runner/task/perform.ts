/** One call of a user's code, in the place where that code is loaded. */
import { inspect } from 'node:util';
import { InputError } from '../../core/base/errors.ts';
import { normalId } from '../../core/base/ids.ts';
import type { Conf } from '../../dag/context.ts';
import { fullId, type TaskDefinition } from '../../dag/definition.ts';
import { isHandle } from '../../dag/handle.ts';
import type { DagOptions, TaskOptions } from '../../dag/options.ts';
import { pythonFunctionOf } from '../../dag/python-function.ts';
import { missingCode, type TryRequest, type TryResult } from '../sandbox.ts';
import { actionCode } from './action-code.ts';
import { createContext, type AnyContext, type Notes, type Surroundings } from './create-context.ts';
import type { Definitions } from './definitions.ts';
import { failureOf, TryEnded } from './failure.ts';
import { resultOfMark } from './marks.ts';
import { outputJson } from './output-json.ts';
import { parseConf } from './parse-conf.ts';
import { callJob, cancelJob } from './remote-job.ts';
import { definitionOf, idForRun, withCodeIds } from './renamed.ts';
import { runShell } from './run-shell.ts';
import { callTrigger } from './trigger-conf.ts';

export type Performer = (request: TryRequest, around: Surroundings) => Promise<TryResult>;

/** It never rejects. */
export async function perform(
  code: Definitions,
  request: TryRequest,
  given: Surroundings,
): Promise<TryResult> {
  const { call } = request;
  const dag = code.dags.get(request.dag);
  const task = definitionOf(code, request.dag, request.task);
  const around = withCodeIds(dag, given);
  try {
    const performer = (call ? dag : task)?.performer as Performer | undefined;
    if (performer && !(call?.kind === 'callback' && call.level === 'config'))
      return await performer(request, around);
    if (call && call.kind !== 'cancel') {
      const action = actionCode(code, request, call, around);
      await action?.();
      return action ? { kind: 'succeeded' } : missingCode(request);
    }
    if (!task) return missingCode(request);
    const notes: Notes = { publishing: new Set() };
    const schema = (dag?.options as DagOptions | undefined)?.conf;
    const asStored = (): Conf => JSON.parse(request.conf) as Conf;
    // A job must be cancelled even if a newer schema refuses the conf that started it.
    const conf = schema
      ? await (call ? parseConf(schema, request.conf).catch(asStored) : parseConf(schema, request.conf))
      : asStored();
    const groups = dag?.groups ?? [];
    const exists = (id: string): boolean =>
      code.tasks.has(`${request.dag}/${id}`) || groups.some((group) => group.id === id);
    const idOf = (name: string): string => fullId(normalId(name), task.group, exists);
    const ctx = createContext(request, conf, around, notes, idOf);
    if (call) return resultOfMark(await cancelJob(task, ctx, request, around)) ?? { kind: 'succeeded' };
    const result = await work(task, ctx, request, around);
    if (notes.publishing.size > 0) await Promise.all(notes.publishing);
    const marked = resultOfMark(result);
    if (marked?.kind === 'later' && notes.waitingFor) marked.reason ||= `It waits for ${notes.waitingFor}.`;
    const chosen = (): Promise<string[]> =>
      Promise.all(idsOf(result, idOf).map((id) => idForRun(dag, id, around.services)));
    const ended = marked ?? (await verified(task, ctx, task.kind === 'branch' ? await chosen() : result));
    return notes.fingerprint ? { ...ended, trace: { fingerprint: notes.fingerprint } } : ended;
  } catch (error) {
    if (error instanceof TryEnded) return error.result;
    // The runner logs its own reason for stopping a try.
    const stopped = around.signal().aborted && error === around.signal().reason;
    return failureOf(error, stopped ? () => undefined : around.print);
  }
}

async function work(
  task: TaskDefinition,
  ctx: AnyContext,
  request: TryRequest,
  around: Surroundings,
): Promise<unknown> {
  const { kind, body } = task;
  if (kind === 'trigger' && !body) return callTrigger(task, ctx);
  const python = pythonFunctionOf(task);
  if (typeof body !== 'function' && !python)
    return kind === 'job' ? callJob(task, ctx, request, around) : runShell(task, ctx, around);
  const result = await (python
    ? (await import('./call-python.ts')).callPython(task, python, ctx, around)
    : (body as (ctx: AnyContext) => unknown)(ctx));
  return kind === 'sensor' && !result ? ctx.later() : result;
}

async function verified(task: TaskDefinition, ctx: AnyContext, result: unknown): Promise<TryResult> {
  const output = outputJson(result);
  const { verify } = task.options as TaskOptions<unknown, AnyContext['interval']>;
  if (!verify) return { kind: 'succeeded', output };
  const verdict = await verify(ctx, output === undefined ? undefined : JSON.parse(output));
  if (verdict === false) throw new InputError('Its verify returned false.');
  return { kind: 'succeeded', output, verified: resultOfMark(verdict) === undefined };
}

function idsOf(choice: unknown, idOf: (name: string) => string): string[] {
  return [choice ?? []].flat().map((name: unknown) => {
    if (isHandle(name)) return name.id;
    if (typeof name === 'string') return idOf(name);
    throw new InputError(`A branch must return the ids of the children to follow, not ${inspect(name)}.`);
  });
}
