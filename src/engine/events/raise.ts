/** An event is recorded once, and each who is to hear of it gets an errand of its own. Raising it again does no harm. */
import { type CallbackLevel, isAlert, matterOf, type MillraceEvent } from '../../core/events.ts';
import { isoOf } from '../../core/time/zone.ts';
import { NO_DAG } from '../call.ts';
import type { Engine } from '../engine.ts';
import { startErrand } from '../errands/errand-records.ts';
import type { ErrandRef } from '../errands/errand-types.ts';
import { hashOf } from '../records/format.ts';
import { partitions } from '../records/keys.ts';
import { storeOf } from '../records/store.ts';

export type Hearer = CallbackLevel | 'alert';

export interface EventRecord {
  event: MillraceEvent;
  hearers: Hearer[];
}

export interface Occurrence extends Partial<Omit<MillraceEvent, 'id' | 'at' | 'url'>> {
  type: MillraceEvent['type'];
  /** It and `at` must come from a stored decision, so that every repeat makes the same event. */
  key: string;
  at: number;
  /** The console's page for it, such as `/dags/prices`. */
  page: string;
}

/** The types that the task, and its DAG, have callbacks for. `quiet` leaves out all but the task's own. */
export interface Audience {
  task?: readonly string[];
  dag?: readonly string[];
  quiet?: boolean;
}

export const eventRecords = storeOf<string, EventRecord>((sort) => ({ partition: partitions.events, sort }));

export function hearersOf(
  { settings }: Engine,
  type: MillraceEvent['type'],
  { task, dag, quiet }: Audience,
): Hearer[] {
  const hears = {
    task: task?.includes(type),
    dag: !quiet && dag?.includes(type),
    config: !quiet && settings.on.includes(type),
    alert: !quiet && isAlert(type),
  };
  return (Object.keys(hears) as Hearer[]).filter((hearer) => hears[hearer]);
}

/** The start of the id of every event on one matter, which puts their errands side by side. */
export function matterIdOf(event: Parameters<typeof matterOf>[0]): string {
  return hashOf(matterOf(event)).slice(0, 16);
}

export function deliveryOf({ id, dag }: MillraceEvent, hearer: Hearer): ErrandRef {
  return { dag: dag ?? NO_DAG, id: `${id}-${hearer}` };
}

export async function raise(engine: Engine, occurrence: Occurrence, audience: Audience = {}): Promise<void> {
  const {
    type,
    key,
    at,
    page,
    dag = null,
    run = null,
    task = null,
    interval = null,
    origin = null,
    reason = null,
    remediation = null,
  } = occurrence;
  const id =
    matterIdOf({ type, dag, run, task }) + hashOf(JSON.stringify([type, dag, run, task, key])).slice(0, 16);
  const url = engine.consoleUrl === undefined ? null : engine.consoleUrl + page;
  const made: EventRecord = {
    event: { id, type, at: isoOf(at), dag, run, task, interval, origin, reason, remediation, url },
    hearers: hearersOf(engine, type, audience),
  };
  // In one millisecond, a task's event comes before its run's.
  const sort = `${made.event.at}#${task === null ? 1 : 0}#${id}`;
  const { event, hearers } =
    (await eventRecords.update(engine.table, sort, (known) => (known ? undefined : made)))?.value ?? made;
  for (const level of hearers) {
    const ref = deliveryOf(event, level);
    await startErrand(
      engine,
      ref,
      level === 'alert'
        ? { type: 'alert', event }
        : { type: 'callback', call: { kind: 'callback', level, event } },
    );
  }
}

/** The console's page for a DAG, a run or a task. */
export function pageOfRun(dag: string, run?: string, task?: string): string {
  const parts = [
    ['dags', dag],
    ['runs', run],
    ['tasks', task],
  ] as const;
  return parts.map(([kind, id]) => (id === undefined ? '' : `/${kind}/${encodeURIComponent(id)}`)).join('');
}
