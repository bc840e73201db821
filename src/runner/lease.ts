/** A runner's hold on one task, from its claim to its outcome. */
import { backoff } from '../core/base/backoff.ts';
import { itemAt } from '../core/base/item-at.ts';
import { withFields } from '../core/base/with-fields.ts';
import type { TaskRef } from '../core/run/run.ts';
import {
  claim,
  endTry,
  isRevoked,
  untouchedTask,
  type ClaimRequest,
  type Lease,
  type TaskRecord,
  type Try,
  type TryEnd,
} from '../core/task/task-record.ts';
import { SECOND } from '../core/time/duration.ts';
import type { RunnerContext } from '../engine/context/engine.ts';
import { write, type Proposal } from '../engine/context/write.ts';
import { sleep, type Cancel } from '../engine/ports/clock.ts';
import { taskRecords } from '../engine/records/tasks.ts';
import type { Stored } from '../engine/store/store.ts';

/** An owner that cannot renew stops its task this long before the lease ends, so it is dead by then. */
const STOP_MARGIN = 4 * SECOND;
const WRITE_ATTEMPTS = 6;
const AFTER_ERROR = { first: 100, most: 2 * SECOND };

export interface HeldLease {
  /** As they were at the claim. */
  record: TaskRecord;
  try: Try;
  /** Why the try's previous call asked to be called again. */
  lastReason?: string;
  /** The claim's reply came so late that a task which began now might outlive the lease. */
  cameTooLate(): boolean;
  /** Renews the lease from now on. `onLoss` hears once it is revoked, taken or about to run out. */
  keep(onLoss: (reason: string) => void): void;
  /** Renews it now. True if the try still owns its task. */
  confirm(): Promise<boolean>;
  /** Records the try's end and lets go, unless the task has been taken from it. */
  finish(end: TryEnd): Promise<void>;
}

/** Resolves to undefined if the dispatch is stale, or if somebody else has claimed it. */
export async function claimTask(
  engine: RunnerContext,
  ref: TaskRef,
  { owner, token }: Omit<Lease, 'until'>,
  claimRequest: Omit<ClaimRequest, 'startedAt'>,
  isFirst = false,
): Promise<HeldLease | undefined> {
  const { clock, timing } = engine;

  const isMine = (record: TaskRecord): boolean => record.lease?.token === token;
  let known: Stored<TaskRecord> | null | undefined = isFirst ? null : undefined;

  /** Resolves to the record as it then stands. Every `edit` leaves alone a record that it has already changed. */
  async function change(edit: (record: TaskRecord) => TaskRecord | undefined): Promise<TaskRecord> {
    const propose = (stored?: Stored<TaskRecord>): Proposal<TaskRecord> | undefined => {
      const value = edit(stored?.value ?? untouchedTask);
      return value && { value };
    };
    for (let failures = 0; ; failures++) {
      try {
        known = await write(engine, taskRecords, ref, propose, known);
        return known?.value ?? untouchedTask;
      } catch (error) {
        if (failures + 1 >= WRITE_ATTEMPTS) throw error;
        known = undefined;
        await sleep(clock, backoff(AFTER_ERROR, failures));
      }
    }
  }

  let lastReason: string | undefined;
  const claimed = await change((record) => {
    const outcome = record.tries.at(-1)?.outcome;
    if (claimRequest.continues && outcome?.kind === 'later') lastReason = outcome.reason;
    const startedAt = clock.now();
    const lease = { owner, token, until: startedAt + timing.lease };
    return claim(record, lease, withFields(claimRequest, { startedAt }));
  });
  if (!isMine(claimed)) return undefined;

  let onLoss: ((reason: string) => void) | undefined;
  let cancelRenewal: Cancel | undefined;
  let cancelExpiry: Cancel | undefined;

  function expireAt({ lease }: TaskRecord): void {
    cancelExpiry?.();
    if (!onLoss || !lease) return;
    cancelExpiry = clock.after(lease.until - STOP_MARGIN - clock.now(), () =>
      onLoss?.('The lease could not be renewed.'),
    );
  }

  function renewLater(): void {
    if (!onLoss) return;
    // A renewal that fails is tried again, and the expiry stops the task if none succeeds.
    cancelRenewal = clock.after(timing.renew, () => void confirm().then(renewLater, renewLater));
  }

  async function confirm(): Promise<boolean> {
    const owns = (record: TaskRecord): boolean => isMine(record) && !isRevoked(record);
    const record = await change((current) =>
      owns(current) ? { ...current, lease: { owner, token, until: clock.now() + timing.lease } } : undefined,
    );
    if (owns(record)) expireAt(record);
    else onLoss?.('The task was cleared, marked or cancelled, or has passed to another try.');
    return owns(record);
  }

  return {
    record: claimed,
    lastReason,
    try: itemAt(claimed.tries, claimed.tries.length - 1),
    cameTooLate: () => clock.now() >= (claimed.lease?.until ?? 0) - STOP_MARGIN,
    keep(listener) {
      onLoss = listener;
      expireAt(claimed);
      renewLater();
    },
    confirm,
    async finish(end) {
      onLoss = undefined;
      cancelRenewal?.();
      cancelExpiry?.();
      await change((record) => (isMine(record) ? endTry(record, end) : undefined));
    },
  };
}
