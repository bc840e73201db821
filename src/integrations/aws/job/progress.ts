/** One call of a job: it launches the work once, follows it, or stops it. */
import { backoff } from '../../../core/base/backoff.ts';
import { InputError } from '../../../core/base/errors.ts';
import { MINUTE, SECOND } from '../../../core/time/duration.ts';
import type { Failure, Later } from '../../../dag/context.ts';
import type { Call, Service, Status } from './service.ts';
import { type AwsError, isDenial, verdictOf } from './verdict.ts';

const HIDDEN_FOR = 30 * SECOND;
const WHILE_BUSY = { first: 10 * SECOND, most: 2 * MINUTE };
const SOON = 5 * SECOND;

/** It is saved beside the plan. With neither `id` nor `resting`, a launch may have been sent. */
export interface Progress {
  region: string;
  since: number;
  id?: string;
  /** No launch is under way, and none is sent until this has been taken off and saved. */
  resting?: boolean;
  /** When it was first seen that a launch had gone unanswered. */
  doubtedAt?: number;
  /** How many launches were accepted and then turned away. Each has used up its key. */
  turnedAway?: number;
  /** How often the service had no room. */
  waits?: number;
}

export interface Turn<Options, Plan, Client, Output> {
  service: Omit<Service<Options, Plan, Client, Output>, 'needs'>;
  call: Call<Options, Plan, Client>;
  state: Plan & Progress;
}

type AnyTurn<Output = unknown> = Turn<unknown, unknown, unknown, Output>;

export async function advance<Output>(turn: AnyTurn<Output>): Promise<Output | Later | Failure> {
  const { service, call, state } = turn;
  if (state.id !== undefined) return conclude(turn, await statusOf(turn, state.id));
  if (state.resting) return again(turn, 0, { resting: undefined });
  if (service.inDoubt === 'repeat' || !isInDoubt(turn)) return launch(turn);

  const found = await search(turn);
  if (found) return found;
  if (service.inDoubt === 'search') return again(turn, 0, { doubtedAt: undefined });
  return fail(
    turn,
    `The ${service.noun} may or may not have run, as its answer was lost. One try never starts it twice. Its token was ${call.key}.`,
  );
}

/** Gives nothing once the work is certainly not running. */
export async function halt(turn: AnyTurn): Promise<Later | undefined> {
  const { service, call, state } = turn;
  if (state.id === undefined) return state.resting ? undefined : search(turn, 0);
  const { is } = await statusOf(turn, state.id);
  if (is === 'going') await service.record?.stop(call, state.id);
  return is === 'going' || is === 'stopping' ? again(turn, SOON) : undefined;
}

/** The wait is spread out, so that many tasks that were throttled together do not come back together. */
export function whileBusy(turn: AnyTurn, words: string, change: Partial<Progress> = {}): Later {
  const { waits = 0 } = turn.state;
  const reason = `${turn.service.title} is busy: ${words}`;
  console.log('%s', reason);
  const wait = backoff(WHILE_BUSY, waits) * (0.5 + Math.random() / 2);
  return { ...again(turn, wait, { ...change, waits: waits + 1 }), reason };
}

function isInDoubt({ call, state }: AnyTurn): boolean {
  return call.ctx.inDoubt || state.doubtedAt !== undefined;
}

function again({ call: { ctx }, state }: AnyTurn, wait: number, change: Partial<Progress> = {}): Later {
  return ctx.later(new Date(ctx.now().getTime() + Math.round(wait)), { ...state, ...change });
}

function statusOf<Output>({ service, call }: AnyTurn<Output>, id: string): Promise<Status<Output>> {
  if (!service.record) throw new Error(`${service.title} keeps no record of ${id}.`);
  return service.record.status(call, id);
}

async function launch<Output>(turn: AnyTurn<Output>): Promise<Output | Later | Failure> {
  const { service, call } = turn;
  let answer: string | Status<Output>;
  try {
    answer = await service.launch(call);
  } catch (error) {
    return afterFailedLaunch(turn, error as AwsError);
  }
  return typeof answer === 'string' ? launched(turn, answer, SOON) : conclude(turn, answer);
}

function afterFailedLaunch(turn: AnyTurn, error: AwsError): Later | Failure {
  const { service, call } = turn;
  const isOurs = error instanceof InputError;
  const verdict = isOurs ? 'refused' : (service.verdictOf?.(error) ?? verdictOf(error));
  // The SDK repeats a request by itself, so an earlier attempt of this very call may have gone through.
  const mayRun = verdict === 'unknown' || isInDoubt(turn) || (error.$metadata?.attempts ?? 1) > 1;
  const change = mayRun ? { doubtedAt: call.ctx.now().getTime() } : { resting: true };
  if (verdict === 'busy') return whileBusy(turn, error.message, change);
  if (verdict === 'refused' && !(mayRun && (isOurs || isDenial(error))))
    return fail(turn, isOurs ? error.message : `${service.title} refused to start it: ${error.message}`);
  const reason = `The request to start the ${service.noun} failed: ${error.message}`;
  console.log('%s', reason);
  return { ...again(turn, 2 * SOON, change), cause: 'error', reason };
}

function launched(turn: AnyTurn, id: string, wait: number): Later {
  const url = turn.service.link(turn.state, id);
  console.log('%s', `Started the ${turn.service.noun} ${id}: ${url ?? ''}`);
  return { ...again(turn, wait, { id, doubtedAt: undefined, waits: undefined }), remote: { url } };
}

/** Looks for a launch that went unanswered. Gives nothing once it would have shown, or ended. */
async function search(turn: AnyTurn, wait = SOON): Promise<Later | undefined> {
  const { service, call, state } = turn;
  const id = await service.record?.find(call);
  if (id !== undefined) return launched(turn, id, wait);
  const now = call.ctx.now().getTime();
  const { doubtedAt = now } = state;
  const left = doubtedAt + ((await service.hiddenFor?.(call)) ?? HIDDEN_FOR) - now;
  if (left <= 0) return undefined;
  const reason = `The ${service.noun} may be running, as the request to start it went unanswered.`;
  return { ...again(turn, left, { doubtedAt }), reason };
}

async function conclude<Output>(
  turn: AnyTurn<Output>,
  status: Status<Output>,
): Promise<Output | Later | Failure> {
  const { service, call, state } = turn;
  const words = (how: string): string =>
    `The ${service.noun} ${how} ${status.state}. ${status.reason ?? ''}`.trim();
  switch (status.is) {
    case 'succeeded':
      return status.output();
    case 'failed':
      return fail(turn, words('ended as'));
    case 'turnedAway': {
      const turnedAway = (state.turnedAway ?? 0) + 1;
      const waited = { ...turn, state: { ...state, waits: turnedAway } };
      return whileBusy(waited, words('ended as'), { id: undefined, resting: true, turnedAway });
    }
    case 'going':
    case 'stopping':
      return { ...call.ctx.later(), reason: words('is') };
  }
}

function fail({ service, call, state }: AnyTurn, reason: string): Failure {
  const url = service.link(state, state.id);
  return call.ctx.fail(url === undefined ? reason : `${reason} See ${url}`);
}
