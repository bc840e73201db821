/** Replies about backfills. */
import * as z from 'zod';
import { backfillStates } from '../core/backfills/backfill.ts';
import { LeftStale, notes, pageSchema, RunLabel, runName, TaskTally, text, time } from './parts.ts';

export const RefreshView = z.object({
  of: text.optional().describe('The DAG that it was asked for'),
  automatic: z.boolean(),
  dags: z.array(z.object({ dag: text, runs: z.int(), from: z.iso.date(), to: z.iso.date() })),
  unneeded: z.int().describe('Runs that turned out not to be stale, and were left alone'),
});
export type RefreshView = z.infer<typeof RefreshView>;

export const BackfillOutline = z.object({
  dag: text,
  intervals: z.int().describe('The intervals in its range that have ended'),
  first: time.describe('The start of the first'),
  last: time,
  tasks: z.array(text).describe('What it runs, as many as fit a reply'),
  taskInstances: z.int(),
  refresh: RefreshView.optional().describe(
    'Present for a refresh. Its tasks are then named as `dag/task`, and its runs as `dag/run`.',
  ),
  parameters: z.object({
    from: text,
    to: text,
    tasks: z.array(text).optional(),
    ignoreDependencies: z.boolean(),
    downstream: z.boolean(),
    rerun: z.boolean(),
    existing: z.boolean().optional(),
    conf: z.unknown(),
    maxRuns: z.int(),
    workers: z.int(),
  }),
});
export type BackfillOutline = z.infer<typeof BackfillOutline>;

export const BackfillSummary = z.object({
  id: text,
  dag: text,
  kind: z.enum(['backfill', 'refresh']),
  state: z.enum(backfillStates),
  who: text,
  release: text.nullable().describe('What the intervals that it begins will run'),
  first: time,
  last: time,
  createdAt: time,
  endedAt: time.nullable(),
  reason: text.nullable().describe('Why it paused itself or was given up, and its first failure'),
  runs: z.object({
    total: z.int(),
    succeeded: z.int(),
    failed: z.int(),
    cancelled: z.int(),
    active: z.int(),
    waiting: z.int(),
  }),
  secondsLeft: z.int().nullable(),
});
export type BackfillSummary = z.infer<typeof BackfillSummary>;

export const BackfillView = z.object({
  ...BackfillSummary.shape,
  ...BackfillOutline.shape,
  notes,
  failedRuns: z.array(text).describe('The ids of the runs in `failures`'),
  failures: pageSchema(z.object({ dag: text, run: text, name: runName })).describe(
    'A page of the runs that failed',
  ),
});
export type BackfillView = z.infer<typeof BackfillView>;

export const BackfillPreview = z.object({
  ...BackfillOutline.shape,
  state: z.literal('preview'),
  release: BackfillSummary.shape.release,
  token: text.describe('Confirm with it, and the same request'),
  started: text.optional().describe('The id of the backfill, if the `token` that was given has started it'),
  ends: z.array(RunLabel).describe('The first and the last interval'),
  upstream: TaskTally.describe('Taken along because they have not succeeded'),
  stale: LeftStale.describe('Dependents in any DAG that have succeeded, and are not run again'),
  leftAlone: z.int().describe('Task instances that have succeeded or were skipped on purpose'),
  notEnded: z.int(),
  skippedDates: z.int(),
  atOnce: z.object({
    runs: z.int(),
    limits: z.array(z.object({ what: text, tasks: z.int(), per: text.nullable() })),
  }),
  estimateSeconds: z.int().nullable().describe('Null if the DAG has no recent run to judge by'),
  notes: z.array(text),
  instances: pageSchema(
    z.object({
      dag: text.optional().describe('In a refresh'),
      run: text,
      name: runName,
      date: z.iso.date(),
      task: text,
    }),
  ),
});
export type BackfillPreview = z.infer<typeof BackfillPreview>;
