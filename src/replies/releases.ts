/** Replies about releases. */
import * as z from 'zod';
import { text, time } from './parts.ts';

export const ReleaseView = z.object({
  release: text,
  project: text,
  current: z.boolean(),
  at: time,
  who: text,
  commit: text.nullable().describe('The git commit. It ends in `-dirty` if the files differed from it.'),
});
export type ReleaseView = z.infer<typeof ReleaseView>;

const someTasks = z.object({ count: z.int(), tasks: z.array(text).describe('The first few') }).optional();
const outlook = z.object({
  schedule: text.nullable(),
  timezone: text,
  next: z.array(z.object({ date: z.iso.date(), interval: z.object({ start: time, end: time }) })),
});

const DagChange = z.object({
  dag: text,
  change: z.enum(['added', 'changed', 'removed']),
  added: someTasks,
  removed: someTasks,
  renamed: someTasks,
  schedule: z
    .object({ from: outlook.nullable(), to: outlook })
    .optional()
    .describe('Set if its next runs change'),
});
export type DagChange = z.infer<typeof DagChange>;

export const ReleasePlan = z.object({
  project: text,
  release: text,
  replaces: text.nullable().describe('The release that is current, or was until now'),
  dags: z.array(DagChange).describe('Those whose graph or bundle changes'),
  brokenWaits: z
    .array(z.object({ dag: text, task: text.optional(), message: text }))
    .describe('The waits, reads and triggers of any project that could no longer be met'),
});
export type ReleasePlan = z.infer<typeof ReleasePlan>;

export const ReleaseDiff = z.object({
  from: ReleaseView,
  to: ReleaseView,
  dags: z.array(DagChange).describe('Those whose graph or bundle differs. A schedule lists no `next` here.'),
  layers: z.array(text).describe('The other kinds of content that differ, such as `python` or `node`'),
  settings: z.array(text).describe("The config's settings that differ"),
});
export type ReleaseDiff = z.infer<typeof ReleaseDiff>;

export const Upload = z.object({
  sha256: text,
  url: text.describe('PUT the part there'),
  headers: z.record(text, text),
});
export type Upload = z.infer<typeof Upload>;

export const PushTarget = z.object({
  cpu: z.enum(['arm64', 'x64']),
  packages: z.array(text).describe("The construct's further npm packages, for the default project"),
  projects: z.array(text),
});
export type PushTarget = z.infer<typeof PushTarget>;
