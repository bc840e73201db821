/** A deferred task's trigger runs for a short while at each call of the try, and holds no slot in between. */
import { MINUTE, SECOND } from '../../core/time/duration.ts';
import type { Jobs, Resume } from './jobs.ts';
import type { Deferral } from './supervisor.ts';

/** A trigger that neither fires nor sleeps, as one that reads a stream, is begun anew after this long. */
const SECONDS_A_CALL = 30;
const SHORTEST_GAP = 5 * SECOND;
const MOST_SKIPS = 32;
const ONLY_WAITS = /^airflow\.providers\.standard\.triggers\.temporal\.(DateTime|TimeDelta)Trigger$/;

export interface Deferred {
  class: string;
  arguments: string;
  resume: Resume;
  /** When it times out. */
  until?: number;
  /** How often the trigger has been run. */
  calls: number;
}

export function deferredBy(
  { classpath, trigger_kwargs, trigger_timeout, next_method, next_kwargs }: Deferral,
  now: number,
): Deferred {
  const resume = { method: next_method, arguments: next_kwargs };
  const until = trigger_timeout === null ? undefined : now + trigger_timeout * SECOND;
  return { class: classpath, arguments: trigger_kwargs, resume, until, calls: 0 };
}

/** The time that a trigger waits for, if that is all that it does. */
export function momentOf({ class: name, arguments: given }: Deferred): number | undefined {
  if (!ONLY_WAITS.test(name)) return undefined;
  const { __var } = JSON.parse(given) as { __var: { moment: { __var: number } } };
  return Math.ceil(__var.moment.__var * SECOND);
}

/**
 * A trigger begins anew at each call, and is left at its first long sleep. One sleep has been served since the last call.
 * Now and then it may pass more, or one that sleeps several times before it fires would never get there.
 */
export function triggerJob({
  class: name,
  arguments: given,
  calls,
}: Deferred): Omit<Jobs['trigger'][0], 'id' | 'instance' | 'context' | 'conf'> {
  const isPowerOfTwo = (calls & (calls - 1)) === 0;
  const sleepsToSkip = isPowerOfTwo || calls % MOST_SKIPS === 0 ? Math.min(calls, MOST_SKIPS) : 1;
  return { class: name, arguments: given, seconds: SECONDS_A_CALL, shortestSleep: 1, sleepsToSkip };
}

/** A trigger that would poll every second or two is slowed as its wait goes on. */
export function nextCallOf({ calls, until = Infinity }: Deferred, sleeps: number, now: number): number {
  const least = Math.min(Math.floor(calls / 10) * SHORTEST_GAP, MINUTE);
  return Math.min(now + Math.ceil(Math.max(sleeps * SECOND, least)), until);
}

/** How Airflow tells a task that its trigger has failed or timed out. */
export function failedResume(error: 'Trigger timeout' | 'Trigger failure', traceback?: string[]): Resume {
  return { method: '__fail__', arguments: JSON.stringify({ __type: 'dict', __var: { error, traceback } }) };
}
