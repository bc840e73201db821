/** What a task may read of any run. Airflow's tasks ask for these. Values are JSON text. */
import type { Origin } from '../../core/base/origin.ts';
import type { TaskState } from '../../core/run/phase.ts';
import type { RunState } from '../../core/run/status.ts';
import type { DatedBy } from '../../core/time/timeline.ts';

/** By its id, by the end of its interval, or by the instant that gives it its date. */
export type RunName = { id: string } | { end: number } | { dated: number };

export interface SeenRun {
  id: string;
  interval?: { start: number; end: number };
  datedBy: DatedBy;
  /** Set for the run of an `@once` DAG. */
  onceAt?: number;
  isByData: boolean;
  origin: Origin;
  state: RunState;
  createdAt: number;
  startedAt?: number;
  endedAt?: number;
}

interface InRun {
  dag: string;
  run: RunName;
}

/** Each query with its answer. */
export interface Queries {
  run: [InRun, SeenRun | null];
  conf: [InRun, string];
  /** The runs before one, or before an instant, newest first. */
  earlier: [{ dag: string; before: RunName; states?: RunState[]; most: number }, SeenRun[]];
  /** A mapped task has those of its items. */
  states: [InRun, Record<string, TaskState | TaskState[]>];
  /** A task's output, or its value under `key`. With `items: 'all'`, that of each item that has one. */
  values: [
    InRun & {
      task: string;
      key?: string;
      items: 'all' | 'none' | number;
      /** The asking task is of that run, and so is made from them. */ isOwn?: boolean;
    },
    string[],
  ];
  /** The signal that the asking task waits for. */
  signal: [object, { payload?: string; sentAt?: number } | null];
}

export type Peek = <Kind extends keyof Queries>(
  kind: Kind,
  query: Queries[Kind][0],
) => Promise<Queries[Kind][1]>;
