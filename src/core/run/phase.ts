/** Where a task stands in a run. A phase is finer than the state that users see: it also says why. */

export const taskStates = [
  'none',
  'pending',
  'queued',
  'running',
  'waiting',
  'retrying',
  'success',
  'failed',
  'skipped',
  'upstream_failed',
  'cancelled',
] as const;
export type TaskState = (typeof taskStates)[number];

interface PhaseTraits {
  /** How a run's record stores it. */
  code: string;
  state: TaskState;
  /** What an unfinished task waits for: a `time` of its own, or the `scheduler` to let it go. */
  awaits?: 'time' | 'scheduler';
  /** It counts towards `maxActiveTasks`, and holds its shares of pools. */
  holdsRoom?: boolean;
}

const phases = {
  none: { code: '.', state: 'none' },
  pending: { code: 'p', state: 'pending', awaits: 'scheduler' },
  /** Its rule allows it, and something else does not yet. */
  ready: { code: 'r', state: 'pending', awaits: 'scheduler' },
  /** Only the task's record tells whether it is running. */
  dispatched: { code: 'd', state: 'queued', awaits: 'time', holdsRoom: true },
  retrying: { code: 't', state: 'retrying', awaits: 'time' },
  /** Between two calls of one try. */
  waiting: { code: 'w', state: 'waiting', awaits: 'time' },
  /** Its next call is due, and waits for room. */
  checkDue: { code: 'v', state: 'waiting', awaits: 'scheduler' },
  /** Between two checks of a remote job. */
  remote: { code: 'j', state: 'waiting', awaits: 'time', holdsRoom: true },
  /** Its remote job's next call waits for a rate pool. */
  awaitingRateLimit: { code: 'q', state: 'waiting', awaits: 'scheduler', holdsRoom: true },
  /** The scheduler follows it: a `d.wait`, or a `d.trigger` whose `conf` is known. */
  watching: { code: 'a', state: 'waiting', awaits: 'time' },
  /** A mapped task whose items are under way. */
  mapping: { code: 'm', state: 'running', awaits: 'time' },
  succeeded: { code: 's', state: 'success' },
  failed: { code: 'f', state: 'failed' },
  outOfTime: { code: 'o', state: 'failed' },
  waitTimedOut: { code: 'e', state: 'failed' },
  /** Its remote job timed out, or could not be checked. */
  jobGivenUp: { code: 'g', state: 'failed' },
  /** A mapped task that was given no list, or too long a one. */
  badList: { code: 'l', state: 'failed' },
  upstreamFailed: { code: 'u', state: 'upstream_failed' },
  /** Failures earlier in its mapped group have blocked more of its items than it tolerates. */
  itemsBlocked: { code: 'i', state: 'upstream_failed' },
  skippedItself: { code: 'k', state: 'skipped' },
  skippedByRule: { code: 'x', state: 'skipped' },
  skippedByBranch: { code: 'b', state: 'skipped' },
  skippedByDate: { code: 'h', state: 'skipped' },
  /** A teardown, none of whose setups began. */
  nothingToUndo: { code: 'N', state: 'skipped' },
  /** It is `latestOnly`, and a later interval had ended. */
  skippedAsOld: { code: 'O', state: 'skipped' },
  softFailed: { code: 'z', state: 'skipped' },
  cancelled: { code: 'c', state: 'cancelled' },
  cancelledByTimeout: { code: 'n', state: 'cancelled' },
  markedSuccess: { code: 'S', state: 'success' },
  markedFailed: { code: 'F', state: 'failed' },
  markedSkipped: { code: 'K', state: 'skipped' },
} as const satisfies Record<string, PhaseTraits>;

export type Phase = keyof typeof phases;

const traits: Record<Phase, PhaseTraits> = phases;

function phasesWhere(test: (one: PhaseTraits) => boolean): Phase[] {
  return (Object.keys(phases) as Phase[]).filter((phase) => test(traits[phase]));
}

const phaseByCode: Phase[] = [];
for (const phase of phasesWhere(() => true)) phaseByCode[codeOf(phase)] = phase;

export function codeOf(phase: Phase): number {
  return phases[phase].code.charCodeAt(0);
}

export function phaseOfCode(code: number | undefined): Phase {
  return phaseByCode[code ?? 0] ?? 'none';
}

export function stateOf(phase: Phase): TaskState {
  return phases[phase].state;
}

export function phasesIn(...states: TaskState[]): Phase[] {
  return phasesWhere(({ state }) => states.includes(state));
}

export const unfinishedPhases = phasesWhere(({ awaits }) => awaits !== undefined);
export const timedPhases = phasesWhere(({ awaits }) => awaits === 'time');
/** Those of a task that is doing something, as against waiting for other tasks, other runs or a signal. */
export const phasesAtWork = unfinishedPhases.filter(
  (phase) => !['pending', 'ready', 'watching'].includes(phase),
);
export const phasesWithRoom = phasesWhere(({ holdsRoom }) => holdsRoom === true);

/** Whether any task of a run is in one of these phases. */
export function anyIn(codes: string, some: readonly Phase[]): boolean {
  return some.some((phase) => codes.includes(phases[phase].code));
}

export function isUnfinished(phase: Phase): boolean {
  return traits[phase].awaits !== undefined;
}

export function hasOwnTime(phase: Phase): boolean {
  return traits[phase].awaits === 'time';
}

export function holdsRoom(phase: Phase): boolean {
  return traits[phase].holdsRoom === true;
}

/** It failed, or a failure upstream blocked it. */
export function hasFailed(phase: Phase): boolean {
  return stateOf(phase) === 'failed' || stateOf(phase) === 'upstream_failed';
}

/** It has succeeded, or was skipped for a reason that running it again would not change. */
export function isDone(phase: Phase): boolean {
  const state = stateOf(phase);
  return state === 'success' || (state === 'skipped' && phase !== 'softFailed' && phase !== 'skippedByDate');
}

/** A person gave it its result. */
export function isMarked(phase: Phase): boolean {
  return phase === 'markedSuccess' || phase === 'markedFailed' || phase === 'markedSkipped';
}

/** `clear --failed` runs it again. */
export function isSpoilt(phase: Phase): boolean {
  return hasFailed(phase) || stateOf(phase) === 'cancelled';
}

/** The phases in which its items can leave a mapped task. */
export const ENDED_BY_ITEMS: readonly Phase[] = [
  'succeeded',
  'failed',
  'skippedItself',
  'itemsBlocked',
  'cancelled',
];
