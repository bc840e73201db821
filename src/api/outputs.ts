/** What each operation returns, for the OpenAPI document. The compiler holds these to the engine's own types. */
import { z } from 'zod';
import { backfillStates } from '../core/backfill/backfill.ts';
import { eventTypes } from '../core/events.ts';
import { origins } from '../core/origin.ts';
import { taskStates } from '../core/run/phase.ts';
import { runStates } from '../core/run/run.ts';
import { taskKinds } from '../core/spec.ts';
import { type ErrorBody, type ErrorCode, statusOf } from './api-error.ts';
import { consoleOutputs } from './console-outputs.ts';
import type { Operations } from './operations.ts';

const text = z.string();
const time = z.iso.datetime();
const next = text.optional().describe('If there is more: the `cursor` of the next page');
const taskState = z.enum(taskStates);
const outcome = z.enum(['succeeded', 'failed', 'skipped', 'lost', 'later', 'revoked']);
const runState = z.enum(runStates);
const interval = z.object({ start: time, end: time });
const label = { dag: text, run: text, date: z.iso.date(), interval: interval.nullable(), timezone: text };
const times = { startedAt: time.nullable(), endedAt: time.nullable() };
const head = { ...label, ...times, state: runState, timedOut: z.boolean().optional() };
const summary = z.object({ ...head, counts: z.partialRecord(taskState, z.int()) });
const due = { task: text.nullable().describe("Null for the DAG's own deadline"), at: time };
const coming = z.object({ ...label, runsAt: time, skipped: z.boolean(), deadlines: z.array(z.object(due)) });
const deadline = z.object({
  ...due,
  run: text,
  date: z.iso.date(),
  state: z.enum(['pending', 'at_risk', 'met', 'missed', 'recovered']),
  expectedAt: time.nullable(),
  deliveredAt: time.nullable(),
});
const paused = z.object({ dag: text, paused: z.boolean() });

const dag = z.object({
  dag: text,
  spec: text.describe('The hash of its graph'),
  schedule: text.nullable(),
  timezone: text,
  catchup: z.enum(['missed', 'all', 'latest']).nullable(),
  paused: z.boolean(),
  absent: text.optional().describe('Why its code is not deployed'),
  owner: text.optional(),
  description: text.optional(),
  tags: z.array(text),
  tasks: z.int(),
  jobs: z.int().describe('How many of its tasks are remote jobs'),
  next: coming.nullable(),
  deadlines: z.array(deadline),
  gaps: z.array(interval),
  expiredUntil: z.string().optional().describe('Retention has deleted runs of intervals up to this time'),
  runs: z.array(summary),
});

const task = z.object({
  ...times,
  state: taskState,
  tries: z.int(),
  output: z.unknown().optional(),
  reason: text.optional(),
  shadow: z.boolean().optional(),
});

const amendment = z.object({
  state: z.enum(['preview', 'done']),
  dag: text,
  runs: z.array(z.object({ ...label, taskInstances: z.int() })),
  tasks: z.array(text),
  taskInstances: z.int(),
  next: text.optional().describe('If the selection has more runs: send the request again with this `cursor`'),
});

const event = z.object({
  id: text,
  type: z.enum(eventTypes),
  at: time,
  dag: text.nullable(),
  run: text.nullable(),
  task: text.nullable(),
  interval: interval.nullable(),
  origin: z.enum(origins).nullable(),
  reason: text.nullable(),
  remediation: text.nullable(),
  url: text.nullable(),
});
const delivery = z.object({
  to: z.enum(['task', 'dag', 'config', 'alert']),
  state: z.enum(['pending', 'done', 'failed']),
  failures: z.int(),
  log: text.nullable().describe('The id under which `/callbacks/{id}/log` has its log'),
  reason: text.nullable(),
});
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

const backfillOutline = {
  dag: text,
  intervals: z.int(),
  first: time,
  last: time,
  tasks: z.array(text),
  taskInstances: z.int(),
  parameters: z.object({
    from: text,
    to: text,
    tasks: z.array(text).optional(),
    ignoreDependencies: z.boolean(),
    downstream: z.boolean(),
    rerun: z.boolean(),
    conf: z.unknown(),
    maxRuns: z.int(),
    workers: z.int(),
  }),
};
const backfillSummary = {
  id: text,
  dag: text,
  state: z.enum(backfillStates),
  who: text,
  first: time,
  last: time,
  createdAt: time,
  endedAt: time.nullable(),
  reason: text.nullable(),
  runs: z.object({ total: z.int(), succeeded: z.int(), failed: z.int(), active: z.int(), waiting: z.int() }),
  secondsLeft: z.int().nullable(),
};
const backfill = z.object({ ...backfillSummary, ...backfillOutline, failedRuns: z.array(text) });
const tally = z.object({ tasks: z.array(text), taskInstances: z.int() });

