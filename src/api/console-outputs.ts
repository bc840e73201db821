/** What the console's reads return, for the OpenAPI document. */
import { z } from 'zod';
import { taskStates } from '../core/run/phase.ts';
import { runStates } from '../core/run/run.ts';
import { taskKinds } from '../core/spec.ts';

const text = z.string();
const time = z.iso.datetime();
const flag = z.boolean().optional();
const next = text.optional().describe('If there is more: the `cursor` of the next page');
const after = z.array(z.int()).describe("Its parents' places among the tasks of all pages");
const spec = text.describe("The hash of the DAG's graph");
const deadline = time.optional();
const head = {
  dag: text,
  run: text,
  date: z.iso.date(),
  interval: z.object({ start: time, end: time }).nullable(),
  timezone: text,
  startedAt: time.nullable(),
  endedAt: time.nullable(),
  state: z.enum(runStates),
  timedOut: flag,
};

const mistake = z.object({
  file: text.optional(),
  line: z.int().optional(),
  dag: text.optional(),
  task: text.optional(),
  message: text,
});
const graphTask = z.object({
  id: text,
  kind: z.enum(taskKinds),
  after,
  rule: text,
  retries: z.int(),
  timeout: text,
  shadow: flag,
  allowFailure: flag,
  dependsOnPast: flag,
  pools: z.record(text, z.number()).optional(),
  deadline: text.optional(),
});
const day = z.object({
  date: z.iso.date(),
  runs: z.partialRecord(z.enum(runStates), z.int()),
  missing: z.int().describe('Intervals that have ended and have no run'),
  run: text.optional(),
});
const span = z.object({
  try: z.int(),
  queuedAt: time.nullable(),
  startedAt: time,
  endedAt: time.nullable(),
  outcome: z.enum(['succeeded', 'failed', 'skipped', 'lost', 'later', 'revoked']).nullable(),
  reschedules: z.int(),
  rescheduledAt: z.array(time),
});
const timelineTask = z.object({
  id: text,
  after,
  state: z.enum(taskStates),
  shadow: flag,
  deadline,
  tries: z.array(span),
});
const result = z.object({
  tries: z.int(),
  seconds: z.number().nullable(),
  landedAt: time.nullable(),
  deadline,
});
const states = text.describe(
  "For each task of the graph, its state's place in `legend`, as a digit in base 36",
);

export const consoleOutputs = {
  getCaller: z.object({ name: text, role: z.enum(['viewer', 'operator']) }),
  listMistakes: z.object({ items: z.array(mistake), next }),
  listScaling: z.object({
    items: z.array(z.object({ at: time, type: text, reason: text.nullable() })),
    next,
  }),
  getGraph: z.object({
    spec,
    datedBy: z.enum(['start', 'end']),
    maxActiveRuns: z.int(),
    maxActiveTasks: z.int(),
    timeout: text.optional(),
    deadline: text.optional(),
    remediation: text.optional(),
    items: z.array(graphTask),
    next,
  }),
  getGrid: z.object({
    spec,
    legend: z.array(z.enum(taskStates)),
    items: z.array(z.object({ ...head, states })),
    next,
  }),
  getCalendar: z.object({ since: z.iso.date().nullable(), items: z.array(day), next }),
  getTimeline: z.object({ ...head, deadline, items: z.array(timelineTask), next }),
  getTrends: z.object({
    tasks: z.array(text),
    matched: z.int(),
    items: z.array(z.object({ ...head, deadline, results: z.array(result) })),
    next,
  }),
  getOutput: z.object({ output: z.unknown().optional() }),
  getCode: z.object({ files: z.array(text), file: text, text, cut: z.boolean() }),
  matchTasks: z.object({ count: z.int(), tasks: z.array(text) }),
  checkRange: z.object({
    intervals: z.int(),
    mistakes: z.object({ from: text.optional(), to: text.optional() }),
  }),
};
