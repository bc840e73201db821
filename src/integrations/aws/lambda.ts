/** One invocation of a Lambda function for each try. Lambda takes no token, keeps no record and has no cancel. */
import type { Lambda } from '@aws-sdk/client-lambda';
import { writeJson } from '../../core/base/json.ts';
import { enforceLimit } from '../../core/base/limits.ts';
import { MINUTE, SECOND } from '../../core/time/duration.ts';
import type { Conf, Interval } from '../../dag/context.ts';
import { parseServiceJson } from '../service-json.ts';
import { type AwsJob, awsJob } from './job/aws-job.ts';
import { ANY_OBJECT, type JobOptions, matching, REGION, required } from './job/options.ts';
import { consoleUrl, regionIn, runFacts, type Service } from './job/service.ts';
import { type AwsError, verdictOf } from './job/verdict.ts';

const FUNCTION = /^(?:(?:arn:[\w-]+:lambda:[\w-]+:)?\d{12}:function:)?([\w.-]+)(?::[\w$.-]+)?$/;
const PAYLOAD_BYTES = 6 * 1024 * 1024;
const LONGEST_RUN = 15 * MINUTE;
/** A function's timeout leaves out its cold start. */
const START_UP = 15 * SECOND;
const NOT_READY = /NotReady|Pending|LimitReached|^ResourceConflict/;
/** Lambda gives these the status of its own faults, though they say that the function could not be set up. */
const BROKEN = /^(KMS|Invalid|EC2AccessDenied)/;

export interface LambdaOptions {
  /** The name or ARN of the function, with or without a version or an alias. */
  function: string;
  /** The event. Default: the run's `dag`, `task`, `run`, `date`, `interval`, `shadow` and `conf`, and an item's `item` and `index`. */
  payload?: object;
  /** Default: that of the ARN, or the engine's own. */
  region?: string;
}

export interface LambdaResult {
  requestId: string;
  /** What the function returned. */
  output: unknown;
  url: string;
}

interface Plan {
  function: string;
}

function linkTo(plan: Plan & { region: string }): string {
  return consoleUrl(
    plan.region,
    'lambda',
    `/functions/${FUNCTION.exec(plan.function)?.[1] ?? ''}?tab=monitoring`,
  );
}

/** A custom runtime may answer with any text. */
function answerIn(text: string): unknown {
  try {
    return parseServiceJson(text || 'null');
  } catch {
    return text;
  }
}

const service: Service<LambdaOptions, Plan, Lambda, LambdaResult> = {
  name: 'lambda',
  title: 'Lambda',
  noun: 'function',
  every: '10s',
  rules: {
    function: required(matching(FUNCTION, 'the name or ARN of a function')),
    payload: ANY_OBJECT,
    region: REGION,
  },
  needs: ({ function: name, region }) =>
    name === undefined ? undefined : { lambda: { function: name, region } },
  plan: ({ function: name, region }) => ({ function: name, region: region ?? regionIn(name) }),
  open: async (config) => new (await import('@aws-sdk/client-lambda')).Lambda(config),
  inDoubt: 'fail',
  async hiddenFor({ client, plan, http }) {
    try {
      const { Timeout, DurableConfig } = await client.getFunctionConfiguration(
        { FunctionName: plan.function },
        http,
      );
      return (DurableConfig || !Timeout ? LONGEST_RUN : Timeout * SECOND) + START_UP;
    } catch (error) {
      if (verdictOf(error as AwsError) !== 'refused') throw error;
      return (error as Error).name === 'ResourceNotFoundException' ? 0 : LONGEST_RUN + START_UP;
    }
  },
  async launch({ ctx, client, plan, key, http, options }) {
    const payload = (await options()).payload ?? runFacts(ctx);
    const Payload = writeJson(payload, 'The payload') ?? '';
    enforceLimit(
      Buffer.byteLength(Payload),
      PAYLOAD_BYTES,
      'bytes of payload',
      'Pass the name of a file instead.',
    );
    const ClientContext = Buffer.from(JSON.stringify({ custom: { millraceToken: key } })).toString('base64');
    const reply = await client.invoke(
      { FunctionName: plan.function, Payload, ClientContext, LogType: 'Tail' },
      http,
    );
    if (reply.LogResult) console.log('%s', Buffer.from(reply.LogResult, 'base64').toString().trimEnd());
    const text = reply.Payload?.transformToString() ?? '';
    const output = answerIn(text);
    const { requestId = '' } = reply.$metadata;
    // The status is 200 even if the function threw.
    if (!reply.FunctionError)
      return {
        is: 'succeeded',
        state: 'succeeded',
        output: () => ({ requestId, output, url: linkTo(plan) }),
      };
    const { errorType, errorMessage } = (output ?? {}) as { errorType?: string; errorMessage?: string };
    const reason = [errorType, errorMessage].filter(Boolean).join(': ') || text;
    return { is: 'failed', state: `an error, in the request ${requestId}`, reason };
  },
  verdictOf: ({ name }) => (NOT_READY.test(name) ? 'busy' : BROKEN.test(name) ? 'refused' : undefined),
  link: linkTo,
};

/** Calls a Lambda function, and waits for its answer. */
export function lambda<I extends Interval | null, C extends Conf = Conf, Item = unknown>(
  options: JobOptions<LambdaOptions, I, C, Item>,
): AwsJob<LambdaResult, I, C, Item> {
  return awsJob(service, options);
}
