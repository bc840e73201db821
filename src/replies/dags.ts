/** Replies about a DAG: its schedule, its deadlines and its graph. */
import * as z from 'zod';
import { taskKinds } from '../core/graph/spec.ts';
import {
  after,
  doc,
  NoteView,
  flag,
  IntervalView,
  label,
  next,
  RunLabel,
  runName,
  RunSummary,
  spec,
  text,
  time,
} from './parts.ts';

const ComingDeadline = z.object({
  task: text.nullable().describe("Null for the DAG's own deadline"),
  at: time,
});
export type ComingDeadline = z.infer<typeof ComingDeadline>;

export const ComingRun = z.object({
  ...label,
  runsAt: time.describe('When the interval ends. A time in the past means that the run is owed.'),
  skipped: z.boolean().describe('Its date is among `skipDates` or `skipDays`'),
  deadlines: z.array(ComingDeadline),
});
export type ComingRun = z.infer<typeof ComingRun>;

export const DeadlineView = z.object({
  ...ComingDeadline.shape,
  run: text,
  name: runName,
  date: z.iso.date(),
  state: z.enum(['pending', 'at_risk', 'met', 'missed', 'recovered']),
  expectedAt: time.nullable().describe('Null once it is delivered, or if no forecast can be made'),
  deliveredAt: time.nullable(),
});
export type DeadlineView = z.infer<typeof DeadlineView>;

export const FileMistake = z.object({
  file: text.optional(),
  line: z.int().optional(),
  dag: text.optional(),
  task: text.optional(),
  message: text,
});
export type FileMistake = z.infer<typeof FileMistake>;

export const DagView = z.object({
  dag: text,
  spec: text.describe('The hash of its graph'),
  schedule: text
    .nullable()
    .describe('Five cron fields, a period such as `every 1h30m`, `@once`, or datasets as in `on a or b`'),
  timezone: text,
  catchup: z.enum(['missed', 'all', 'latest']).nullable(),
  paused: z.boolean(),
  pauseNote: NoteView.optional(),
  absent: text.optional().describe('Why its code is not deployed'),
  mistakes: z
    .array(FileMistake)
    .optional()
    .describe('Present if its file no longer loads. Its schedule then runs the last version that did.'),
  owner: text.optional(),
  description: text.optional(),
  doc: doc.describe('Its runbook, in Markdown. A list of DAGs leaves it out.'),
  tags: z.array(text),
  tasks: z.int(),
  jobs: z.int().describe('How many of its tasks are remote jobs'),
  signals: z.array(text).describe('The first few that its tasks wait for'),
  waitsFor: z.array(text).describe('The DAGs that its tasks wait for'),
  triggers: z.array(text).describe('The DAGs that its tasks start'),
  next: ComingRun.nullable(),
  deadlines: z
    .array(DeadlineView)
    .describe('Of the latest interval that has ended, and those still open of the latest hundred'),
  openDeadlines: z.int().describe('How many are missed or undecided in those hundred, listed or not'),
  blocked: RunLabel.optional().describe(
    'A run that `dependsOnPast` holds up, while no earlier run is at work',
  ),
  gaps: z.array(IntervalView).describe('The latest stretches that the schedule passed over'),
  expiredUntil: text.optional().describe('Retention has deleted runs of intervals up to this time'),
  failed: z
    .object({ count: z.int(), more: z.boolean(), oldest: RunLabel.nullable() })
    .describe('The runs that stand failed, counted up to a hundred'),
  stale: z
    .object({ runs: z.int(), more: z.boolean(), oldest: RunLabel })
    .optional()
    .describe('Present if runs have stale results. With `more`, it has not counted them all.'),
  requests: z
    .array(
      z.object({
        action: text,
        first: text,
        last: text,
        from: runName,
        to: runName,
        done: z.int(),
        total: z.int(),
      }),
    )
    .describe('The clears, marks and cancels that have runs left to reach'),
  runs: z.array(RunSummary).describe('Newest first'),
});
export type DagView = z.infer<typeof DagView>;

export const GraphTask = z.object({
  id: text,
  renamedFrom: z.array(text).optional(),
  kind: z.enum(taskKinds),
  after,
  rule: text.describe('A name, or the JSON of a custom rule'),
  teardown: z.array(z.int()).optional().describe('The setups that it undoes, named as in `after`'),
  retries: z.int(),
  timeout: text
    .optional()
    .describe("Of one try, or of a sensor's or a wait's whole time. A wait may have none."),
  shadow: flag,
  allowFailure: flag,
  dependsOnPast: flag,
  latestOnly: flag,
  mapped: flag.describe('It runs once for each item of a list'),
  pools: z.record(text, z.number()).optional(),
  deadline: text.optional(),
  doc,
});
export type GraphTask = z.infer<typeof GraphTask>;

export const GraphPage = z.object({
  spec,
  datedBy: z.enum(['start', 'end']),
  maxActiveRuns: z.int(),
  maxActiveTasks: z.int(),
  timeout: text.optional(),
  deadline: text.optional(),
  remediation: text.optional(),
  conf: z.record(text, z.unknown()).optional().describe("The JSON Schema of a run's conf"),
  items: z.array(GraphTask),
  next,
});
export type GraphPage = z.infer<typeof GraphPage>;

export const TaskMatches = z.object({ count: z.int(), tasks: z.array(text).describe('The first hundred') });
export type TaskMatches = z.infer<typeof TaskMatches>;

export const RangeCheck = z.object({
  intervals: z.int(),
  mistakes: z.object({ from: text.optional(), to: text.optional() }),
});
export type RangeCheck = z.infer<typeof RangeCheck>;
