/** The work of one task in one run: who owns it, and how each try went. Runners write only this. */
import { limits } from '../base/limits.ts';
import type { Origin } from '../base/origin.ts';
import type { Payload } from '../base/payload.ts';
import { withFields } from '../base/with-fields.ts';

/** What a job takes from rate pools before its next call: `units` of its own pool, and `again` what its task takes. */
export interface Draws {
  units?: number;
  again?: boolean;
}

/** What a remote job has noted of itself. Prices are dollars an hour, for its whole cluster. */
export interface Remote {
  url?: string;
  zone?: string;
  type?: string;
  workers?: number;
  price?: number;
  /** Of the same cluster, over all the zones. */
  meanPrice?: number;
  /** When the cluster was asked for. */
  since?: number;
  /** The zones and types that had no capacity, in the order that they were tried. */
  fallbacks?: { zone: string; type: string; reason: string }[];
}

/** The run that a trigger's code asks for: that of an interval which is `dated` so, or with no schedule the one of this id. */
export interface RunChoice {
  id: string;
  dated?: number;
}

/** How a call of a task's code ended, whatever the kind of task. */
export type Outcome =
  /** `length` is that of its output, for a list that is made by counting. */
  | { kind: 'succeeded'; verified?: boolean; chosen?: number[]; length?: number }
  /** After one that `isFinal`, the task is not retried. */
  | { kind: 'failed'; reason: string; isFinal?: boolean }
  | { kind: 'skipped'; reason: string }
  /** No fault of the task: its host `died`, its runner was `stopped`, or the deployed code is `missing` it. */
  | { kind: 'lost'; reason: string; cause: 'died' | 'stopped' | 'missing' }
  /**
   * The try goes on at a later time, by default the task's own next check. It may have been
   * `throttled` by a service, or its check of a remote job may have met an `error`.
   */
  | {
      kind: 'later';
      reason: string;
      at?: number;
      cause?: 'throttled' | 'error';
      draws?: Draws;
      starts?: RunChoice;
    }
  /** A clear, a mark, a cancel or a timeout took the task away. */
  | { kind: 'revoked'; reason: string };

/** How much of a try's log its calls so far have made. */
export interface LogExtent {
  chunks: number;
  characters: number;
}

/** What a try has told of its result, for staleness. */
export interface Trace {
  /** A hash of what it gave to `ctx.fingerprint`. */
  fingerprint?: string;
  /** The ancestors other than its parents whose outputs it has read. */
  read?: string[];
}

/** The trace of two calls of one try. */
function joinTraces(one: Trace, other: Trace): Trace {
  const fingerprints = new Set(
    [one.fingerprint, other.fingerprint].flatMap((some) => some?.split(' ') ?? []),
  );
  const read = [...new Set([...(one.read ?? []), ...(other.read ?? [])])];
  // Of a try that gives another fingerprint at each call, the first few and the latest are kept.
  const kept = [...fingerprints].filter((_, at) => at < FINGERPRINTS_KEPT || at === fingerprints.size - 1);
  return { fingerprint: kept.join(' ') || undefined, read: read.length > 0 ? read : undefined };
}

const FINGERPRINTS_KEPT = 3;

export interface Try {
  /** Counts from 1, across clears. */
  number: number;
  /** The number of the last dispatch that it claimed. */
  fence: number;
  request: string;
  origin: Origin;
  conf?: Payload;
  release?: string;
  /** For a try from before releases: the version of its bundle. */
  code?: string;
  /** When its first dispatch was decided. */
  queuedAt?: number;
  startedAt: number;
  endedAt?: number;
  outcome?: Outcome;
  /** The end of the log, when it is too short to deserve a blob. */
  logEnd?: string;
  log?: LogExtent;
  remote?: Remote;
  trace?: Trace;
  /** How often it was called again, and when: the first few times and the latest, in seconds from `startedAt`. */
  rescheduled?: { count: number; at: number[] };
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
  /** What the latest try has left for other tasks beside its output, as pairs of a name and JSON text. */
  values?: Payload;
  /** What it has left for people to see, with its secrets masked. */
  details?: Payload;
  /** What the latest try saved for its next call. */
  state?: Payload;
  /** The key of a remote job that may be running. It is written before the job is started (G6). */
  job?: string;
  /** A call of the job's `start` was cut short, so the job may exist though no state leads to it. */
  inDoubt?: boolean;
}

export const untouchedTask: TaskRecord = { fence: 0, tries: [] };

export interface ClaimRequest extends Omit<Try, 'number'> {
  /** The dispatch goes on with the latest try. */
  continues?: boolean;
  job?: string;
}

/** The record with the dispatch claimed, or undefined if it is stale or was claimed already. */
export function claim(
  record: TaskRecord,
  lease: Lease,
  { continues, job, ...start }: ClaimRequest,
): TaskRecord | undefined {
  const { fence, startedAt } = start;
  if (fence <= record.fence || record.lease) return undefined;
  const latest = record.tries.at(-1);
  if (continues && latest && !isRevoked(record)) {
    const resumed = {
      fence,
      endedAt: undefined,
      outcome: undefined,
      rescheduled: rescheduled(latest, startedAt),
    };
    const inDoubt = isInDoubt(record, latest) || undefined;
    return { ...record, fence, lease, inDoubt, tries: withLatest(record, resumed) };
  }
  return { fence, lease, tries: withNewTry(record, start), output: record.output, job };
}

