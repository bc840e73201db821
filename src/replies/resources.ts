/** Replies about pools, workers, connections and spot prices. */
import * as z from 'zod';
import { next, runName, text, time } from './parts.ts';

const poolUsers = z
  .array(
    z.object({
      dag: text,
      run: text,
      name: runName,
      task: text,
      amount: z.number(),
      background: z.boolean(),
    }),
  )
  .describe('The first hundred');

export const PoolView = z.object({
  name: text,
  size: z.number(),
  per: text.nullable().describe('For a rate: its period, such as `1m`'),
  used: z.number(),
  waiting: z.int().describe('How many runs stand in line'),
  holding: z.int().describe('How many tasks hold it'),
  waitingTasks: z.int().describe('How many tasks wait for it, in the first hundred of those runs'),
  slowUntil: time.nullable(),
  holders: poolUsers,
  line: poolUsers,
});
export type PoolView = z.infer<typeof PoolView>;

export const WorkerView = z.object({
  id: text,
  state: z.enum(['starting', 'running', 'draining', 'stopping']),
  busy: z.int(),
  slots: z.int(),
  spot: z.boolean(),
  heartbeatAt: time.nullable(),
  handle: text.nullable().describe('The ARN of its Fargate task'),
});
export type WorkerView = z.infer<typeof WorkerView>;

export const WorkersView = z.object({
  min: z.int(),
  max: z.int(),
  lent: z.int().describe('Workers beyond `max`, for backfills'),
  workers: z.array(WorkerView),
  lastChange: z.object({ at: time, reason: text }).nullable(),
  failure: z.object({ since: time, retryAt: time, reason: text }).nullable(),
});
export type WorkersView = z.infer<typeof WorkersView>;

export const ConnectionTest = z.object({
  name: text,
  id: text.describe('Ask with it until the test has ended'),
  state: z.enum(['running', 'success', 'failed']),
  reason: text.nullable(),
});
export type ConnectionTest = z.infer<typeof ConnectionTest>;

export const ScalingChange = z.object({ at: time, type: text, reason: text.nullable() });
export type ScalingChange = z.infer<typeof ScalingChange>;

export const ConnectionView = z.object({ name: text, type: text, host: text.nullable() });
export type ConnectionView = z.infer<typeof ConnectionView>;

export const ZoneRank = z.object({
  zone: text,
  type: text,
  workers: z.int(),
  price: z.number(),
  meanPrice: z.number(),
  short: z.boolean(),
});

export const Savings = z.object({
  dag: text,
  runs: z.int().describe('How many runs, newest first, this adds up'),
  tries: z.int().describe('Tries whose cluster was placed by price'),
  fallbacks: z.int(),
  hours: z.number(),
  cost: z.number().describe('An estimate in dollars, at the prices when each cluster was asked for'),
  costAtMean: z.number().describe("What the same clusters would have cost at the zones' mean"),
  saved: z.number(),
  next,
});
export type Savings = z.infer<typeof Savings>;
