/** `maxActiveRuns`: which runs hold the DAG's run slots. The oldest interval goes first, and named runs go in the order asked. */
import { difference } from 'es-toolkit';
import type { Timing } from '../base/timing.ts';
import type { Graph } from '../graph/graph.ts';
import type { DagSpec } from '../graph/spec.ts';
import type { Changes } from '../run/changes.ts';
import { tasksThatOnlyWait, type Run } from '../run/run.ts';
import { holdsRunSlot, isBlockedByPast } from '../run/status.ts';
import { isIntervalKey, keyAt, type Interval } from '../time/timeline.ts';
import type { DagState, RunSlot } from './dag-state.ts';
import { ONCE_RUN, onceDueAt } from './once.ts';
import { comingIntervals, movedPast } from './schedule.ts';

export interface SlotFacts {
  now: number;
  /** The version that the DAG's record will have. */
  version: number;
  timing: Timing;
  /** Whether this engine follows schedules, or only serves people's requests. */
  schedules: boolean;
  /** The runs that hold slots, each read after its grant was used. */
  holders: readonly Run[];
  /** The first runs in line for a slot. */
  waiting: readonly string[];
}

export interface SlotPlan {
  state: DagState;
  due: number | undefined;
  /** The holders that are later than an interval in line, the latest first. One that only waits for the past must give way. */
  inTheWay: Run[];
}

export function planRunSlots(before: DagState, spec: DagSpec, facts: SlotFacts): SlotPlan {
  const { now, version: grant } = facts;
  const running = facts.holders.filter((run) => holdsRunSlot(run.status));
  const slots = new Map<string, RunSlot>();
  for (const slot of before.runSlots) {
    if (running.some((run) => run.id === slot.run)) slots.set(slot.run, slot);
  }
  let state = before;
  if (facts.schedules && spec.schedule && !state.absent)
    state = { ...state, firstSeen: state.firstSeen ?? now };

  const ended = facts.schedules ? endedIntervals(state, spec, now) : new Map<string, Interval>();
  const onceAt = state.paused || state.absent ? undefined : onceDueAt(state, spec, now);
  const once = facts.schedules && onceAt === now ? ONCE_RUN : undefined;
  let refused: string | undefined;
  const all = [...new Set([...facts.waiting, ...ended.keys(), ...(once ? [once] : [])])];
  for (const run of [...all.filter(isIntervalKey).sort(), ...all.filter((id) => !isIntervalKey(id))]) {
    if (!slots.has(run) && slots.size >= spec.maxActiveRuns) {
      refused = run;
      break;
    }
    if (run === once) {
      slots.set(run, { run, grant, open: {} });
      state = { ...state, askedOnce: true };
      continue;
    }
    const interval = ended.get(run);
    slots.set(run, { run, grant, open: interval && { interval, noPast: state.cursor !== interval.start } });
    if (interval) state = movedPast(state, interval);
  }

  state = { ...state, runSlots: [...slots.values()] };
  const later = running.filter(({ id }) => refused !== undefined && isIntervalKey(refused) && id > refused);
  return {
    state,
    due: nextDue(state, spec, facts, refused !== undefined),
    inTheWay: later.sort((a, b) => (a.id < b.id ? 1 : -1)),
  };
}

/** One more than can have slots, so that a refusal is noticed. */
function endedIntervals(state: DagState, spec: DagSpec, now: number): Map<string, Interval> {
  const ended = new Map<string, Interval>();
  if (state.paused || state.absent) return ended;
  for (const interval of comingIntervals(state, spec, now)) {
    if (interval.end > now || ended.size > spec.maxActiveRuns) break;
    ended.set(keyAt(interval.start), interval);
  }
  return ended;
}

function nextDue(
  state: DagState,
  spec: DagSpec,
  { now, timing }: SlotFacts,
  full: boolean,
): number | undefined {
  const times = state.runSlots.length > 0 ? [now + timing.recheck.first] : [];
  for (const { leftUntil } of state.requests ?? []) times.push(leftUntil);
  if (state.unlistedFrom !== undefined) times.push(now);
  if (spec.schedule && !state.absent && !full) {
    const [next] = comingIntervals(state, spec, now);
    if (state.firstSeen === undefined) times.push(now);
    else if (next && !state.paused) times.push(next.end);
  }
  const onceAt = onceDueAt(state, spec, now);
  if (onceAt !== undefined && !state.absent && !state.paused && !full) times.push(onceAt);
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** The run has freed its slot, needs one, or could give way. */
export function concernsRunSlots({ before, after, ended }: Changes, graph: Graph): boolean {
  const wasForBackfill = before.status.state === 'running' && before.status.forBackfill === true;
  return (
    (ended && !wasForBackfill) ||
    after.status.state === 'queued' ||
    (isBlockedByPast(after.status) && !isBlockedByPast(before.status)) ||
    difference(tasksThatOnlyWait(after, graph), tasksThatOnlyWait(before, graph)).length > 0
  );
}
