/** A job is started if no state leads back to it yet, and checked if one does. */
import { InputError } from '../../core/base/errors.ts';
import { writeJson } from '../../core/base/json.ts';
import { FAILURE, LATER, type Later, SKIP } from '../../dag/context.ts';
import type { TaskDefinition } from '../../dag/definition.ts';
import { hasMark } from '../../dag/handle.ts';
import type { Job, JobContext } from '../../dag/job.ts';
import { NEVER_STORED, type Services, type TryRequest } from '../sandbox.ts';
import type { AnyContext, Surroundings } from './create-context.ts';
import { failureOf } from './failure.ts';
import { resultOfMark } from './marks.ts';

type AnyJob = Job<unknown, unknown, AnyContext['interval']>;

function jobContext(
  ctx: AnyContext,
  { job: token = '', jobTimeout: timeoutMs = 0, inDoubt = false }: TryRequest,
  services: Services,
): JobContext<AnyContext['interval']> {
  return {
    ...ctx,
    token,
    timeoutMs,
    inDoubt,
    fail: (reason) => ({ [FAILURE]: true, reason }),
    findSecret: (value, what) => services.findSecret(writeJson(value, what) ?? 'null', what),
  };
}

function isMark(value: unknown): boolean {
  return [LATER, SKIP, FAILURE].some((mark) => hasMark(value, mark));
}

export async function callJob(
  { body }: TaskDefinition,
  base: AnyContext,
  request: TryRequest,
  { print, services }: Surroundings,
): Promise<unknown> {
  const job = body as AnyJob;
  const ctx = jobContext(base, request, services);
  const failedCall = (error: unknown): Later => {
    const { reason } = failureOf(error, print);
    return { ...ctx.later(), cause: 'error', reason: `Its last check failed: ${reason}` };
  };
  if (request.state !== undefined) {
    try {
      // Any falsy answer means "not yet", as a sensor's does.
      return await storable((await job.check(ctx, ctx.state)) || ctx.later(), services);
    } catch (error) {
      return failedCall(error);
    }
  }
  let started: unknown;
  try {
    started = await job.start(ctx);
  } catch (error) {
    // This call launched nothing, but an earlier one may have.
    if (request.inDoubt) return failedCall(error);
    throw error;
  }
  try {
    return await storable(isMark(started) ? started : ctx.later(undefined, started ?? null), services);
  } catch (error) {
    // Nothing could lead back to the job, so this is the last chance to stop it.
    await job.cancel(ctx, hasMark(started, LATER) ? (started as Later).state : started);
    throw error;
  }
}

/** Throws if the answer holds a state that cannot be saved. */
async function storable(answer: unknown, services: Services): Promise<unknown> {
  const result = resultOfMark(answer);
  const found =
    result?.kind === 'later' && result.state && (await services.findSecret(result.state, 'The state'));
  if (found) throw new InputError(`${found} ${NEVER_STORED}`);
  return answer;
}

/** A job that may have been started but was never recorded is started again under its key, to learn which it is. */
export async function cancelJob(
  { body }: TaskDefinition,
  base: AnyContext,
  request: TryRequest,
  { services }: Surroundings,
): Promise<unknown> {
  if (typeof body !== 'object' || Array.isArray(body)) return undefined;
  const job = body as AnyJob;
  const ctx = jobContext(base, request, services);
  let state = ctx.state;
  if (request.state === undefined) {
    state = (await job.start(ctx)) ?? null;
    if (isMark(state)) return hasMark(state, LATER) ? state : undefined;
  }
  const result = await job.cancel(ctx, state);
  return hasMark(result, LATER)
    ? { ...(result as Later), state: (result as Later).state ?? state }
    : undefined;
}
