/** The deadlines of one interval, from its end until each is met or has recovered. */
import type { EventType } from '../events.ts';
import type { Graph } from '../graph.ts';
import { itemAt } from '../item-at.ts';
import type { Interval } from '../time/timeline.ts';
import { carriedOver, deadlinesOf, timeOf } from './deadline.ts';

/** `void` passed before anybody knew of it. */
export const standings = ['pending', 'at_risk', 'met', 'missed', 'recovered', 'void'] as const;
export type Standing = (typeof standings)[number];

/** The stored format: each standing's letter, in the order above. */
const LETTERS = 'pakmrv';

/** The intent to raise an event. It stands until the event is recorded (G7). */
export interface DeadlineNotice {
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
  /** One letter per deadline. */
  letters: string;
  /** The task that the miss of the DAG's own deadline named. Its recovery names the same. */
  blamed?: string;
  notices?: DeadlineNotice[];
  /** The run's durations have been noted. */
  measured?: boolean;
}

export function standingsOf({ letters }: Armed): Standing[] {
  return Array.from(letters, (letter) => itemAt(standings, LETTERS.indexOf(letter)));
}

export function lettersOf(all: readonly Standing[]): string {
  return all.map((standing) => LETTERS[standings.indexOf(standing)]).join('');
}

export function isAhead(standing: Standing): boolean {
  return standing === 'pending' || standing === 'at_risk';
}

/** Whether an event can still come of it. */
export function isOpen(armed: Armed): boolean {
  return standingsOf(armed).some((standing) => isAhead(standing) || standing === 'missed');
}

/** Arms the deadlines that had not passed by `since`. */
export function arm(graph: Graph, interval: Interval, since: number): Armed {
  const all = deadlinesOf(graph).map((one) => (timeOf(one, interval) < since ? 'void' : 'pending'));
  return { spec: graph.hash, interval, letters: lettersOf(all) };
}

/** Follows the run to another graph. A deadline that is new to it, and has passed, is never reported. */
export function rearm(armed: Armed, from: Graph, to: Graph, now: number): Armed {
  if (from.hash === to.hash) return armed;
  const fresh = standingsOf(arm(to, armed.interval, now));
  const all = carriedOver(standingsOf(armed), from, to).map((known, index) => known ?? itemAt(fresh, index));
  return { ...armed, spec: to.hash, letters: lettersOf(all) };
}
