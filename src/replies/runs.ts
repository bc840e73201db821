/** Replies about runs. */
import * as z from 'zod';
import { origins } from '../core/base/origin.ts';
import {
  StaleBecause,
  after,
  doc,
  flag,
  head,
  item,
  ItemCounts,
  label,
  next,
  notes,
  optionalTime,
  outcome,
  outputBytes,
  runName,
  runState,
  RunSummary,
  spec,
  taskState,
  text,
  time,
  times,
  token,
} from './parts.ts';

export const TaskView = z.object({
  ...times,
  state: taskState,
  marked: flag.describe('A person gave it that state'),
  tries: z.int(),
  release: text.optional().describe('What its latest try ran or, until it has ended, what it runs'),
  items: ItemCounts.optional(),
  output: z.unknown().optional(),
  outputBytes,
  reason: text.optional().describe('Why the latest try failed, was lost or skipped itself'),
  shadow: z.boolean().optional(),
  stale: StaleBecause.optional().describe('Present if its result is stale, and says why'),
  doc,
});
export type TaskView = z.infer<typeof TaskView>;

export const staleCause = text
  .optional()
  .describe('Present if a result is stale: the change at the root of that');

export const CalendarDay = z.object({
  date: z.iso.date(),
  runs: z.partialRecord(runState, z.int()),
  missing: z.int().describe('Intervals that have ended and have no run'),
  run: text.optional().describe('Its first failed run, or else its last'),
  stale: staleCause,
});
export type CalendarDay = z.infer<typeof CalendarDay>;

export const TrySpan = z.object({
  try: z.int(),
  origin: z.enum(origins),
  request: text,
  state: taskState,
  timedOut: flag,
  queuedAt: time.nullable(),
  startedAt: time,
  endedAt: time.nullable(),
  outcome: outcome.nullable().describe('`later` between two calls, and null during one'),
  reschedules: z.int(),
  rescheduledAt: z.array(time).describe('The first few and the latest, to the second'),
});
export type TrySpan = z.infer<typeof TrySpan>;

export const TimelineTask = z.object({
  id: text,
  after,
  afterAny: z.array(taskState).optional().describe('Its rule lets it begin once any one parent has ended so'),
  hasInputs: flag.describe('It also waits for a dataset, another DAG or its own past'),
  state: taskState,
  marked: flag,
  stale: staleCause,
  shadow: flag,
  deadline: optionalTime,
  tries: z.array(TrySpan).describe('With that of a wait or a mapped task which is under way'),
});
export type TimelineTask = z.infer<typeof TimelineTask>;

const states = text.describe("For each row, its state's index in `legend`, as a digit in base 36");

export const RunPage = z.object({ ...head, notes, tasks: z.record(text, TaskView), next });
export type RunPage = z.infer<typeof RunPage>;
export type RunView = Omit<RunPage, 'next'>;

const rows = z.array(z.int());

const GridRun = z.object({
  ...head,
  spec: text.describe("The hash of the run's own graph"),
  position: text.describe(
    'Positions sort by time. As a `cursor`, it leads to a page that begins with this run.',
  ),
  states,
  marked: rows.describe('The rows to which a person gave their state'),
  stale: z.array(z.object({ reason: text, tasks: rows })).describe('By the change at their root'),
  mapped: z
    .array(z.object({ task: z.int(), items: ItemCounts }))
    .describe('Only the total is given if all went well, or if the page has counted enough'),
});
export type GridRun = z.infer<typeof GridRun>;

export const Grid = z.object({
  spec: spec.describe('The graph whose tasks are the first rows'),
  former: z.array(text).describe('The further rows: tasks that only runs on this page have'),
  legend: z.array(taskState),
  items: z.array(GridRun),
  next,
  previous: text.optional().describe('Unless this is the first page: the `cursor` of the newer runs'),
});
export type Grid = z.infer<typeof Grid>;

export const CalendarPage = z.object({
  since: z.iso.date().nullable().describe("The date of the DAG's first run"),
  items: z.array(CalendarDay),
  next,
});
export type CalendarPage = z.infer<typeof CalendarPage>;

export const RunTimeline = z.object({
  ...head,
  createdAt: time,
  askedAt: z.record(text, time).describe('When its latest requests were made, by their ids'),
  deadline: optionalTime,
  items: z.array(TimelineTask),
  next,
});
export type RunTimeline = z.infer<typeof RunTimeline>;

const Cause = z.object({
  task: text,
  item,
  state: taskState,
  reason: text,
  dag: text.optional().describe('With `run`, `name` and `date`: where it is, if that is another run'),
  run: text.optional(),
  name: runName.optional(),
  date: z.iso.date().optional(),
});
export type Cause = z.infer<typeof Cause>;

export const Explanation = z.object({
  ...label,
  task: text.optional(),
  item,
  state: z.union([taskState, runState]),
  reason: text,
  causes: z
    .array(Cause)
    .describe('The tasks at the root of it, and then the chain of waits that they lead to'),
  notes,
  stale: StaleBecause.optional().describe('Present if the task, or one in the run, is stale'),
  unfinished: z.boolean().describe('Whether more will happen by itself, as long as an engine runs'),
});
export type Explanation = z.infer<typeof Explanation>;

export const Triggered = RunSummary.extend({
  effect: z
    .enum(['start', 'join', 'rerun'])
    .describe(
      'It makes the run, leaves one at work to go on, or runs all the tasks of one that has ended again',
    ),
  token,
});
export type Triggered = z.infer<typeof Triggered>;

export const Signalled = z.object({
  ...label,
  signal: text,
  delivered: z.boolean().describe('Whether a task waits for it, or will. If none does, `note` says why.'),
  note: text.nullable(),
});
export type Signalled = z.infer<typeof Signalled>;
