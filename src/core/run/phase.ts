/** Where a task stands in a run. A phase is finer than the state that users see: it also says why. */

export const taskStates = [
  'none',
  'pending',
  'queued',
  'running',
  'retrying',
  'success',
  'failed',
  'skipped',
  'upstream_failed',
  'cancelled',
] as const;
export type TaskState = (typeof taskStates)[number];

/** The letters are the stored format. */
const phases = {
  none: { letter: '.', state: 'none' },
  pending: { letter: 'p', state: 'pending' },
  /** Its rule allows it, and something else does not yet. */
  ready: { letter: 'r', state: 'pending' },
  /** Only the task's record tells whether it is running. */
  dispatched: { letter: 'd', state: 'queued' },
  retrying: { letter: 't', state: 'retrying' },
  succeeded: { letter: 's', state: 'success' },
  failed: { letter: 'f', state: 'failed' },
  outOfTime: { letter: 'o', state: 'failed' },
  upstreamFailed: { letter: 'u', state: 'upstream_failed' },
  skippedItself: { letter: 'k', state: 'skipped' },
  skippedByRule: { letter: 'x', state: 'skipped' },
  skippedByBranch: { letter: 'b', state: 'skipped' },
  skippedByDate: { letter: 'h', state: 'skipped' },
  cancelled: { letter: 'c', state: 'cancelled' },
  cancelledByTimeout: { letter: 'n', state: 'cancelled' },
  markedSuccess: { letter: 'S', state: 'success' },
  markedFailed: { letter: 'F', state: 'failed' },
  markedSkipped: { letter: 'K', state: 'skipped' },
} as const satisfies Record<string, { letter: string; state: TaskState }>;

export type Phase = keyof typeof phases;

const phaseByCode: Phase[] = [];
for (const phase of Object.keys(phases) as Phase[]) phaseByCode[codeOf(phase)] = phase;

export function codeOf(phase: Phase): number {
  return phases[phase].letter.charCodeAt(0);
}

export function phaseOfCode(code: number | undefined): Phase {
  return phaseByCode[code ?? 0] ?? 'none';
}

export function stateOf(phase: Phase): TaskState {
  return phases[phase].state;
}

export function isUnfinished(phase: Phase): boolean {
  return phase === 'pending' || phase === 'ready' || phase === 'dispatched' || phase === 'retrying';
}

export function anyUnfinished(letters: string): boolean {
  return /[prdt]/.test(letters);
}

export function anyInFlight(letters: string): boolean {
  return /[dt]/.test(letters);
}
