/** What each operation returns, for the OpenAPI document. */
import { DatasetTouch, DatasetView, StaleResult } from '../replies/datasets.ts';
import * as z from 'zod';
import { PushTarget, ReleaseDiff, ReleasePlan, ReleaseView, Upload } from '../replies/releases.ts';
import { checkStates } from '../core/base/check.ts';
import { BackfillPreview, BackfillSummary, BackfillView } from '../replies/backfills.ts';
import { ComingRun, DagView, FileMistake, GraphPage, RangeCheck, TaskMatches } from '../replies/dags.ts';
import { AuditEntry, CallbackLog, EventView } from '../replies/history.ts';
import { Amendment, pageSchema, RunSummary, text } from '../replies/parts.ts';
import {
  ConnectionTest,
  ConnectionView,
  PoolView,
  Savings,
  ScalingChange,
  WorkersView,
  ZoneRank,
} from '../replies/resources.ts';
import {
  CalendarPage,
  Explanation,
  Grid,
  RunPage,
  RunTimeline,
  Signalled,
  Triggered,
} from '../replies/runs.ts';
import {
  ItemView,
  LogPage,
  MappedTask,
  OutputText,
  ShadowView,
  TaskHistory,
  TaskOutput,
  Trends,
} from '../replies/tasks.ts';
import { statusOf, type ErrorBody, type ErrorCode } from './api-error.ts';
import type { Operations } from './operations.ts';

const paused = z.object({ dag: text, paused: z.boolean() });
const check = z.object({ name: text, state: z.enum(checkStates), found: text, advice: text.optional() });

/** The compiler holds each schema to what its operation returns. */
export const outputs: { [Name in keyof Operations]: z.ZodType<Awaited<ReturnType<Operations[Name]>>> } = {
  listDags: pageSchema(DagView),
  getDag: DagView,
  getGraph: GraphPage,
  matchTasks: TaskMatches,
  checkRange: RangeCheck,
  listComing: pageSchema(ComingRun),
  pause: paused,
  resume: paused,
  listRuns: pageSchema(RunSummary),
  listFailed: pageSchema(RunSummary),
  getRun: RunPage,
  getGrid: Grid,
  getCalendar: CalendarPage,
  getTimeline: RunTimeline,
  why: Explanation,
  trigger: Triggered,
  signal: Signalled,
  cancel: Amendment,
  getTask: TaskHistory,
  listMapped: pageSchema(MappedTask),
  listItems: pageSchema(ItemView),
  getLog: LogPage,
  getOutput: TaskOutput,
  getOutputText: OutputText,
  getTrends: Trends,
  listShadows: pageSchema(ShadowView),
  clear: Amendment,
  mark: Amendment,
  listBackfills: pageSchema(BackfillSummary),
  getBackfill: BackfillView,
  previewBackfill: BackfillPreview,
  confirmBackfill: BackfillView,
  previewRefresh: BackfillPreview,
  confirmRefresh: BackfillView,
  steerBackfill: BackfillView,
  listDatasets: pageSchema(DatasetView),
  touch: DatasetTouch,
  listStale: pageSchema(StaleResult),
  listEvents: pageSchema(EventView),
  getCallbackLog: CallbackLog,
  listAudit: pageSchema(AuditEntry),
  listPools: pageSchema(PoolView),
  getWorkers: WorkersView,
  listScaling: pageSchema(ScalingChange),
  listConnections: pageSchema(ConnectionView),
  testConnection: ConnectionTest,
  getConnectionTest: ConnectionTest,
  rankZones: pageSchema(ZoneRank),
  getSavings: Savings,
  listReleases: pageSchema(ReleaseView),
  compareReleases: ReleaseDiff,
  getTarget: PushTarget,
  findUploads: z.object({ uploads: z.array(Upload) }),
  push: ReleasePlan,
  rollback: ReleasePlan,
  listMistakes: pageSchema(FileMistake),
  checkStack: z.object({ checks: z.array(check) }),
  getCaller: z.object({ name: text, role: z.enum(['viewer', 'operator']), mayPush: z.boolean() }),
  getCode: z.object({ files: z.array(text), file: text, text, cut: z.boolean() }),
};

export const errorBody: z.ZodType<ErrorBody> = z.object({
  error: z.object({
    code: z.enum(Object.keys(statusOf) as ErrorCode[]),
    message: text,
    about: z.string().optional().describe('The input that is at fault, where that is known, or `body`'),
    fields: z
      .array(z.object({ path: z.array(z.union([text, z.int()])), message: text }))
      .optional()
      .describe('For a bad conf: each of its fields that is at fault'),
  }),
});
