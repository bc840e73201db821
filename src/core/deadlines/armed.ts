/** The deadlines of one interval, from its end until each is met or has recovered. */
import { itemAt } from '../base/item-at.ts';
import { isSameJson } from '../base/json.ts';
import { carriedOver, deadlinesOf, hasDeadlines, deadlineTime } from '../graph/deadline.ts';
import type { EventType } from '../graph/events.ts';
import type { Graph } from '../graph/graph.ts';
import { changedTasks, type Changes } from '../run/changes.ts';
import { stateOf } from '../run/phase.ts';
import { phaseAt } from '../run/run.ts';
import type { Interval } from '../time/timeline.ts';

/** A `void` deadline had passed before it was deployed, and is never reported. */
export const standings = ['pending', 'at_risk', 'met', 'missed', 'recovered', 'void'] as const;
export type Standing = (typeof standings)[number];

/** The stored format: each standing's code, in the order above. */
const CODES = 'pakmrv';

/** An event that has been decided. It stays in the outbox until it is recorded (G7). */
export interface PendingDeadlineEvent {
  type: EventType;
  deadline: number;
  at: number;
  task?: string;
  reason: string;
}

export interface Armed {
  /** The hash of the graph whose deadlines these are: the run's, once there is one. */
  spec: string;
  interval: Interval;
  /** One code per deadline. */
  codes: string;
  /** By deadline: the time that it missed, if an edit has since given it another. */
  missedAt?: Record<number, number>;
  /** The task that the miss of the DAG's own deadline named. Its recovery names the same. */
  blamed?: string;
  outbox?: PendingDeadlineEvent[];
  /** The run's durations have been noted. */
  measured?: boolean;
}

export function standingsOf({ codes }: Armed): Standing[] {
  return Array.from(codes, (code) => itemAt(standings, CODES.indexOf(code)));
}

export function standingCodes(all: readonly Standing[]): string {
  return all.map((standing) => CODES[standings.indexOf(standing)]).join('');
}

export function isUndecided(standing: Standing): boolean {
  return standing === 'pending' || standing === 'at_risk';
}

/** It can still raise an event. */
export function isOpen(standing: Standing): boolean {
  return isUndecided(standing) || standing === 'missed';
}

export function hasOpenDeadline(armed: Armed): boolean {
  return standingsOf(armed).some(isOpen);
}

/** Begins to watch ("arms") the deadlines that had not passed by `since`. */
export function arm(graph: Graph, interval: Interval, since: number): Armed {
  const all = deadlinesOf(graph).map((one) => (deadlineTime(one, interval) < since ? 'void' : 'pending'));
  return { spec: graph.hash, interval, codes: standingCodes(all) };
}

/** Gives up the deadlines that are undecided. */
export function disarm(armed: Armed): Armed {
  return {
    ...armed,
    codes: standingCodes(standingsOf(armed).map((one) => (isUndecided(one) ? 'void' : one))),
  };
}

export function deadlineTimes({ interval, missedAt }: Armed, graph: Graph): number[] {
  return deadlinesOf(graph).map((one, index) => missedAt?.[index] ?? deadlineTime(one, interval));
}

/**
 * Follows an edit to another graph, or to another end of the interval. A deadline that is new, and has passed, is
 * never reported. One that has been missed keeps its time.
 */
export function rearm(armed: Armed, from: Graph, to: Graph, interval: Interval, now: number): Armed {
  if (from.hash === to.hash && isSameJson(interval, armed.interval)) return armed;
  const fresh = arm(to, interval, now);
  const [ifNew, times] = [standingsOf(fresh), deadlineTimes(fresh, to)];
  const all = carriedOver(standingsOf(armed), from, to).map((known, index) => known ?? itemAt(ifNew, index));
  const moved = carriedOver(deadlineTimes(armed, from), from, to).flatMap((time, index) =>
    (all[index] === 'missed' || all[index] === 'recovered') && time !== undefined && time !== times[index]
      ? [[index, time] as const]
      : [],
  );
  const missedAt = moved.length > 0 ? Object.fromEntries(moved) : undefined;
  return { ...armed, ...fresh, codes: standingCodes(all), missedAt };
}

/** Whether a step delivered something, or failed or skipped a task. Ordinary progress is left to the forecast's own timer. */
export function concernsDeadlines({ before, after, byRequest }: Changes, graph: Graph): boolean {
  if (!after.interval || !hasDeadlines(graph)) return false;
  return (
    byRequest ||
    before.status.state !== after.status.state ||
    String(before.deliveries?.after) !== String(after.deliveries?.after) ||
    changedTasks({ before, after }).some((task) =>
      ['retrying', 'failed', 'skipped'].includes(stateOf(phaseAt(after, task))),
    )
  );
}