function pageOf<Item>(item: z.ZodType<Item>): z.ZodType<{ items: Item[]; next?: string }> {
  return z.object({ items: z.array(item), next });
}

export const outputs: { [Name in keyof Operations]: z.ZodType<Awaited<ReturnType<Operations[Name]>>> } = {
  ...consoleOutputs,
  listDags: pageOf(dag),
  getDag: dag,
  listRuns: pageOf(summary),
  getRun: z.object({ ...head, tasks: z.record(text, task), next }),
  getTask: z.object({
    ...label,
    task: text,
    kind: z.enum(taskKinds),
    state: taskState,
    tries: z.array(
      z.object({
        try: z.int(),
        origin: z.enum(origins),
        request: text,
        conf: z.unknown(),
        code: text.nullable(),
        queuedAt: time.nullable(),
        startedAt: time,
        endedAt: time.nullable(),
        outcome: outcome.nullable(),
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
          .describe("A remote job's link and place. Prices are dollars an hour."),
        reschedules: z.int(),
        rescheduledAt: z.array(time).describe('The first few and the latest, to the second'),
      }),
    ),
  }),
  getCallbackLog: z.object({
    try: z.int(),
    tries: z.int(),
    text,
    next: z.int(),
    status: z.enum(['more', 'live', 'ended']),
    outcome: outcome.optional(),
  }),
  getLog: z.object({
    ...label,
    task: text,
    try: z.int(),
    tries: z.int(),
    text,
    next: z.int(),
    status: z
      .enum(['more', 'live', 'ended'])
      .describe('`more` can be read at once, `live` may grow, and `ended` is the last page'),
    outcome: outcome.optional(),
  }),
  why: z.object({
    ...label,
    task: text.optional(),
    state: z.union([taskState, runState]),
    reason: text,
    causes: z.array(z.object({ task: text, state: taskState, reason: text })),
    unfinished: z.boolean(),
  }),
  listComing: pageOf(coming),
  listShadows: pageOf(
    z.object({
      dag: text,
      task: text,
      verifies: z.boolean(),
      streak: z.int(),
      since: z.iso.date().nullable(),
      lastFailure: z.object({ run: text, date: z.iso.date(), reason: text }).nullable(),
    }),
  ),
  listAudit: pageOf(
    z.object({ at: time, who: text, action: text, dag: text, details: z.record(text, z.unknown()) }),
  ),
  listEvents: pageOf(z.object({ event, deliveries: z.array(delivery) })),
  listPools: pageOf(pool),
  getWorkers: workers,
  listConnections: pageOf(z.object({ name: text, type: text, host: text.nullable() })),
  getConnectionTest: connectionTest,
  testConnection: connectionTest,
  signal: z.object({ ...label, signal: text }),
  listBackfills: pageOf(z.object(backfillSummary)),
  getBackfill: backfill,
  previewBackfill: z.object({
    ...backfillOutline,
    state: z.literal('preview'),
    token: text,
    ends: z.array(z.object(label)),
    upstream: tally,
    stale: tally,
    leftAlone: z.int(),
    notEnded: z.int(),
    skippedDates: z.int(),
    atOnce: z.object({
      runs: z.int(),
      limits: z.array(z.object({ what: text, tasks: z.int(), per: text.nullable() })),
    }),
    estimateSeconds: z.int().nullable(),
    notes: z.array(text),
    instances: pageOf(z.object({ run: text, date: z.iso.date(), task: text })),
  }),
  confirmBackfill: backfill,
  steerBackfill: backfill,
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
  trigger: summary,
  clear: amendment,
  mark: amendment,
  cancel: amendment,
  pause: paused,
  resume: paused,
};

export const errorBody: z.ZodType<ErrorBody> = z.object({
  error: z.object({ code: z.enum(Object.keys(statusOf) as ErrorCode[]), message: text }),
});
