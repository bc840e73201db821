/**
 * What several replies share. Each reply is declared once, in this folder, as a schema: the engine takes its type,
 * and the OpenAPI document its shape. Replies are plain JSON, with times as ISO strings.
 */
import * as z from 'zod';
import { taskStates } from '../core/run/phase.ts';
import { runStates } from '../core/run/status.ts';

export const text = z.string();
export const time = z.iso.datetime();
export const next = text.optional().describe('If there is more: the `cursor` of the next page');
export const taskState = z.enum(taskStates);
export const outcome = z.enum(['succeeded', 'failed', 'skipped', 'lost', 'later', 'revoked']);
export const runState = z.enum(runStates);

export const IntervalView = z.object({ start: time, end: time });
export type IntervalView = z.infer<typeof IntervalView>;

export const runName = text.describe(
  'How people call the run: by its date, by its local time if its interval is not whole days, or else by its id',
);
export const label = {
  dag: text,
  run: text,
  name: runName,
  date: z.iso.date(),
  interval: IntervalView.nullable().describe('Null for a DAG with no schedule'),
  timezone: text,
};
export const RunLabel = z.object(label);
export type RunLabel = z.infer<typeof RunLabel>;

export const NoteView = z.object({ at: time, who: text, action: text, note: text });
export type NoteView = z.infer<typeof NoteView>;
export const notes = z
  .array(NoteView)
  .optional()
  .describe('The latest ten, oldest first. The audit log has them all.');
export const doc = text.optional().describe('Its runbook, in Markdown');

export const item = z.int().optional().describe('One item of a mapped task, by its position in the list');
export const ItemCounts = z
  .object({ total: z.int() })
  .catchall(z.int())
  .describe('How many items of a mapped task are in each state. Running ones count as queued.');
export const outputBytes = z
  .int()
  .optional()
  .describe('In place of an `output` of more than 1 MB: its size. `getOutputText` reads it.');

export const times = { startedAt: time.nullable(), endedAt: time.nullable() };
export const head = { ...label, ...times, state: runState, timedOut: z.boolean().optional() };

export const RunSummary = z.object({
  ...head,
  counts: z.partialRecord(taskState, z.int()).describe('Tasks in each state. Running ones count as queued.'),
});
export type RunSummary = z.infer<typeof RunSummary>;
export type RunHead = Omit<RunSummary, 'counts'>;

export const logPage = {
  try: z.int(),
  tries: z.int(),
  text,
  next: z.int(),
  status: z
    .enum(['more', 'live', 'ended'])
    .describe('`more` can be read at once, `live` may grow, and `ended` is the last page'),
  outcome: outcome.optional(),
};

export const StaleBecause = z
  .object({ dag: text, run: text, name: runName, task: text, dataset: text, date: z.iso.date() })
  .partial()
  .describe('What has changed, or is stale itself: a task in a run, or a date of an external dataset');

export const LeftStale = z.object({
  tasks: z.array(text).describe('Those of another DAG are named as `dag/task`'),
  taskInstances: z.int(),
  runs: z.array(z.object({ dag: text, run: text, name: runName, date: z.iso.date(), tasks: z.array(text) })),
  more: z.boolean().optional().describe('There are more than it has followed and listed'),
});
export type LeftStale = z.infer<typeof LeftStale>;

export const TaskTally = z.object({ tasks: z.array(text), taskInstances: z.int() });
export type TaskTally = z.infer<typeof TaskTally>;

export const token = text
  .optional()
  .describe(
    'On the last page of a preview. Sent with the same request, it does only what was shown, and only once.',
  );

export const Amendment = z.object({
  state: z.enum(['preview', 'done']),
  token,
  dag: text,
  runs: z.array(z.object({ ...label, taskInstances: z.int() })),
  tasks: z
    .array(text)
    .describe(
      'The tasks touched in any of the runs, as many as fit a reply. One item is named as `load[3]`.',
    ),
  taskInstances: z.int(),
  freed: TaskTally.optional().describe('Those among them that a mark does not mark, but lets run'),
  releases: z.array(text).describe('The releases that the tasks which it opens will run'),
  stale: LeftStale.optional().describe(
    'The results that become stale once those tasks have new ones, if there are any',
  ),
  progress: z
    .object({ done: z.int(), total: z.int() })
    .optional()
    .describe('With `next`: the intervals reached'),
  next: text.optional().describe('If the selection has more runs: send the request again with this `cursor`'),
});
export type Amendment = z.infer<typeof Amendment>;

export function pageSchema<Item>(item: z.ZodType<Item>): z.ZodType<{ items: Item[]; next?: string }> {
  return z.object({ items: z.array(item), next });
}

export const flag = z.boolean().optional();
export const after = z.array(z.int()).describe("Its parents' indexes among the tasks of all pages");
export const spec = text.describe("The hash of the DAG's graph");
export const optionalTime = time.optional();
