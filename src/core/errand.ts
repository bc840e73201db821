/** An errand is one piece of work outside any run: a callback, a connection test, the cancel of a remote job. */
import { lookAfter } from './run/absorb.ts';
import type { TaskRecord } from './task-record.ts';
import { HOUR, SECOND } from './time/duration.ts';
import type { Timing } from './timing.ts';

export interface Progress {
  /** `sent` has a dispatch out. `resting` is between two. */
  state: 'sent' | 'resting' | 'done' | 'failed';
  fence: number;
  /** When to look into the dispatch, or to send the next. For one that is over, when it ended. */
  at: number;
  failures: number;
  resends?: number;
  continues?: boolean;
  /** How often it has been held back for an earlier callback, before its first try. */
  held?: number;
  /** Why its latest try failed. */
  reason?: string;
}

export interface ErrandFacts {
  now: number;
  version: number;
  timing: Timing;
  tries: number;
  record: TaskRecord;
  resend: boolean;
}

export function isOver({ state }: Progress): boolean {
  return state === 'done' || state === 'failed';
}

/** 2 s, 6 s, 18 s and so on: ten tries span about three and a half hours. */
export function afterFailure(progress: Progress, reason: string, now: number, tries: number): Progress {
  const failures = progress.failures + 1;
  const ended = { fence: progress.fence, failures, reason };
  return failures < tries
    ? { ...ended, state: 'resting', at: now + Math.min(2 * SECOND * 3 ** progress.failures, HOUR) }
    : { ...ended, state: 'failed', at: now };
}

export function advanceErrand(before: Progress, facts: ErrandFacts): { progress: Progress; send: boolean } {
  const { now, timing, record } = facts;
  let progress = before;
  if (before.state === 'sent') {
    if (record.tries.at(-1)?.fence === before.fence) progress = absorbed(before, facts);
    else if (facts.resend || before.at <= now) {
      const resends = (before.resends ?? 0) + 1;
      return { progress: { ...before, resends, at: now + lookAfter(resends, timing) }, send: true };
    }
  }
  if (progress.state !== 'resting' || progress.at > now) return { progress, send: false };
  return {
    progress: {
      ...progress,
      state: 'sent',
      fence: facts.version,
      at: now + timing.look.first,
      resends: undefined,
      held: undefined,
    },
    send: true,
  };
}

function absorbed(progress: Progress, { now, record, tries }: ErrandFacts): Progress {
  const { outcome, startedAt = now } = record.tries.at(-1) ?? {};
  if (!outcome) return { ...progress, at: record.lease?.until ?? now };
  if (outcome.kind === 'succeeded' || outcome.kind === 'skipped')
    return { ...progress, state: 'done', at: now, reason: undefined };
  if (outcome.kind === 'later' && now - startedAt < HOUR) {
    return { ...progress, state: 'resting', at: outcome.at ?? now + 10 * SECOND, continues: true };
  }
  if (outcome.kind === 'lost' && outcome.cause === 'stopped')
    return { ...progress, state: 'resting', at: now };
  return afterFailure(progress, outcome.reason || 'It did not end within an hour.', now, tries);
}
