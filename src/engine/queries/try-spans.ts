/** When each try of a task queued and worked, and how it stands. */
import type { Graph } from '../../core/graph/graph.ts';
import { traitsOf, type TaskSpec } from '../../core/graph/spec.ts';
import type { Phase, TaskState } from '../../core/run/phase.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import type { Outcome, Try } from '../../core/task/task-record.ts';
import { SECOND } from '../../core/time/duration.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { TrySpan } from '../../replies/runs.ts';
import { isoOrNull } from '../reads/labels.ts';

const STATES: Record<Outcome['kind'], TaskState> = {
  succeeded: 'success',
  failed: 'failed',
  skipped: 'skipped',
  lost: 'retrying',
  later: 'waiting',
  revoked: 'cancelled',
};

const OUT_OF_TIME: readonly Phase[] = ['waitTimedOut', 'softFailed', 'outOfTime', 'jobGivenUp'];

/** A task of a run. Its index is -1 if it has left the run's graph. */
interface TaskIn {
  run: Run;
  graph: Graph;
  index: number;
}

/** `one` is among `tries`, which are all that the task's record has. */
export function trySpan(one: Try, tries: readonly Try[], { run, graph, index }: TaskIn): TrySpan {
  const { number, request, origin, queuedAt, startedAt, endedAt, outcome, rescheduled } = one;
  const spec = graph.spec.tasks[index];
  const phase = phaseAt(run, index);
  // A record says only that the try was stopped. Its task tells why, or after a clear its length does.
  const timedOut =
    outcome?.kind === 'revoked' &&
    ((one === tries.at(-1) && OUT_OF_TIME.includes(phase)) || hasUsedItsTime(one, tries, spec));
  const isSoft = spec?.waiting?.softFail === true && phase !== 'outOfTime';
  return {
    try: number,
    request,
    origin,
    state: timedOut ? (isSoft ? 'skipped' : 'failed') : outcome ? STATES[outcome.kind] : 'running',
    timedOut: timedOut || undefined,
    queuedAt: isoOrNull(queuedAt),
    startedAt: isoOf(startedAt),
    endedAt: outcome?.kind === 'later' ? null : isoOrNull(endedAt),
    outcome: outcome?.kind ?? null,
    reschedules: rescheduled?.count ?? 0,
    rescheduledAt: rescheduled?.at.map((seconds) => isoOf(startedAt + seconds * SECOND)) ?? [],
  };
}

function hasUsedItsTime(one: Try, tries: readonly Try[], spec: TaskSpec | undefined): boolean {
  if (spec?.waiting?.timeout === undefined || one.endedAt === undefined) return false;
  const first = traitsOf(spec).onlyWaits ? tries.find(({ request }) => request === one.request) : undefined;
  return one.endedAt - (first ?? one).startedAt >= spec.waiting.timeout;
}
