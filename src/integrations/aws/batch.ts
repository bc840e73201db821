/** One AWS Batch job for each try. SubmitJob takes no token, so ours goes in the job's name. */
import type { Batch, JobDetail, SubmitJobRequest } from '@aws-sdk/client-batch';
import type { Conf, Interval } from '../../dag/context.ts';
import { type AwsJob, awsJob } from './job/aws-job.ts';
import { BATCH_TAG } from './job/needs.ts';
import {
  type JobOptions,
  matching,
  REGION,
  required,
  TEXT,
  TEXT_BY_NAME,
  TEXT_LIST,
  wholeNumber,
} from './job/options.ts';
import { consoleUrl, labelOf, regionIn, type Service, STOP_REASON } from './job/service.ts';

export interface BatchOptions {
  /** The name or ARN of the job queue. */
  queue: string;
  /** The name or ARN of the job definition, with or without a revision. */
  definition: string;
  /** Default: the definition's. */
  command?: readonly string[];
  /** Variables to add to the definition's. */
  env?: Readonly<Record<string, string>>;
  /** The values of the definition's `Ref::` placeholders. */
  parameters?: Readonly<Record<string, string>>;
  /** Makes it an array job of this many children. */
  arraySize?: number;
  /** The share identifier, for a queue with a fair-share policy. */
  share?: string;
  /** Default: that of the queue's ARN, or the engine's own. */
  region?: string;
}

export interface BatchResult {
  jobId: string;
  /** The job's stream in CloudWatch Logs, if it has just one. */
  logStream: string | null;
  url: string;
}

interface Plan {
  request: Omit<SubmitJobRequest, 'jobName'>;
  /** It is saved, as the job is found by its name, and its task may be renamed. */
  label: string;
}

const linkTo = (region: string, id: string): string => consoleUrl(region, 'batch', `jobs/detail/${id}`);

function reasonOf({ statusReason, container, arrayProperties }: JobDetail): string {
  const failed = arrayProperties?.statusSummary?.FAILED;
  return [
    statusReason,
    container?.reason,
    container?.exitCode !== undefined && `Its exit code was ${container.exitCode}`,
    failed && `${failed} of its ${arrayProperties.size ?? failed} children failed`,
  ]
    .flatMap((part) => (part ? part.replace(/\.?$/, '.') : []))
    .join(' ');
}

const service: Service<BatchOptions, Plan, Batch, BatchResult> = {
  name: 'batch',
  title: 'Batch',
  noun: 'job',
  every: '30s',
  rules: {
    queue: required(
      matching(/^(arn:[\w-]+:batch:[\w-]+:\d{12}:job-queue\/)?[\w-]+$/, 'the name or ARN of a job queue'),
    ),
    definition: required(
      matching(
        /^(arn:[\w-]+:batch:[\w-]+:\d{12}:job-definition\/)?[\w-]+(:\d+)?$/,
        'the name or ARN of a job definition',
      ),
    ),
    command: TEXT_LIST,
    env: TEXT_BY_NAME,
    parameters: TEXT_BY_NAME,
    arraySize: wholeNumber(2, 10_000),
    share: TEXT,
    region: REGION,
  },
  needs: ({ queue, definition, region }) =>
    queue === undefined || definition === undefined
      ? undefined
      : { batch: { queue, definition, region: region ?? regionIn(queue) } },
  plan({ queue, definition, command, env, parameters, arraySize: size, share, region }, ctx) {
    const environment = env && Object.entries(env).map(([name, value]) => ({ name, value }));
    const request = {
      jobQueue: queue,
      jobDefinition: definition,
      parameters,
      // A definition for EKS or for several nodes takes none.
      containerOverrides: (command ?? env) && { command: command?.slice(), environment },
      arrayProperties: size === undefined ? undefined : { size },
      shareIdentifier: share,
    };
    return { request, label: labelOf(ctx), region: region ?? regionIn(queue) };
  },
  open: async (config) => new (await import('@aws-sdk/client-batch')).Batch(config),
  inDoubt: 'search',
  async launch({ client, plan, key, http }) {
    const request = { ...plan.request, jobName: plan.label + key, tags: { [BATCH_TAG]: key } };
    return (await client.submitJob(request, http)).jobId ?? '';
  },
  // Batch has one name for every error of the caller's.
  verdictOf: ({ message }) =>
    /^Too Many Requests|\bmaximum number of .*(jobs|share identifiers)/i.test(message) ? 'busy' : undefined,
  record: {
    async find({ client, plan, key, http }) {
      // With a filter, jobs of every status are listed.
      const filters = [{ name: 'JOB_NAME', values: [plan.label + key] }];
      let nextToken: string | undefined;
      do {
        const page = await client.listJobs({ jobQueue: plan.request.jobQueue, filters, nextToken }, http);
        if (page.jobSummaryList?.[0]) return page.jobSummaryList[0].jobId;
        ({ nextToken } = page);
      } while (nextToken);
      return undefined;
    },
    async status({ client, plan, http }, jobId) {
      const [job] = (await client.describeJobs({ jobs: [jobId] }, http)).jobs ?? [];
      if (!job) throw new Error(`Batch does not list the job ${jobId}.`);
      const { status: state = 'unknown', container } = job;
      const output = (): BatchResult => ({
        jobId,
        logStream: container?.logStreamName ?? null,
        url: linkTo(plan.region, jobId),
      });
      if (state === 'SUCCEEDED') return { is: 'succeeded', state, output };
      return { is: state === 'FAILED' ? 'failed' : 'going', state, reason: reasonOf(job) };
    },
    // It also cancels a job that has not started.
    stop: ({ client, http }, jobId) => client.terminateJob({ jobId, reason: STOP_REASON }, http),
  },
  link: ({ region }, id) => id && linkTo(region, id),
};

/** Runs a job on an AWS Batch queue. */
export function batch<I extends Interval | null, C extends Conf = Conf, Item = unknown>(
  options: JobOptions<BatchOptions, I, C, Item>,
): AwsJob<BatchResult, I, C, Item> {
  return awsJob(service, options);
}
