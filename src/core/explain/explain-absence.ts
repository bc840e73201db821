import type { DagSpec } from '../graph/spec.ts';
import type { DagState } from '../schedule/dag-state.ts';
import { lackOfIntervals, onceDueAt } from '../schedule/once.ts';
import { explainExpiry } from '../schedule/retention.ts';
import { comingIntervals } from '../schedule/schedule.ts';
import { describeOnUpdates } from '../schedule/updates.ts';
import { runNameOn } from '../time/names.ts';
import { firstFrom, keyAt, type Interval } from '../time/timeline.ts';
import { localTime } from '../time/zone.ts';
import { whyQueued } from './explain-task.ts';

const BY_HAND = 'It runs only if somebody asks, as with "millrace run".';

/** Why an interval has no run. */
export function explainAbsence(
  state: DagState,
  spec: DagSpec,
  interval: Interval | undefined,
  now: number,
): string {
  const { schedule } = spec;
  const expiry = explainExpiry(state, interval);
  if (expiry) return `${expiry} ${state.absent ?? BY_HAND}`;
  if (state.absent) return state.absent;
  const onceAt = interval ? undefined : onceDueAt(state, spec, now);
  if (onceAt !== undefined) {
    if (state.paused) return 'The DAG is paused. "millrace resume" lets it run.';
    return `The DAG runs once, ${onceAt > now ? `at ${localTime(spec.timezone, onceAt)}` : 'as soon as a scheduler sees it'}.`;
  }
  if (spec.onUpdates && !interval)
    return state.paused
      ? 'The DAG is paused. "millrace resume" lets it take the updates that wait.'
      : `The DAG runs ${describeOnUpdates(spec.onUpdates)}, and waits for an update of ${spec.onUpdates.all ? 'each' : 'one'}.`;
  if (!schedule || !interval) return `The DAG ${lackOfIntervals(spec)}. ${BY_HAND}`;
  const { begin, end = Infinity, catchup } = schedule;
  if (begin && interval.start < firstFrom(state.timeline, begin.at, begin.boundary).start) {
    return `The interval is before the DAG's ${begin.boundary === 'start' ? 'start' : 'firstRun'}. ${BY_HAND}`;
  }
  if (interval[spec.datedBy] > end) return `The interval is after the DAG's end. ${BY_HAND}`;
  if (interval.end > now) {
    const paused = state.paused ? ', if the DAG is no longer paused by then' : '';
    return `The interval has not ended. Its run starts at ${localTime(interval.zone, interval.end)}${paused}.`;
  }
  const holders = state.runSlots.map(({ run }) => run);
  if (holders.includes(keyAt(interval.start))) return 'The scheduler is about to start its run.';
  const [next] = comingIntervals(state, spec, now);
  if (!next || interval.start < next.start) {
    const inGap = state.gaps.some((gap) => gap.start <= interval.start && interval.end <= gap.end);
    return catchup === 'latest' || inGap
      ? `The schedule passed it over for a later interval (catchup is "${catchup}"). ${BY_HAND}`
      : `The interval is older than the first that the schedule took up (catchup is "${catchup}"). ${BY_HAND}`;
  }
  if (state.paused) return 'The DAG is paused. "millrace resume" lets it catch up.';
  const names = holders.map((run) => runNameOn(state.timeline, run, spec));
  return whyQueued({ holders: names, maxActiveRuns: spec.maxActiveRuns });
}
