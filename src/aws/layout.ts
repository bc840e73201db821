/** The names that the stack and the code that runs on it must agree on. The construct imports them too. */
import { hashOf } from '../engine/store/format.ts';

export const tableLayout = {
  partition: 'pk',
  sort: 'sk',
  dueIndex: 'due',
  /** Only a record that is due has these two, so the index is sparse. */
  dueShard: 'shard',
  due: 'due',
} as const;

/** Under the bucket's root, beside the prefixes of the blobs. */
export const DATA_PREFIX = 'data/';

export const variables = {
  table: 'MILLRACE_TABLE',
  bucket: 'MILLRACE_BUCKET',
  nudgeQueue: 'MILLRACE_NUDGE_QUEUE',
  timerQueue: 'MILLRACE_TIMER_QUEUE',
  callbackQueue: 'MILLRACE_CALLBACK_QUEUE',
  liveQueue: 'MILLRACE_LIVE_QUEUE',
  backgroundQueue: 'MILLRACE_BACKGROUND_QUEUE',
  workerCallbackQueue: 'MILLRACE_WORKER_CALLBACK_QUEUE',
  workerLiveQueue: 'MILLRACE_WORKER_LIVE_QUEUE',
  workerBackgroundQueue: 'MILLRACE_WORKER_BACKGROUND_QUEUE',
  scalerQueue: 'MILLRACE_SCALER_QUEUE',
  topic: 'MILLRACE_TOPIC',
  workerTopic: 'MILLRACE_WORKER_TOPIC',
  workerDefinition: 'MILLRACE_WORKER_DEFINITION',
  /** A worker's own id, given at its launch. */
  worker: 'MILLRACE_WORKER',
  consoleUrl: 'MILLRACE_CONSOLE_URL',
  signInOrigin: 'MILLRACE_SIGN_IN_ORIGIN',
  signInClient: 'MILLRACE_SIGN_IN_CLIENT',
  backfillConcurrency: 'MILLRACE_BACKFILL_CONCURRENCY',
  /** `StackFacts`, as JSON. */
  stackFacts: 'MILLRACE_STACK_FACTS',
  spotFunction: 'MILLRACE_SPOT_FUNCTION',
  stateMachine: 'MILLRACE_STATE_MACHINE',
  /** Which backfill a driver is for, and which of its launches. */
  backfill: 'MILLRACE_BACKFILL',
  launch: 'MILLRACE_LAUNCH',
  secretsPrefix: 'MILLRACE_SECRETS_PREFIX',
  /** How much of a runner's disk its releases may fill. */
  cacheBytes: 'MILLRACE_CACHE_BYTES',
  cluster: 'MILLRACE_CLUSTER',
  subnets: 'MILLRACE_SUBNETS',
  securityGroups: 'MILLRACE_SECURITY_GROUPS',
  publicIp: 'MILLRACE_PUBLIC_IP',
  /** The value of every metric's dimension. */
  deployment: 'MILLRACE_DEPLOYMENT',
} as const;

/** By tier. */
export const WORKER_QUEUES = ['workerCallbackQueue', 'workerLiveQueue', 'workerBackgroundQueue'] as const;

/** The steps of `cdk deploy` and `cdk destroy` that the deployer's function takes. */
export const customResources = {
  dags: 'Custom::MillraceDags',
  emptyCluster: 'Custom::MillraceEmptyCluster',
  ecsRole: 'Custom::MillraceEcsRole',
  concurrency: 'Custom::MillraceConcurrency',
  newBucket: 'Custom::MillraceNewBucket',
} as const;

/** The service-linked role that ECS needs, once in each account. */
export const ecsRole = { service: 'ecs.amazonaws.com', name: 'AWSServiceRoleForECS' } as const;

/** The lowest limit that Lambda accepts on a queue's calls at once. */
export const LEAST_CONCURRENCY = 2;

/** The most calls at once that each queue may cause. */
export interface Concurrency {
  live: number;
  backfill: number;
  callbacks: number;
  /** For each of the scheduler's two queues. */
  scheduler: number;
}

/** What the construct's props ask for. */
export type AskedConcurrency = Partial<Pick<Concurrency, 'live' | 'backfill'>>;

/** Of a backfill's driver, in Fargate's units. */
export const DRIVER_CPU = 256;

/** What the API must know of its stack to check it. */
export interface StackFacts {
  concurrency: Concurrency;
  asked: AskedConcurrency;
  /** In Fargate's units. */
  workerCpu: number;
  /** Milliseconds between the scaler's ticks. */
  scaleEvery: number;
  topic: string;
  deadLetterQueues: string[];
  functions: Record<'runner' | 'scheduler' | 'scaler', string>;
}

/** The one container of a task definition that runs one of our programs. */
export const MAIN_CONTAINER = 'main';

export const metricsLayout = {
  namespace: 'Millrace',
  dimension: 'Deployment',
  dagDimension: 'Dag',
  ticks: 'Ticks',
  deadlinesMissed: 'DeadlinesMissed',
  runsSucceeded: 'RunsSucceeded',
  runsFailed: 'RunsFailed',
  schedulingLag: 'SchedulingLag',
  workers: 'Workers',
} as const;

/** A dimension's value must be ASCII, and the CDK allows it 255 characters. */
export function dagDimensionOf(dag: string): string {
  const ascii = encodeURIComponent(dag);
  return ascii.length <= 255 ? ascii : `${ascii.slice(0, 200)}~${hashOf(dag)}`;
}

/** Where a function's package has its programs. */
export const OWN_FOLDER = '_millrace';

/** Beside every program: the config, as data. */
export const SETTINGS_FILE = 'settings.json';

/** Beside the API's program: the built console, and what the stack was deployed with. */
export const CONSOLE_FOLDER = 'console';
export const PROVISIONS_FILE = 'provisions.json';

export function setting(name: keyof typeof variables): string {
  const value = process.env[variables[name]];
  if (value === undefined) throw new Error(`${variables[name]} is not set. The Millrace construct sets it.`);
  return value;
}

export interface Placement {
  cluster: string;
  networkConfiguration: {
    awsvpcConfiguration: {
      subnets: string[];
      securityGroups: string[];
      assignPublicIp: 'ENABLED' | 'DISABLED';
    };
  };
}

/** Where a Fargate task is launched, as the part of RunTask's input that says so. */
export function placement(): Placement {
  const awsvpcConfiguration = {
    subnets: setting('subnets').split(','),
    securityGroups: setting('securityGroups').split(','),
    assignPublicIp: setting('publicIp') === 'ENABLED' ? ('ENABLED' as const) : ('DISABLED' as const),
  };
  return { cluster: setting('cluster'), networkConfiguration: { awsvpcConfiguration } };
}
