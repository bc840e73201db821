/** What each operation accepts. The engine reads the dates and patterns themselves, as it does for the CLI. */
import * as z from 'zod';
import { checkNames } from '../core/base/check.ts';
import { limits } from '../core/base/limits.ts';
import { taskStates } from '../core/run/phase.ts';
import { itemOrders } from '../engine/queries/items.ts';
import { PAGE_SIZES } from '../engine/store/page.ts';
import type { Operations } from './operations.ts';
import { PARTS_AT_ONCE } from './operations/releases.ts';

const text = z.string().max(2_000);
const count = z.coerce.number().int();
const flagInQuery = z
  .stringbool()
  .meta({ override: { type: 'boolean' } })
  .optional();
const dag = { dag: text };
const note = {
  note: z.string().optional().describe('Why. It is kept in the audit log, and shown with what it changed.'),
};
const cursor = { cursor: text.optional().describe('The `next` of the page before') };
const page = {
  ...cursor,
  limit: count.min(1).max(PAGE_SIZES.most).optional().describe(`Default: ${PAGE_SIZES.usual}`),
};
const oneRun = {
  date: text.optional().describe('A date or a time that names exactly one interval'),
  id: text.optional().describe("A run's id"),
};
const item = {
  // Coercion alone would take an empty value for item 0.
  item: z
    .preprocess(
      (given) => (typeof given === 'string' && given.trim() !== '' ? Number(given) : given),
      z.int().min(0),
    )
    .optional()
    .describe('One item of a mapped task, by its position in the list, from 0'),
};
const oneTask = { ...dag, ...oneRun, task: text, ...item };
const someRuns = {
  ...note,
  ...oneRun,
  ...cursor,
  from: text.optional().describe('The date of the first interval'),
  to: text.optional().describe('The date of the last interval'),
  dryRun: z.boolean().optional().describe('Only say what would be touched'),
};
const token = {
  token: text.optional().describe("A preview's. If that no longer holds, nothing is changed."),
};
const earlier = { token: text.optional().describe("An earlier preview's. It is kept if it still holds.") };
const someTasks = {
  ...someRuns,
  ...token,
  tasks: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe('Ids, or regular expressions over the whole id'),
  ...item,
  upstream: z.boolean().optional(),
  downstream: z.boolean().optional(),
  failed: z
    .boolean()
    .optional()
    .describe('Only tasks that failed, were blocked by a failure or were cancelled'),
};

const backfill = {
  ...dag,
  ...note,
  from: text.describe('The date of the first interval'),
  to: text.describe('The date of the last interval'),
  tasks: someTasks.tasks,
  ignoreDependencies: z.boolean().optional().describe('Run only the selection, in its own order'),
  downstream: z.boolean().optional(),
  rerun: z.boolean().optional().describe('Also run what has succeeded'),
  existing: z.boolean().optional().describe('Only the intervals that have a run'),
  conf: z.unknown().optional().describe('A JSON object, which its tasks see as ctx.conf'),
  maxRuns: z.number().optional().describe('Runs at once. Default: 16'),
  workers: z.number().optional().describe("Workers to borrow beyond the pool's max"),
};

const staleSelection = {
  dag: text.optional().describe('Default: every DAG'),
  from: someRuns.from,
  to: someRuns.to,
};
const release = z.string().regex(/^[0-9a-f]{24}$/, "Expected a release's id");
const change = {
  ...note,
  project: text,
  dryRun: z.boolean().optional().describe('Only say what would change'),
};
const part = z.strictObject({
  kind: z.enum(['manifest', 'graph', 'layer']),
  sha256: z.string().regex(/^[0-9a-f]{64}$/, 'Expected 64 hex digits'),
  bytes: z.int().min(1).max(limits.releaseBytes),
});

const refresh = { ...staleSelection, ...note, maxRuns: backfill.maxRuns, workers: backfill.workers };

type Inputs = { [Name in keyof Operations]: z.ZodObject & z.ZodType<Parameters<Operations[Name]>[0]> };