function withNewTry({ tries }: TaskRecord, start: Omit<Try, 'number'>): Try[] {
  return latestOf([...tries.map(withoutTrace), { number: (tries.at(-1)?.number ?? 0) + 1, ...start }]);
}

/** Only the latest try's is ever read. */
function withoutTrace(one: Try): Try {
  return one.trace ? withFields(one, { trace: undefined }) : one;
}

/** A branch's tries each list the children that it chose, so a very wide one keeps fewer. */
function latestOf(tries: readonly Try[]): Try[] {
  let chosen = 0;
  const overflow = tries.findLastIndex(
    ({ outcome }) =>
      (chosen += outcome?.kind === 'succeeded' ? (outcome.chosen?.length ?? 0) : 0) > limits.tasksPerDag,
  );
  return tries.slice(overflow + 1).slice(-limits.triesKept);
}

function isInDoubt({ job, state, inDoubt = false }: TaskRecord, { outcome }: Try): boolean {
  const cutShort = outcome?.kind === 'lost' || (outcome?.kind === 'later' && outcome.cause === 'error');
  return job !== undefined && (cutShort || (inDoubt && !state));
}

function rescheduled({ startedAt, rescheduled: before }: Try, now: number): Try['rescheduled'] {
  const at = [...(before?.at ?? []), Math.round((now - startedAt) / 1000)];
  if (at.length > limits.reschedulesKept) at.splice(limits.reschedulesKept / 4, 1);
  return { count: (before?.count ?? 0) + 1, at };
}

function withLatest({ tries }: TaskRecord, change: Partial<Try>): Try[] {
  return tries.map((one, at) => (at === tries.length - 1 ? withFields(one, change) : one));
}

/** Whether the number was raised after the latest try claimed it. */
export function isRevoked(record: TaskRecord): boolean {
  return record.fence !== record.tries.at(-1)?.fence;
}

export interface TryEnd {
  trace?: Trace;
  remote?: Remote;
  outcome: Outcome;
  endedAt: number;
  output?: Payload;
  values?: Payload;
  details?: Payload;
  state?: Payload;
  logEnd?: string;
  log?: LogExtent;
}

const REVOKED: Outcome = {
  kind: 'revoked',
  reason: 'Stopped by a clear, a mark, a cancel or a timeout, or to make room for production.',
};

/** Ends the call that holds the lease. A revoked try lets go: its result is not kept, but what leads to its job is. */
export function endTry(record: TaskRecord, given: TryEnd): TaskRecord {
  const { output, state = record.state, values = record.values, details = record.details, ...end } = given;
  const outcome = isRevoked(record) ? REVOKED : end.outcome;
  const earlier = record.tries.at(-1)?.trace;
  if (earlier) end.trace = joinTraces(earlier, end.trace ?? {});
  const unsettled = end.outcome.kind === 'later' || end.outcome.kind === 'lost';
  return {
    fence: record.fence,
    tries: withLatest(record, { ...end, outcome }),
    output: outcome.kind === 'succeeded' ? output : record.output,
    values,
    details,
    ...(unsettled && { state, job: record.job, inDoubt: record.inDoubt }),
  };
}

/** The try of a `d.wait` that was stopped. No runner claims a wait, so its task's record knows nothing of that try yet. */
export type StoppedWait = Pick<Try, 'fence' | 'request' | 'origin' | 'startedAt' | 'endedAt'>;

/** Raises the record's number. A wait, or a try that is between two calls, has no owner to let go, and ends here. */
export function revoke(record: TaskRecord, fence: number, now: number, waited?: StoppedWait): TaskRecord {
  if (waited && waited.fence > record.fence)
    return { fence, tries: withNewTry(record, { ...waited, outcome: REVOKED }), output: record.output };
  const between = record.tries.at(-1)?.outcome?.kind === 'later';
  return {
    ...record,
    fence,
    tries: between ? withLatest(record, { outcome: REVOKED, endedAt: now }) : record.tries,
  };
}

/** The record with its try ended as lost, if the owner of its lease has died or fallen silent. */
export function withLeaseChecked(
  record: TaskRecord,
  now: number,
  isGone: (owner: string) => boolean,
): TaskRecord | undefined {
  const { lease } = record;
  if (!lease || (lease.until > now && !isGone(lease.owner))) return undefined;
  const reason = 'The process that ran this try has ended or fallen silent.';
  return endTry(record, { outcome: { kind: 'lost', cause: 'died', reason }, endedAt: now });
}

/** Empty for a success, or for a call that has not ended. */
export function reasonOf(outcome: Outcome | undefined): string {
  return outcome && 'reason' in outcome ? outcome.reason : '';
}
