/** A user's own Step Functions workflow, of the Standard type, as a remote job. */
import type { SFN } from '@aws-sdk/client-sfn';
import { InputError } from '../../core/base/errors.ts';
import { writeJson } from '../../core/base/json.ts';
import type { Conf, Interval } from '../../dag/context.ts';
import type { PerRun } from '../per-run.ts';
import { parseServiceJson } from '../service-json.ts';
import { type AwsJob, awsJob } from './job/aws-job.ts';
import { ANY_OBJECT, matching, required } from './job/options.ts';
import { consoleUrl, regionIn, runFacts, type Service, STOP_REASON } from './job/service.ts';

const MACHINE = /^arn:[\w-]+:states:[\w-]+:\d{12}:stateMachine:[^:]+/;

export interface StateMachineOptions<
  I extends Interval | null = Interval,
  C extends Conf = Conf,
  Item = unknown,
> {
  /** The stack lets task code run a machine that is named here outright. For any other, grant that yourself. */
  arn: PerRun<string, I, C, Item>;
  /** Default: the run's `dag`, `task`, `run`, `date`, `interval`, `shadow` and `conf`, and an item's `item` and `index`. */
  input?: PerRun<object, I, C, Item>;
}

export interface ExecutionResult {
  executionArn: string;
  output: unknown;
}

/** An execution is named by its key, so its ARN is known before it starts, and it can start only once. */
function executionOf(machine: string, key: string): string {
  return `${MACHINE.exec(machine)?.[0].replace(':stateMachine:', ':execution:') ?? ''}:${key}`;
}

const service: Service<{ arn: string; input?: object }, { machine: string }, SFN, ExecutionResult> = {
  name: 'stateMachine',
  title: 'Step Functions',
  noun: 'execution',
  every: '15s',
  rules: { arn: required(matching(MACHINE, 'the ARN of a state machine')), input: ANY_OBJECT },
  needs: ({ arn }) => (arn === undefined ? undefined : { stateMachine: arn }),
  plan: ({ arn }) => ({ machine: arn }),
  open: async (config, { machine }) =>
    new (await import('@aws-sdk/client-sfn')).SFN({ ...config, region: regionIn(machine) }),
  inDoubt: 'repeat',
  async launch({ ctx, client, plan: { machine }, key, http, options }) {
    const input = writeJson((await options()).input ?? runFacts(ctx), 'Its input');
    try {
      const { executionArn } = await client.startExecution(
        { stateMachineArn: machine, name: key, input },
        http,
      );
      if (executionArn?.includes(':express:'))
        throw new InputError('It is an Express workflow, whose executions cannot be followed.');
    } catch (error) {
      if ((error as Error).name !== 'ExecutionAlreadyExists') throw error;
    }
    return executionOf(machine, key);
  },
  record: {
    find: ({ client, plan, key, http }) =>
      client.describeExecution({ executionArn: executionOf(plan.machine, key) }, http).then(
        () => executionOf(plan.machine, key),
        (error: unknown) => {
          if ((error as Error).name !== 'ExecutionDoesNotExist') throw error;
          return undefined;
        },
      ),
    // Just after the start this can throw that there is no such execution, which is only a failed check.
    async status({ client, http }, executionArn) {
      const {
        status: state = 'unknown',
        output,
        error,
        cause,
      } = await client.describeExecution({ executionArn }, http);
      if (state === 'SUCCEEDED')
        return {
          is: 'succeeded',
          state,
          output: () => ({ executionArn, output: parseServiceJson(output ?? 'null') }),
        };
      const is = ['FAILED', 'TIMED_OUT', 'ABORTED'].includes(state) ? 'failed' : 'going';
      return { is, state, reason: [error, cause].filter(Boolean).join(' ') };
    },
    stop: ({ client, http }, executionArn) =>
      client.stopExecution({ executionArn, cause: STOP_REASON }, http),
  },
  link: ({ machine }, id) =>
    id && consoleUrl(regionIn(machine) ?? '', 'states', `/v2/executions/details/${id}`),
};

export function stateMachine<I extends Interval | null, C extends Conf = Conf, Item = unknown>(
  options: StateMachineOptions<I, C, Item>,
): AwsJob<ExecutionResult, I, C, Item> {
  return awsJob(service, options);
}