/** Strict, so that a misspelt `dryRun` is refused and not ignored. */
export const inputs = {
  listDags: z.strictObject({
    ...page,
    runs: count.min(1).max(50).optional().describe('Recent runs of each. Default: 1'),
  }),
  getDag: z.strictObject({
    ...dag,
    deadlines: count.min(1).max(PAGE_SIZES.most).optional().describe('How many to list. Default: 20'),
  }),
  getGraph: z.strictObject({
    ...dag,
    ...cursor,
    spec: z
      .string()
      .regex(/^[0-9a-f]{24}$/, "Expected a graph's hash")
      .optional()
      .describe("A run's own graph, as the grid names it. Default: the deployed one"),
  }),
  matchTasks: z.strictObject({ ...dag, tasks: text.optional() }),
  checkRange: z.strictObject({ ...dag, from: backfill.from, to: backfill.to }),
  listComing: z.strictObject({ ...dag, ...page }),
  pause: z.strictObject({ ...dag, ...note }),
  resume: z.strictObject({ ...dag, ...note }),

  listRuns: z.strictObject({ ...dag, ...page }),
  listFailed: z.strictObject({ ...dag, ...page }),
  getRun: z.strictObject({ ...dag, ...oneRun, ...cursor }),
  getGrid: z.strictObject({
    ...dag,
    ...page,
    id: text.optional().describe('In place of a page: only this run, with the tasks of its own graph'),
  }),
  getCalendar: z.strictObject({ ...dag, ...cursor, year: count.min(1900).max(2999) }),
  getTimeline: z.strictObject({ ...dag, ...oneRun, ...cursor }),
  why: z.strictObject({ ...dag, ...oneRun, task: text.optional(), ...item }),
  trigger: z.strictObject({
    ...note,
    ...dag,
    ...oneRun,
    conf: z.unknown().optional().describe('A JSON object, which tasks see as ctx.conf'),
    dryRun: z.boolean().optional().describe('Only say which run it means, and what would become of that'),
    ...token,
  }),
  signal: z.strictObject({
    ...note,
    ...dag,
    ...oneRun,
    name: text,
    payload: z.unknown().optional().describe("Any JSON value. It becomes the wait's output."),
  }),
  cancel: z.strictObject({ ...dag, ...someRuns }),

  getTask: z.strictObject(oneTask),
  listMapped: z.strictObject({ ...dag, ...oneRun, ...page }),
  listItems: z.strictObject({
    ...dag,
    ...oneRun,
    ...page,
    task: text,
    state: z
      .enum(taskStates)
      .optional()
      .describe('Only these. As in the counts, `queued` takes in `running`.'),
    search: text.optional().describe('Only those whose value holds all these words, or whose index this is'),
    order: z.enum(itemOrders).optional().describe('Default: `index`'),
  }),
  getLog: z.strictObject({
    ...oneTask,
    try: count.min(1).optional().describe('Default: the latest'),
    chunk: count.min(0).optional().describe('The `next` of the page before'),
    coming: flagInQuery.describe('Prefer a try that is yet to begin to one that has ended'),
  }),
  getOutput: z.strictObject(oneTask),
  getOutputText: z.strictObject({ ...oneTask, ...cursor }),
  getTrends: z.strictObject({ ...dag, ...page, tasks: text.optional() }),
  listShadows: z.strictObject({ ...dag, ...page }),
  clear: z.strictObject({
    ...dag,
    ...someTasks,
    sameCode: z.boolean().optional().describe('Run the release that ran before'),
  }),
  mark: z.strictObject({ ...dag, ...someTasks, state: text.describe('success, failed or skipped') }),

  listBackfills: z.strictObject(page),
  getBackfill: z.strictObject({ id: text, ...cursor }),
  previewBackfill: z.strictObject({ ...backfill, ...page, ...earlier }),
  confirmBackfill: z.strictObject({ ...backfill, token: text.describe("The preview's") }),
  previewRefresh: z.strictObject({ ...refresh, ...page, ...earlier }),
  confirmRefresh: z.strictObject({ ...refresh, token: text.describe("The preview's") }),
  steerBackfill: z.strictObject({
    ...note,
    id: text,
    action: text.describe('pause, resume, cancel, retry or resize'),
    maxRuns: backfill.maxRuns,
    sameCode: z.boolean().optional().describe('For resume and retry: keep its release'),
  }),

  listDatasets: z.strictObject({ ...page, name: text.optional().describe('Only this dataset') }),
  touch: z.strictObject({
    ...note,
    dataset: text,
    date: text.optional().describe('The date that has changed'),
    from: text.optional().describe('The first of several'),
    to: text.optional().describe('The last'),
  }),
  listStale: z.strictObject({ ...staleSelection, ...cursor }),
  listEvents: z.strictObject({
    ...page,
    dag: text.optional().describe('Only those of this DAG'),
    type: text
      .optional()
      .describe('Only those of a type, such as `run.failed`, or of a kind, such as `deadline`'),
    failing: flagInQuery.describe(
      'Only those with a callback or an alert that is failing, or has been given up',
    ),
  }),
  getCallbackLog: z.strictObject({
    id: text.describe("The `log` of one of an event's deliveries"),
    try: count.min(1).optional().describe('Default: the latest that has ended'),
    chunk: count.min(0).optional().describe('The `next` of the page before'),
  }),
  listAudit: z.strictObject(page),

  listPools: z.strictObject(page),
  getWorkers: z.strictObject({}),
  listScaling: z.strictObject(cursor),
  listConnections: z.strictObject(page),
  testConnection: z.strictObject({
    name: text,
    onWorkers: z.boolean().optional().describe('Test from the worker pool, and not from Lambda'),
  }),
  getConnectionTest: z.strictObject({ name: text, id: text }),
  rankZones: z.strictObject({
    types: text.describe('Instance types, joined by commas'),
    workers: count.min(0).optional(),
    driver: text.optional(),
  }),
  getSavings: z.strictObject({ ...dag, ...page }),

  listReleases: z.strictObject({ ...page, project: text.optional().describe('Default: every project') }),
  compareReleases: z.strictObject({
    from: text.describe('The older release: its id, or the start of that'),
    to: text.optional().describe('The newer. Default: the current one of its project'),
  }),
  getTarget: z.strictObject({}),
  findUploads: z.strictObject({ project: text, parts: z.array(part).max(PARTS_AT_ONCE) }),
  push: z.strictObject({
    ...change,
    release,
    replaces: release
      .nullable()
      .optional()
      .describe("The plan's. If another release is current by now, the push is refused."),
    commit: z
      .string()
      .regex(/^[0-9a-f]{7,64}(-dirty)?$/, "Expected a git commit's hash")
      .optional(),
  }),
  rollback: z.strictObject({
    ...change,
    release: text.optional().describe('Its id, or the start of that. Default: the one before'),
    replaces: release
      .optional()
      .describe("The plan's. If another release is current by now, the rollback is refused."),
  }),

  checkStack: z.strictObject({ only: z.enum(checkNames).optional().describe('Make just this check') }),
  getCaller: z.strictObject({}),
  listMistakes: z.strictObject(page),
  getCode: z.strictObject({
    ...dag,
    file: text.optional().describe("One of `files`. Default: the DAG's own"),
    release: release
      .optional()
      .describe('Default: the current one. Only a stack keeps the sources of others.'),
  }),
} satisfies Inputs;
