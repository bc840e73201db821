import { z } from 'zod';
import type { ResourceOperations } from '../operations/resources.ts';
import { next, type OutputsOf, pageOf, text, time } from './parts.ts';

const poolUsers = z.array(
  z.object({ dag: text, run: text, task: text, amount: z.number(), background: z.boolean() }),
);
const pool = z.object({
  name: text,
  size: z.number(),
  per: text.nullable(),
  used: z.number(),
  waiting: z.int(),
  slowUntil: time.nullable(),
  holders: poolUsers,
  line: poolUsers,
});
const worker = z.object({
  id: text,
  state: z.enum(['starting', 'running', 'draining', 'stopping']),
  busy: z.int(),
  slots: z.int(),
  spot: z.boolean(),
  heartbeatAt: time.nullable(),
  handle: text.nullable(),
});
const workers = z.object({
  min: z.int(),
  max: z.int(),
  lent: z.int(),
  workers: z.array(worker),
  lastChange: z.object({ at: time, reason: text }).nullable(),
  failure: z.object({ since: time, retryAt: time, reason: text }).nullable(),
});
const connectionTest = z.object({
  name: text,
  id: text,
  state: z.enum(['running', 'success', 'failed']),
  reason: text.nullable(),
});

export const resourceOutputs: OutputsOf<ResourceOperations> = {
  listPools: pageOf(pool),
  getWorkers: workers,
  listScaling: pageOf(z.object({ at: time, type: text, reason: text.nullable() })),
  listConnections: pageOf(z.object({ name: text, type: text, host: text.nullable() })),
  testConnection: connectionTest,
  getConnectionTest: connectionTest,
  rankZones: pageOf(
    z.object({
      zone: text,
      type: text,
      workers: z.int(),
      price: z.number(),
      meanPrice: z.number(),
      short: z.boolean(),
    }),
  ),
  getSavings: z.object({
    dag: text,
    runs: z.int(),
    tries: z.int(),
    fallbacks: z.int(),
    hours: z.number(),
    cost: z.number(),
    costAtMean: z.number(),
    saved: z.number(),
    next,
  }),
};
