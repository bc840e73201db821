/** One call of a user's code, from its claim to its recorded outcome. Tasks and actions both come this way. */
import { DamageError, damageOf, messageOf } from '../core/base/errors.ts';
import type { Payload } from '../core/base/payload.ts';
import { withFields } from '../core/base/with-fields.ts';
import { runName } from '../core/time/names.ts';
import type { TaskRef } from '../core/run/run.ts';
import type { ClaimRequest, Outcome } from '../core/task/task-record.ts';
import { formatDuration } from '../core/time/duration.ts';
import type { RunnerContext } from '../engine/context/engine.ts';
import { nudge } from '../engine/context/send.ts';
import type { Cancel } from '../engine/ports/clock.ts';
import { loadJson } from '../engine/records/payloads.ts';
import type { Nudge } from '../engine/store/nudges.ts';
import { conclude, secretFailure, type Conclusion } from './conclude.ts';
import { claimTask, type HeldLease } from './lease.ts';
import { createSecretKeeper } from './masking/secret-keeper.ts';
import type { Sandbox, TryRequest, TryResult } from './sandbox.ts';
import type { TaskSetting } from './task-setting.ts';
import { openTryLog, type TryLog } from './try-log.ts';
import { clearLeftovers, tryServices, type Resources } from './try-services.ts';
import type { FreeSlot } from './workload-handler.ts';
import { writePatiently, type AwaitRoom } from './write-patiently.ts';

/** A task as people know it. An item is a part of its mapped task. */
export interface ShownTask {
  dag: string;
  runName: string;
  task: string;
  item?: number;
}

/** Told of tries as they go, for a display. */
export interface TryWatcher {
  /** Work that is no task is `shown` by a label. */
  began?: (ref: TaskRef, tryNumber: number, shown: ShownTask | string) => void;
  logged?: (ref: TaskRef, text: string) => void;
  ended?: (ref: TaskRef, tryNumber: number, outcome: Outcome) => void;
}

export interface RunnerOptions extends Resources {
  /** Names this process in the leases that it takes. */
  owner: string;
  sandbox: Sandbox;
  watcher?: TryWatcher;
  /** For a runner that shares its disk with the state. */
  awaitRoom?: AwaitRoom;
  onError: (error: unknown) => void;
}

/** What one type of workload wants of the runner. */
export interface Assignment {
  /** The record that holds its lease and its tries. */
  ref: TaskRef;
  claimRequest: Omit<ClaimRequest, 'startedAt'>;
  request: Omit<TryRequest, 'try' | 'state' | 'job'> & Partial<Pick<TryRequest, 'try' | 'job'>>;
  /** The state to begin with, until a call saves one. */
  state?: Payload;
  timeout: number;
  /** Its log may have chunks that a lost call never recorded. */
  afterLoss?: boolean;
  /** See `TaskWork`. */
  isFirst?: boolean;
  /** Its log says what it waits for, each time that changes. */
  logsWaits?: boolean;
  /** What it needs is damaged, so it is claimed only to fail with this reason. */
  damage?: string;
  task?: TaskSetting;
  label?: string;
  /** May change the result before it is stored. `cutShort` is set unless the code itself gave it. */
  review?: (result: TryResult, cutShort: boolean) => TryResult;
  report: Nudge;
}

export interface Runner {
  run(assignment: Assignment, freeSlot: FreeSlot): Promise<void>;
  interrupt(token: string): void;
  /** Stops every try, now and from now on, and hands its task back. */
  handBack(): void;
}

type Ending = Extract<TryResult, { kind: 'failed' | 'lost' }>;

const HANDED_BACK: Ending = { kind: 'lost', cause: 'stopped', reason: 'Its runner was stopped.' };
const TOO_LATE: Ending = { kind: 'lost', cause: 'died', reason: 'Its lease ran out before it could start.' };
const NO_ROOM: Ending = { kind: 'lost', cause: 'stopped', reason: 'The disk was full.' };

