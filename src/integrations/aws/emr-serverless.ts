/** One job run on an EMR Serverless application for each try. */
import type {
  ConfigurationOverrides,
  EMRServerless,
  JobDriver,
  StartJobRunRequest,
} from '@aws-sdk/client-emr-serverless';
import { MINUTE } from '../../core/time/duration.ts';
import type { Conf, Interval } from '../../dag/context.ts';
import { type AwsJob, awsJob } from './job/aws-job.ts';
import { type JobOptions, matching, OBJECT, REGION, required, TEXT, TEXT_LIST } from './job/options.ts';
import { CLOCK_SKEW, consoleUrl, labelOf, type Service } from './job/service.ts';

const MOST_MINUTES = 10_080;
const NO_ROOM = /MaxCapacityExceeded|QuotaExceeded|exceed\w* .*(concurrent|vCPU|maximum ?capacity|queue)/i;

export interface EmrServerlessOptions {
  /** The id of the application. */
  application: string;
  /** The ARN of the role that the job runs as. */
  role: string;
  /** For Spark: the `s3://` URL of the script or JAR. */
  entryPoint?: string;
  /** For Spark: the arguments of the entry point. */
  arguments?: readonly string[];
  /** For Hive, in place of `entryPoint`: the `s3://` URL of the query's file. */
  hiveQuery?: string;
  /** The parameters of `spark-submit` or of Hive, such as `--conf spark.executor.memory=8g`. */
  parameters?: string;
  /** The `configurationOverrides` of StartJobRun, such as where logs go. */
  configuration?: ConfigurationOverrides;
  /** Default: the engine's own. */
  region?: string;
}

export interface EmrServerlessResult {
  runId: string;
  /** For how long the job ran. */
  seconds: number;
  url: string;
}

interface Plan {
  request: StartJobRunRequest;
  label: string;
}

function linkTo({ region, request }: Plan & { region: string }, id: string): string {
  return consoleUrl(region, 'emr', `/serverless/applications/${request.applicationId ?? ''}/job-runs/${id}`);
}

function driverOf({ entryPoint, arguments: given, hiveQuery, parameters }: EmrServerlessOptions): JobDriver {
  if (entryPoint !== undefined)
    return {
      sparkSubmit: { entryPoint, entryPointArguments: given?.slice(), sparkSubmitParameters: parameters },
    };
  return { hive: { query: hiveQuery, parameters } };
}

const service: Service<EmrServerlessOptions, Plan, EMRServerless, EmrServerlessResult> = {
  name: 'emrServerless',
  title: 'EMR Serverless',
  noun: 'job run',
  every: '30s',
  rules: {
    application: required(matching(/^[\da-z]{1,64}$/, 'the id of an application')),
    role: required(matching(/^arn:[\w-]+:iam::\d{12}:role\/[^\s*?]+$/, 'the ARN of a role')),
    entryPoint: TEXT,
    arguments: TEXT_LIST,
    hiveQuery: TEXT,
    parameters: TEXT,
    configuration: OBJECT,
    region: REGION,
  },
  clash: (has) =>
    (has('hiveQuery') ? has('entryPoint') || has('arguments') : !has('entryPoint'))
      ? 'Give either "entryPoint", with any "arguments", for Spark, or "hiveQuery" for Hive.'
      : undefined,
  needs: ({ application, role, region }) =>
    application === undefined ? undefined : { emrServerless: { application, role, region } },
  plan: (options, ctx) => ({
    request: {
      applicationId: options.application,
      executionRoleArn: options.role,
      jobDriver: driverOf(options),
      configurationOverrides: options.configuration,
      // The service's own default of 12 hours would cut a longer task short.
      executionTimeoutMinutes: Math.min(Math.ceil(ctx.timeoutMs / MINUTE) + 5, MOST_MINUTES),
    },
    label: labelOf(ctx),
    region: options.region,
  }),
  open: async (config) => new (await import('@aws-sdk/client-emr-serverless')).EMRServerless(config),
  inDoubt: 'repeat',
  async launch({ client, plan, key, http }) {
    const request = { ...plan.request, clientToken: key, name: plan.label + key };
    return (await client.startJobRun(request, http)).jobRunId ?? '';
  },
  // A conflict is with the application's state: it takes no job while it is stopping, for example.
  verdictOf: ({ name, message }) =>
    name === 'ConflictException' || (name === 'ValidationException' && NO_ROOM.test(message))
      ? 'busy'
      : undefined,
  record: {
    async find({ client, plan: { request, label }, key, since, http }) {
      const filter = { applicationId: request.applicationId, createdAtAfter: new Date(since - CLOCK_SKEW) };
      let nextToken: string | undefined;
      do {
        const page = await client.listJobRuns({ ...filter, maxResults: 50, nextToken }, http);
        const found = page.jobRuns?.find(({ name }) => name === label + key);
        if (found) return found.id;
        ({ nextToken } = page);
      } while (nextToken);
      return undefined;
    },
    async status({ client, plan, http }, runId) {
      const { jobRun: run } = await client.getJobRun(
        { applicationId: plan.request.applicationId, jobRunId: runId },
        http,
      );
      const {
        state = 'unknown',
        stateDetails: reason,
        totalExecutionDurationSeconds: seconds = 0,
      } = run ?? {};
      if (state === 'SUCCESS')
        return { is: 'succeeded', state, output: () => ({ runId, seconds, url: linkTo(plan, runId) }) };
      if (state === 'CANCELLING') return { is: 'stopping', state, reason };
      if (state === 'FAILED' && !run?.startedAt && seconds === 0 && NO_ROOM.test(reason ?? ''))
        return { is: 'turnedAway', state, reason };
      return { is: state === 'FAILED' || state === 'CANCELLED' ? 'failed' : 'going', state, reason };
    },
    stop: ({ client, plan, http }, jobRunId) =>
      client.cancelJobRun({ applicationId: plan.request.applicationId, jobRunId }, http),
  },
  link: (plan, id) => id && linkTo(plan, id),
};

/** Runs a Spark or Hive job on an EMR Serverless application that you have made. */
export function emrServerless<I extends Interval | null, C extends Conf = Conf, Item = unknown>(
  options: JobOptions<EmrServerlessOptions, I, C, Item>,
): AwsJob<EmrServerlessResult, I, C, Item> {
  return awsJob(service, options);
}
