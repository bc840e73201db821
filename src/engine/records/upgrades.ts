/** From format 1 to format 2, for each kind of record that changed. `test/fixtures/stored/` holds real ones. */
import { endBackfill, type Backfill } from '../../core/backfills/backfill.ts';
import type { Armed } from '../../core/deadlines/armed.ts';
import type { BackfillRequest, Deliveries, PendingEvent, Run, RunRef } from '../../core/run/run.ts';
import type { RunState, RunStatus } from '../../core/run/status.ts';
import type { DagState, PendingDeletion, RunSlot } from '../../core/schedule/dag-state.ts';
import { runNudge } from '../store/nudges.ts';
import type { StoredRun } from './run-packing.ts';

/** Long strings of codes were stored as a list of pieces, each plain or one code with how often it repeats. */
type Codes1 = string | (string | [code: string, times: number])[];

interface Run1 extends Pick<
  Run,
  | 'dag'
  | 'id'
  | 'spec'
  | 'interval'
  | 'date'
  | 'createdAt'
  | 'request'
  | 'revocations'
  | 'choices'
  | 'inLineFor'
> {
  life?: number;
  state: RunState;
  startedAt?: number;
  endedAt?: number;
  restedAt?: number;
  timedOut?: boolean;
  placeless?: boolean;
  stalled?: boolean;
  backfill?: Omit<BackfillRequest, 'tasks'> & { tasks: Codes1 };
  whole?: boolean;
  noPast?: boolean;
  touched?: boolean;
  phases: Codes1;
  flights: StoredRun['active'];
  ticket: number;
  delivered?: Deliveries['after'];
  lastEnd?: Deliveries['lastEnd'];
  watched?: boolean;
  notices?: PendingEvent[];
}

export function upgradeRun(run: Run1): StoredRun {
  const { dag, id, spec, interval, date, createdAt, request, backfill, revocations, choices, inLineFor } =
    run;
  const onlyByBackfill = request.origin === 'backfill' || undefined;
  return {
    ...{ dag, id, spec, interval, date, createdAt, request, revocations, choices, inLineFor },
    generation: run.life,
    status: statusOf(run),
    backfill: backfill && { ...backfill, tasks: codesIn(backfill.tasks) },
    asked: { everyTask: run.whole, withNoPast: run.noPast, onlyByBackfill },
    changedByRequest: run.touched,
    phases: codesIn(run.phases),
    active: run.flights,
    grant: run.ticket,
    deliveries: run.delivered && { after: run.delivered, lastEnd: run.lastEnd },
    hasSubscribers: run.watched,
    outbox: run.notices,
  };
}

function statusOf(run: Run1): RunStatus {
  const { state, startedAt = run.createdAt, endedAt = startedAt } = run;
  if (state === 'queued') return { state };
  if (state === 'running')
    return { state, startedAt, forBackfill: run.placeless, blockedByPast: run.stalled };
  return { state, startedAt, endedAt, idleAt: run.restedAt, timedOut: run.timedOut };
}

function codesIn(codes: Codes1): string {
  return typeof codes === 'string'
    ? codes
    : codes.map((one) => (Array.isArray(one) ? one[0].repeat(one[1]) : one)).join('');
}

/** Retention numbered a run's generation as its `life`. */
type WithLife<T> = Omit<T, 'generation'> & { life?: number };

function withGeneration<T extends { life?: number }>({
  life,
  ...rest
}: T): Omit<T, 'life'> & { generation?: number } {
  return { ...rest, generation: life };
}

type Dag1 = WithLife<Omit<DagState, 'runSlots' | 'deleting'>> & {
  places: (Omit<RunSlot, 'grant'> & { ticket: number })[];
  doomed?: WithLife<PendingDeletion>[];
};

export function upgradeDag({ places, doomed, ...dag }: Dag1): DagState {
  const runSlots = places.map(({ ticket, ...slot }) => ({ ...slot, grant: ticket }));
  return {
    ...withGeneration(dag),
    runSlots,
    deleting: doomed?.map(withGeneration),
    unlistedFrom: '',
    unlinked: true,
  };
}

/** A driver of format 1 cannot go on, and its loss must not count against the backfill. */
export function upgradeBackfill({ untold, ...rest }: Backfill & { untold?: boolean }): Backfill {
  const backfill = { ...rest, launch: { ...rest.launch, ended: -1 } };
  const { state, endedAt = 0 } = backfill;
  return untold && (state === 'success' || state === 'failed' || state === 'cancelled')
    ? endBackfill(backfill, state, endedAt)
    : backfill;
}

export function upgradeArmed({
  letters,
  notices,
  ...armed
}: Omit<Armed, 'codes' | 'outbox'> & { letters: string; notices?: Armed['outbox'] }): Armed {
  return { ...armed, codes: letters, outbox: notices };
}

interface Action1 {
  order: { about?: { life?: number } };
  progress: { state: string };
}

export function upgradeAction({ order, progress }: Action1): unknown {
  return {
    order: { ...order, about: order.about && withGeneration(order.about) },
    progress: { ...progress, state: progress.state === 'resting' ? 'waiting' : progress.state },
  };
}

export function upgradeEvent({ event, hearers }: { event: unknown; hearers: unknown }): unknown {
  return { event, recipients: hearers };
}

export function upgradeSubscription(watcher: RunRef & { task: string; awaits?: string }): unknown {
  return { nudge: runNudge(watcher, [watcher.task]), task: watcher.awaits };
}