export function createRunner(given: RunnerContext, options: RunnerOptions): Runner {
  const { owner, sandbox, watcher, awaitRoom, onError } = options;
  const engine = awaitRoom ? writePatiently(given, awaitRoom) : given;
  const { clock, blobs } = engine;
  const keeper = createSecretKeeper();
  const { masker } = keeper;
  const running = new Map<string, { lease: HeldLease; stop(ending: Ending): void }>();
  let claims = 0;
  let handingBack = false;

  async function run(assignment: Assignment, freeSlot: FreeSlot): Promise<void> {
    const { ref, claimRequest, afterLoss } = assignment;
    const token = `${owner}.${(claims++).toString(36)}`;
    const lease = await claimTask(engine, ref, { owner, token }, claimRequest, assignment.isFirst);
    if (!lease) return;

    const { number: tryNumber, log: extent } = lease.try;
    watcher?.began?.(ref, tryNumber, assignment.label ?? shownTaskOf(assignment));
    const log = openTryLog(engine, {
      ref,
      tryNumber,
      extent,
      afterLoss,
      masker,
      echo: watcher?.logged,
      onError,
    });
    const began = clock.now();
    const concluded = (result: TryResult): Promise<Conclusion> => conclude(blobs, masker, ref, result);
    let end = await attempt(assignment, token, lease, log)
      .then(concluded)
      .catch((error: unknown) => {
        onError(error);
        return concluded({ kind: 'lost', cause: 'died', reason: `Its runner failed: ${messageOf(error)}` });
      });
    const failedOrLost = end.outcome.kind === 'failed' || end.outcome.kind === 'lost';
    if (failedOrLost && (await awaitRoom?.(began))) end = { outcome: NO_ROOM };
    const { outcome } = end;
    if (
      assignment.logsWaits &&
      outcome.kind === 'later' &&
      outcome.reason &&
      outcome.reason !== lease.lastReason
    )
      log.write(`${outcome.reason}\n`);
    const endedAt = clock.now();
    const goesOn = end.outcome.kind === 'later' || end.outcome.kind === 'lost';
    const logged = await log.close(goesOn);
    // The next claim can then share a commit with this outcome.
    freeSlot();
    await lease.finish(withFields(end, { endedAt, ...logged }));
    watcher?.ended?.(ref, tryNumber, end.outcome);
    await nudge(engine, assignment.report);
  }

  async function attempt(
    assignment: Assignment,
    token: string,
    lease: HeldLease,
    log: TryLog,
  ): Promise<TryResult> {
    const { ref, timeout, task, claimRequest, review = (result: TryResult) => result } = assignment;
    const state = await loadJson(blobs, lease.record.state ?? assignment.state).catch(damageOf);
    if (state instanceof DamageError)
      return damaged(
        `${state.message} It is the state that this try saved: clear the task to start it over.`,
        lease,
        log,
      );
    if (assignment.damage) return damaged(assignment.damage, lease, log);
    if (handingBack) return HANDED_BACK;
    if (lease.cameTooLate()) return TOO_LATE;
    let ending: Ending | undefined;
    let cancelTimeout: Cancel | undefined;
    const stop = (why: Ending): void => {
      if (!ending) started.stop((ending = why).reason);
    };
    const confirm = async (): Promise<void> => {
      if (!(await lease.confirm()) || ending)
        throw new Error('This try no longer owns its task, so it cannot publish.');
    };

    if (claimRequest.continues ? assignment.afterLoss : lease.try.number > 1) clearLeftovers(options, ref);
    const { job, inDoubt } = lease.record;
    const { secrets, data, scratch } = options;
    keeper.expose(secrets.exposed?.() ?? []);
    const asked = keeper.forCall(assignment.request.code);
    const services = tryServices(engine, {
      secrets,
      data,
      scratch,
      ref,
      task,
      asked,
      mask: (texts) => texts.forEach((text) => masker.add(text)),
      confirm,
      handBack: () => stop(HANDED_BACK),
    });
    const started = sandbox.start(
      { try: lease.try.number, job, inDoubt, ...assignment.request, state, python: engine.settings.python },
      {
        services,
        log: (text) => log.write(text),
        began() {
          cancelTimeout = clock.after(timeout, () =>
            stop({ kind: 'failed', reason: `It timed out after ${formatDuration(timeout)}.` }),
          );
        },
      },
    );
    running.set(token, { lease, stop });
    lease.keep((reason) => stop({ kind: 'lost', cause: 'died', reason }));
    const result = await started.result;
    running.delete(token);
    cancelTimeout?.();
    services.release();
    const lines = result.kind === 'failed' && result.quotesLog ? log.lastLines() : undefined;
    if (ending) log.write(`${ending.reason}\n`);
    else if (lines !== undefined) told(result, log);
    // What leads back to a remote job must be kept, however late it comes.
    const reviewed =
      result.kind === 'later' && result.state !== undefined
        ? review(result, false)
        : review(
            ending ?? result,
            ending !== undefined || (result.kind === 'failed' && result.crashed === true),
          );
    const final = told(secretFailure(reviewed, asked), log) ?? withLastLines(reviewed, lines);
    const read = services.ancestorsRead;
    return read.length > 0 ? withFields(final, { trace: { ...final.trace, read: [...read] } }) : final;
  }

  return {
    run,
    interrupt: (token) => void running.get(token)?.lease.confirm().catch(onError),
    handBack() {
      handingBack = true;
      for (const one of running.values()) one.stop(HANDED_BACK);
    },
  };
}

function told(failure: TryResult | undefined, log: TryLog): TryResult | undefined {
  if (failure?.kind === 'failed') log.write(`${failure.reason}\n`);
  return failure;
}

function withLastLines(result: TryResult, lines: string | undefined): TryResult {
  return result.kind === 'failed' && lines
    ? { ...result, reason: `${result.reason} Its last lines: ${lines}` }
    : result;
}

/** A remote job may be running, so for one of those it is a failed check, which leads to a cancel or a report. */
function damaged(reason: string, { record }: HeldLease, log: TryLog): TryResult {
  log.write(`${reason}\n`);
  return record.job === undefined ? { kind: 'failed', reason } : { kind: 'later', cause: 'error', reason };
}

function shownTaskOf({ request, task: setting }: Assignment): ShownTask {
  const { dag, run, task, item } = request;
  const name = setting ? runName({ id: run, interval: setting.interval }, setting.graph.spec) : run;
  return { dag, runName: name, task, item: item?.index };
}
