/** Replies about datasets. */
import * as z from 'zod';
import { StaleBecause, IntervalView, runName, text } from './parts.ts';

const DatasetUser = z.object({ dag: text, task: text });

export const DatasetView = z.object({
  name: text,
  external: z.boolean(),
  writers: z.array(DatasetUser).describe('The first hundred, as of the readers'),
  readers: z.array(
    DatasetUser.extend({
      window: text.optional(),
      offset: text.optional(),
      match: z.enum(['date', 'time']).optional(),
    }),
  ),
  starts: z.array(text).describe('The DAGs that are scheduled on it'),
  latest: z
    .object({
      date: z.iso.date(),
      interval: IntervalView.nullable(),
      dag: text.optional(),
      run: text.optional(),
      name: runName.optional(),
    })
    .nullable()
    .describe("Its newest partition, if one is among its writers' latest hundred runs"),
});
export type DatasetView = z.infer<typeof DatasetView>;

export const DatasetTouch = z.object({ dataset: text, from: z.iso.date(), to: z.iso.date() });
export type DatasetTouch = z.infer<typeof DatasetTouch>;

export const StaleResult = z.object({
  dag: text,
  run: text,
  name: runName,
  date: z.iso.date(),
  task: text,
  because: StaleBecause,
  reason: text.describe('The same in words'),
});
export type StaleResult = z.infer<typeof StaleResult>;
