import type { Origin } from '../base/origin.ts';

export const eventTypes = [
  'task.succeeded',
  'task.retrying',
  'task.failed',
  'job.abandoned',
  'run.succeeded',
  'run.failed',
  'deadline.at_risk',
  'deadline.missed',
  'deadline.recovered',
  'backfill.ended',
  'worker.added',
  'worker.removed',
  'worker.launch_failed',
] as const;
export type EventType = (typeof eventTypes)[number];

/** What every callback is handed. Times are ISO strings, and a field that does not apply is null. */
export interface MillraceEvent {
  /** The same however often the event is delivered. */
  id: string;
  type: EventType;
  at: string;
  dag: string | null;
  run: string | null;
  /** How people call the run, such as `2023-09-19`. */
  runName?: string;
  task: string | null;
  interval: { start: string; end: string } | null;
  /** Who asked for the work. */
  origin: Origin | null;
  reason: string | null;
  remediation: string | null;
  /** Its page in the console. */
  url: string | null;
  /** The console's page with the task's `doc`, or else the DAG's, if either has one. */
  runbook?: string;
  /** The DAG's `owner`, if it has one. */
  owner?: string;
  /** When the try began, if the event tells of its end. */
  startedAt?: string;
  /** Those that the task names, if it has any. */
  datasets?: { reads: string[]; writes: string[] };
}

/** Where a callback was given. */
export type CallbackLevel = 'task' | 'dag' | 'config';

/** Routine events are recorded only for a callback, as each costs writes. */
export function isRoutine(type: EventType): boolean {
  return type === 'task.succeeded' || type === 'task.retrying' || type === 'run.succeeded';
}

/** The owners hear of these with no callback set. */
export function isAlert(type: EventType): boolean {
  return !isRoutine(type) && type !== 'task.failed';
}

/** It says that earlier trouble with its subject is over. */
export function isResolving(type: EventType): boolean {
  return type === 'deadline.recovered' || type === 'task.succeeded' || type === 'run.succeeded';
}

/** What an event is about: one deadline, task or run, whatever has happened to it. */
export function subjectOf({
  type,
  dag,
  run,
  task,
}: Pick<MillraceEvent, 'type' | 'dag' | 'run' | 'task'>): string {
  return JSON.stringify([type.split('.')[0], dag, run, task]);
}

/** Its DAG, run and task, as far as it has them. */
export function describeSubject({ dag, run, runName, task }: MillraceEvent): string {
  return [dag, runName ?? run, task].filter(Boolean).join(' ');
}
