export type { EventType, MillraceEvent } from './core/graph/events.ts';
export type { Callback, Callbacks, Tools } from './dag/callbacks.ts';
export {
  type Config,
  type ConnectionConfig,
  defineConfig,
  type PoolConfig,
  type WorkersConfig,
} from './dag/config.ts';
export type {
  Conf,
  Context,
  DatasetUpdate,
  Duration,
  Failure,
  Interval,
  Later,
  Skip,
} from './dag/context.ts';
export type { DagBuilder, ItemBuilder } from './dag/builder.ts';
export { dag } from './dag/dag.ts';
export type { Dag } from './dag/definition.ts';
export type { Group, Handle, ItemHandle, Json } from './dag/handle.ts';
export { intervals } from './dag/intervals.ts';
export type { Job, JobContext } from './dag/job.ts';
export type {
  ConfSchema,
  DagOptions,
  DataSchedule,
  Deadline,
  EachOptions,
  GroupOptions,
  JobOptions,
  Read,
  PythonOptions,
  Rule,
  Schedule,
  SensorOptions,
  ShellOptions,
  TaskDefaults,
  TaskOptions,
  TriggerOptions,
  WaitOptions,
} from './dag/options.ts';
export type { Mail } from './core/graph/mail.ts';
export { email, type EmailOptions } from './integrations/callbacks/email.ts';
export { openLineage, type OpenLineageOptions } from './integrations/callbacks/open-lineage.ts';
export { pagerDuty, type PagerDutyOptions } from './integrations/callbacks/pager-duty.ts';
export { slack } from './integrations/callbacks/slack.ts';
export { webhook, type WebhookOptions } from './integrations/callbacks/webhook.ts';
export { type FoundFile, localFile } from './integrations/sensors/local-file.ts';
export { type HttpAnswer, httpEndpoint, type HttpOptions } from './integrations/sensors/http-endpoint.ts';
export type { ClusterRequest, Placement } from './core/spot/placement.ts';
export { type AirflowRun, airflowRun, type AirflowRunOptions } from './integrations/sensors/airflow-run.ts';
