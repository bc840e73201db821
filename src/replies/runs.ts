/** Replies about runs. */
import { z } from 'zod';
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
  spec,
  taskState,
  text,
  time,
  times,
} from './parts.ts';

export const TaskView = z.object({
  ...times,
  state: taskState,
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

export const CalendarDay = z.object({
  date: z.iso.date(),
  runs: z.partialRecord(runState, z.int()),
  missing: z.int().describe('Intervals that have ended and have no run'),
  run: text.optional(),
});
export type CalendarDay = z.infer<typeof CalendarDay>;

export const TrySpan = z.object({
  try: z.int(),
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
  state: taskState,
  shadow: flag,
  deadline: optionalTime,
  tries: z.array(TrySpan),
});
export type TimelineTask = z.infer<typeof TimelineTask>;

const states = text.describe(
  "For each task of the graph, its state's index in `legend`, as a digit in base 36",
);

export const RunPage = z.object({ ...head, notes, tasks: z.record(text, TaskView), next });
export type RunPage = z.infer<typeof RunPage>;
export type RunView = Omit<RunPage, 'next'>;

export const Grid = z.object({
  spec,
  legend: z.array(taskState),
  items: z.array(z.object({ ...head, states })),
  next,
});
export type Grid = z.infer<typeof Grid>;

export const CalendarPage = z.object({
  since: z.iso.date().nullable().describe("The date of the DAG's first run"),
  items: z.array(CalendarDay),
  next,
});
export type CalendarPage = z.infer<typeof CalendarPage>;

export const RunTimeline = z.object({ ...head, deadline: optionalTime, items: z.array(TimelineTask), next });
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

export const Signalled = z.object({
  ...label,
  signal: text,
  delivered: z.boolean().describe('Whether a task waits for it, or will. If none does, `note` says why.'),
  note: text.nullable(),
});
export type Signalled = z.infer<typeof Signalled>;
