/** One run of a Glue job for each try. StartJobRun takes no token, so ours goes in the run's arguments. */
import type { Glue, JobRun, StartJobRunRequest, WorkerType } from '@aws-sdk/client-glue';
import { InputError } from '../../core/base/errors.ts';
import { MINUTE } from '../../core/time/duration.ts';
import type { Conf, Interval } from '../../dag/context.ts';
import { type AwsJob, awsJob } from './job/aws-job.ts';
import { type JobOptions, matching, REGION, required, TEXT_BY_NAME, wholeNumber } from './job/options.ts';
import { type Call, CLOCK_SKEW, consoleUrl, type Service, type Status } from './job/service.ts';

const TOKEN_ARGUMENT = '--millrace_token';
/** How long Glue is given to begin a retry of its own. */
const RETRY_PATIENCE = 5 * MINUTE;
const FAILURES = ['FAILED', 'ERROR', 'TIMEOUT', 'STOPPED', 'EXPIRED'];
const NO_ROOM = /exceeded max\w* concurrent|concurrent [\w ()]*exceeded|resource unavailable/i;

export interface GlueOptions {
  /** The name of the job. */
  job: string;
  /** They replace the job's default arguments of the same names. The `--` before a name may be left out. */
  arguments?: Readonly<Record<string, string>>;
  /** Such as `G.1X`. Default: the job's own. */
  workerType?: string;
  /** Default: the job's own. */
  workers?: number;
  /** Default: the engine's own. */
  region?: string;
}

export interface GlueResult {
  runId: string;
  /** For how long the run used its workers. */
  seconds: number;
  url: string;
}

interface Plan {
  request: StartJobRunRequest;
}

type GlueCall = Call<GlueOptions, Plan, Glue>;

function linkTo({ region, request }: GlueCall['plan'], id: string): string {
  return consoleUrl(region, 'gluestudio', `/job/${encodeURIComponent(request.JobName ?? '')}/run/${id}`);
}

/** Runs are listed newest first, so the search ends at the first that is older than the try. */
async function newestRun(
  { client, plan, since, http }: GlueCall,
  fits: (run: JobRun) => boolean,
): Promise<JobRun | undefined> {
  let NextToken: string | undefined;
  do {
    const page = await client.getJobRuns({ JobName: plan.request.JobName, MaxResults: 200, NextToken }, http);
    const { JobRuns: runs = [] } = page;
    const found = runs.find(fits);
    if (found || runs.some(({ StartedOn }) => StartedOn && StartedOn.getTime() < since - CLOCK_SKEW))
      return found;
    ({ NextToken } = page);
  } while (NextToken);
  return undefined;
}

/** A job with `MaxRetries` follows a failed run with another, which is part of the same work. */
async function latestAttempt(call: GlueCall, id: string): Promise<JobRun & { isAboutToRetry?: boolean }> {
  const { client, plan, ctx, http } = call;
  const { JobName } = plan.request;
  const { JobRun: run = {} } = await client.getJobRun({ JobName, RunId: id }, http);
  if (run.JobRunState !== 'FAILED') return run;
  const { Job: job } = await client.getJob({ JobName }, http);
  if ((run.Attempt ?? 0) >= (job?.MaxRetries ?? 0)) return run;
  const next = await newestRun(call, ({ PreviousRunId }) => PreviousRunId === id);
  if (next?.Id) return latestAttempt(call, next.Id);
  return { ...run, isAboutToRetry: ctx.now().getTime() - (run.CompletedOn?.getTime() ?? 0) < RETRY_PATIENCE };
}

async function status(call: GlueCall, id: string): Promise<Status<GlueResult>> {
  const run = await latestAttempt(call, id);
  const { Id: runId = id, JobRunState: state = 'unknown', ExecutionTime: seconds = 0 } = run;
  const reason = run.ErrorMessage ?? run.StateDetail;
  if (state === 'SUCCEEDED')
    return { is: 'succeeded', state, output: () => ({ runId, seconds, url: linkTo(call.plan, runId) }) };
  if (state === 'STOPPING' || run.isAboutToRetry) return { is: 'stopping', state, reason };
  if (state === 'FAILED' && seconds === 0 && NO_ROOM.test(reason ?? ''))
    return { is: 'turnedAway', state, reason };
  return { is: FAILURES.includes(state) ? 'failed' : 'going', state, reason };
}

const service: Service<GlueOptions, Plan, Glue, GlueResult> = {
  name: 'glue',
  title: 'Glue',
  noun: 'job run',
  every: '30s',
  rules: {
    job: required(matching(/^(?!arn:)[^*?\n]{1,255}$/, 'the name of a Glue job')),
    arguments: TEXT_BY_NAME,
    workerType: matching(/^[A-Z]\.\d+X$|^Standard$/, 'a type of worker, such as "G.1X"'),
    workers: wholeNumber(1, 10_000),
    region: REGION,
  },
  needs: ({ job, region }) => (job === undefined ? undefined : { glue: { job, region } }),
  plan({ job, arguments: given = {}, workerType, workers, region }) {
    // A script sees only arguments whose names begin with two hyphens.
    const Arguments = Object.fromEntries(
      Object.entries(given).map(([name, value]) => [name.replace(/^-*/, '--'), value]),
    );
    if (Object.keys(Arguments).length < Object.keys(given).length)
      throw new InputError(
        'glue: "arguments" has one name both with and without its "--". Keep one of them.',
      );
    const size = { WorkerType: workerType as WorkerType | undefined, NumberOfWorkers: workers };
    return { request: { JobName: job, Arguments, ...size }, region };
  },
  open: async (config) => new (await import('@aws-sdk/client-glue')).Glue(config),
  inDoubt: 'search',
  async launch({ client, plan: { request }, key, http }) {
    const Arguments = { ...request.Arguments, [TOKEN_ARGUMENT]: key };
    return (await client.startJobRun({ ...request, Arguments }, http)).JobRunId ?? '';
  },
  verdictOf({ name, message }) {
    if (name === 'OperationTimeoutException') return 'unknown';
    const isFull =
      name === 'ConcurrentRunsExceededException' ||
      (name === 'InvalidInputException' && NO_ROOM.test(message));
    return isFull ? 'busy' : undefined;
  },
  record: {
    find: (call) =>
      newestRun(call, (run) => run.Arguments?.[TOKEN_ARGUMENT] === call.key).then(
        (run) => run?.Id,
        (error: unknown) => {
          if ((error as Error).name !== 'EntityNotFoundException') throw error;
          return undefined;
        },
      ),
    status,
    async stop(call, id) {
      const { Id = id } = await latestAttempt(call, id);
      const request = { JobName: call.plan.request.JobName, JobRunIds: [Id] };
      // A stop that fails does so under HTTP 200. It also fails for a run that has just ended.
      const [failure] = (await call.client.batchStopJobRun(request, call.http)).Errors ?? [];
      if (failure && (await status(call, id)).is === 'going')
        throw new Error(
          `Glue did not stop ${Id}: ${failure.ErrorDetail?.ErrorMessage ?? 'it gave no reason.'}`,
        );
    },
  },
  link: (plan, id) => id && linkTo(plan, id),
};

/** Runs a Glue job that you have defined. */
export function glue<I extends Interval | null, C extends Conf = Conf, Item = unknown>(
  options: JobOptions<GlueOptions, I, C, Item>,
): AwsJob<GlueResult, I, C, Item> {
  return awsJob(service, options);
}
