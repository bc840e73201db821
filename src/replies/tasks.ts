/** Replies about tasks: their tries, logs, outputs and trends. */
import * as z from 'zod';
import { taskKinds } from '../core/graph/spec.ts';
import {
  head,
  item,
  ItemCounts,
  outputBytes,
  label,
  logPage,
  next,
  optionalTime,
  runName,
  taskState,
  text,
  time,
} from './parts.ts';
import { staleCause, TaskView, TrySpan } from './runs.ts';

export const TaskResult = z.object({
  tries: z.int(),
  seconds: z.number().nullable().describe('Of the latest try, if it succeeded'),
  landedAt: time.nullable().describe('When it first succeeded or was marked so. A rerun does not move it.'),
  marked: z.boolean().optional(),
  stale: staleCause,
  deadline: optionalTime,
});
export type TaskResult = z.infer<typeof TaskResult>;

const TryView = TrySpan.extend({
  conf: z.unknown().describe('Null if the stored value is damaged'),
  release: text.nullable().describe('Null for a try from before releases'),
  code: text.nullable().describe('The version of its code: its release, if it has one'),
  reason: text.nullable(),
  remote: z
    .object({
      url: text,
      zone: text,
      type: text,
      workers: z.int(),
      price: z.number(),
      meanPrice: z.number(),
      fallbacks: z.array(z.object({ zone: text, type: text, reason: text })),
    })
    .partial()
    .nullable()
    .describe("A remote job's link and cluster. Prices are dollars an hour."),
});
export type TryView = z.infer<typeof TryView>;

const valuePreview = text.describe("The start of the item's value, as JSON");

export const TaskHistory = z.object({
  ...label,
  task: text,
  item,
  value: valuePreview.optional(),
  kind: z.enum(taskKinds),
  state: taskState,
  marked: TaskView.shape.marked,
  signal: text.optional().describe('The signal that it waits for'),
  items: ItemCounts.optional(),
  tries: z.array(TryView).describe('The latest that fit a reply, oldest first'),
  templates: z
    .record(text, z.unknown())
    .optional()
    .describe("An Airflow task's fields, as its latest try rendered them"),
  links: z.record(text, z.unknown()).optional().describe("An Airflow task's extra links, by name"),
});
export type TaskHistory = z.infer<typeof TaskHistory>;

export const LogPage = z.object({ ...label, task: text, item, release: text.optional(), ...logPage });
export type LogPage = z.infer<typeof LogPage>;

export const TaskOutput = z.object({ output: z.unknown().optional(), outputBytes });
export type TaskOutput = z.infer<typeof TaskOutput>;

export const OutputText = z.object({
  ...label,
  text: text.describe("A piece of the output's JSON. It is empty if there is no output."),
  next,
});
export type OutputText = z.infer<typeof OutputText>;

export const ItemView = TaskView.pick({
  state: true,
  tries: true,
  startedAt: true,
  endedAt: true,
  reason: true,
  release: true,
  marked: true,
}).extend({
  index: z.int(),
  value: valuePreview,
});
export type ItemView = z.infer<typeof ItemView>;

export const MappedTask = z.object({ task: text, items: ItemCounts });
export type MappedTask = z.infer<typeof MappedTask>;

export const Trends = z.object({
  tasks: z.array(text),
  matched: z.int(),
  items: z.array(
    z.object({
      ...head,
      deadline: optionalTime,
      landedAt: time.nullable().describe("When it first had what the DAG's deadline asks for"),
      results: z.array(TaskResult).describe('One for each of `tasks`'),
    }),
  ),
  next,
});
export type Trends = z.infer<typeof Trends>;

export const ShadowView = z.object({
  dag: text,
  task: text,
  verifies: z.boolean(),
  streak: z.int().describe('Runs in a row, back from the latest, in which it passed its `verify`'),
  since: z.iso.date().nullable(),
  lastFailure: z.object({ run: text, name: runName, date: z.iso.date(), reason: text }).nullable(),
});
export type ShadowView = z.infer<typeof ShadowView>;
