import type { Rule } from './rules.ts';
import type { DatedBy } from './time/timeline.ts';

/** A DAG as data: all that the scheduler knows of it. Times are instants, durations milliseconds. */
export interface DagSpec {
  id: string;
  schedule?: ScheduleSpec;
  timezone: string;
  datedBy: DatedBy;
  skipDates: string[];
  startPaused: boolean;
  maxActiveRuns: number;
  maxActiveTasks: number;
  timeout?: number;
  tags: string[];
  owner?: string;
  description?: string;
  /** Parents come before their children. Records name a task by its index here. */
  tasks: TaskSpec[];
}

export type Catchup = 'missed' | 'all' | 'latest';

export interface ScheduleSpec {
  cron: string;
  catchup: Catchup;
  /** The first interval has this boundary at or after this instant. */
  begin?: { boundary: DatedBy; at: number };
  /** The last interval is dated at or before this instant. */
  end?: number;
}

export type TaskKind = 'task' | 'shell' | 'branch';

export interface TaskSpec {
  id: string;
  kind: TaskKind;
  after: number[];
  rule: Rule;
  shadow?: boolean;
  allowFailure?: boolean;
  dependsOnPast?: boolean;
  verifies?: boolean;
  retries: number;
  retryDelay: number;
  retryBackoff: number;
  maxRetryDelay: number;
  timeout: number;
  priority: number;
}
