/** The work of one task in one run: who owns it, and how each try went. Runners write only this. */
import { limits } from './limits.ts';
import type { Payload } from './payload.ts';
import type { Origin } from './run/run.ts';

/** How a try ended, whatever the kind of task. */
export type Outcome =
  | { kind: 'succeeded'; verified?: boolean; chosen?: number[] }
  | { kind: 'failed'; reason: string }
  | { kind: 'skipped'; reason: string }
  /** No fault of the task: its host `died`, its runner was `stopped`, or the deployed code is `missing` it. */
  | { kind: 'lost'; reason: string; cause: 'died' | 'stopped' | 'missing' }
  /** A clear, a mark, a cancel or the run's timeout took the task away. */
  | { kind: 'revoked'; reason: string };

export interface Try {
  /** Counts from 1, across clears. */
  number: number;
  /** The number of the dispatch that it claimed. */
  fence: number;
  request: string;
  origin: Origin;
  conf?: Payload;
  code?: string;
  startedAt: number;
  endedAt?: number;
  outcome?: Outcome;
  /** The end of the log, when it is too short to deserve a blob. */
  logEnd?: string;
}

export interface Lease {
  /** The process that holds it. */
  owner: string;
  /** Unique to one claim, so that a write whose reply was lost can be recognised. */
  token: string;
  until: number;
}

export interface TaskRecord {
  /** A claim needs a higher number than this. */
  fence: number;
  lease?: Lease;
  /** The latest tries, oldest first. */
  tries: Try[];
  /** Of the last try that succeeded. */
  output?: Payload;
}

export const untouchedTask: TaskRecord = { fence: 0, tries: [] };

/** The record with a new try, or undefined if the dispatch is stale or was already claimed. */
export function claim(record: TaskRecord, lease: Lease, start: Omit<Try, 'number'>): TaskRecord | undefined {
  if (start.fence <= record.fence || record.lease) return undefined;
  const number = (record.tries.at(-1)?.number ?? 0) + 1;
  const tries = [...record.tries, { number, ...start }].slice(-limits.triesKept);
  return { ...record, fence: start.fence, lease, tries };
}

/** Whether the number was raised after the latest try claimed it. */
export function isRevoked(record: TaskRecord): boolean {
  return record.fence !== record.tries.at(-1)?.fence;
}

export interface TryEnd {
  outcome: Outcome;
  endedAt: number;
  output?: Payload;
  logEnd?: string;
}

/** Ends the try that holds the lease. A revoked try lets go, and its result is not kept. */
export function endTry(record: TaskRecord, { output, ...end }: TryEnd): TaskRecord {
  const outcome: Outcome = isRevoked(record)
    ? { kind: 'revoked', reason: "Stopped by a clear, a mark, a cancel or the run's timeout." }
    : end.outcome;
  return {
    fence: record.fence,
    tries: record.tries.map((one, at) =>
      at === record.tries.length - 1 ? { ...one, ...end, outcome } : one,
    ),
    output: outcome.kind === 'succeeded' ? output : record.output,
  };
}
