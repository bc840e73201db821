/** Replies about events, callbacks and the audit log. */
import * as z from 'zod';
import { origins } from '../core/base/origin.ts';
import { eventTypes } from '../core/graph/events.ts';
import { IntervalView, logPage, runName, text, time } from './parts.ts';

const event = z.object({
  id: text,
  type: z.enum(eventTypes),
  at: time,
  dag: text.nullable(),
  run: text.nullable(),
  runName: runName.optional(),
  task: text.nullable(),
  interval: IntervalView.nullable(),
  origin: z.enum(origins).nullable(),
  reason: text.nullable(),
  remediation: text.nullable(),
  url: text.nullable(),
  runbook: text.optional(),
  owner: text.optional(),
  startedAt: time.optional().describe('When the try began, if the event tells of its end'),
  datasets: z.object({ reads: z.array(text), writes: z.array(text) }).optional(),
});

export const Delivery = z.object({
  to: z.enum(['task', 'dag', 'config', 'alert']),
  state: z.enum(['pending', 'done', 'failed']),
  failures: z.int(),
  log: text.nullable().describe('The id under which `/callbacks/{id}/log` has its log'),
  reason: text.nullable(),
});
export type Delivery = z.infer<typeof Delivery>;

export const EventView = z.object({ event, deliveries: z.array(Delivery) });
export type EventView = z.infer<typeof EventView>;

export const CallbackLog = z.object(logPage);
export type CallbackLog = z.infer<typeof CallbackLog>;

export const AuditEntry = z.object({
  at: time,
  who: text,
  action: text,
  dag: text,
  details: z.record(text, z.unknown()),
  summary: text.describe('The same in words, with runs by their names'),
  note: text.optional(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;
