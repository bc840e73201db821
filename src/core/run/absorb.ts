/** Takes what task records say into the run: results, retries, and dispatches that nobody claimed. */
import { taskAt } from '../graph.ts';
import { limits } from '../limits.ts';
import type { Outcome, TaskRecord } from '../task-record.ts';
import { MINUTE } from '../time/duration.ts';
import type { Timing } from '../timing.ts';
import { type Draft, phaseOf, setPhase } from './draft.ts';
import type { Flight } from './run.ts';

/** During a deploy, old and new code run side by side. A task that one of them lacks gets this long. */
export const MISSING_CODE_PATIENCE = 15 * MINUTE;
const MISSING_CODE_RETRY = MINUTE;

/** Returns the tasks whose dispatch nobody has claimed. */
export function absorb(draft: Draft, records: ReadonlyMap<string, TaskRecord>): number[] {
  draft.run.revocations = draft.run.revocations.flatMap((revocation) => {
    const record = records.get(taskAt(draft.graph, revocation.task).id);
    if (!record || record.fence < revocation.fence) return [revocation];
    return record.lease ? [{ ...revocation, at: record.lease.until }] : [];
  });

  const unclaimed: number[] = [];
  for (const [id, record] of records) {
    const flight = draft.flights.get(draft.graph.indexOf.get(id) ?? -1);
    if (!flight || phaseOf(draft, flight.task) !== 'dispatched') continue;
    const latest = record.tries.at(-1);
    if (latest?.fence !== flight.fence) unclaimed.push(flight.task);
    else if (latest.outcome) applyOutcome(draft, flight, latest.outcome, latest.endedAt ?? draft.now);
    else if (record.lease) draft.flights.set(flight.task, { ...flight, at: record.lease.until });
  }
  return unclaimed;
}

/** Notes that a dispatch is sent again under the same number. */
export function noteResend(draft: Draft, task: number, { look }: Timing): void {
  const flight = draft.flights.get(task);
  if (!flight) return;
  const resends = (flight.resends ?? 0) + 1;
  draft.flights.set(task, {
    ...flight,
    resends,
    at: draft.now + Math.min(look.first * 2 ** resends, look.most),
  });
}

function applyOutcome(draft: Draft, flight: Flight, outcome: Outcome, endedAt: number): void {
  const { task } = flight;
  switch (outcome.kind) {
    case 'succeeded':
      if (outcome.chosen) draft.run.choices = { ...draft.run.choices, [task]: outcome.chosen };
      setPhase(draft, task, 'succeeded');
      return;
    case 'skipped':
      setPhase(draft, task, 'skippedItself');
      return;
    case 'failed':
    case 'lost': {
      const retry =
        outcome.kind === 'failed'
          ? afterFailure(draft, flight, endedAt)
          : afterLoss(flight, outcome.cause, endedAt);
      if (retry) draft.flights.set(task, retry);
      setPhase(draft, task, retry ? 'retrying' : 'failed');
      return;
    }
    case 'revoked':
      // The run was read before the write that revoked this try, so this draft can never be stored.
      return;
  }
}

function afterFailure(draft: Draft, flight: Flight, endedAt: number): Flight | undefined {
  const { retries, retryDelay, retryBackoff, maxRetryDelay } = taskAt(draft.graph, flight.task);
  const { task, fence, failures = 0 } = flight;
  if (failures >= retries) return undefined;
  const delay = retryDelay && Math.min(retryDelay * retryBackoff ** failures, maxRetryDelay);
  return { task, fence, failures: failures + 1, at: endedAt + Math.round(delay) };
}

function afterLoss(
  flight: Flight,
  cause: 'died' | 'stopped' | 'missing',
  endedAt: number,
): Flight | undefined {
  switch (cause) {
    case 'stopped':
      return { ...flight, at: endedAt };
    case 'died': {
      const losses = (flight.losses ?? 0) + 1;
      return losses < limits.lostTries ? { ...flight, losses, at: endedAt } : undefined;
    }
    case 'missing': {
      const missingSince = flight.missingSince ?? endedAt;
      if (endedAt - missingSince >= MISSING_CODE_PATIENCE) return undefined;
      return { ...flight, missingSince, at: endedAt + MISSING_CODE_RETRY };
    }
  }
}
