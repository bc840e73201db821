import { ArnFormat, Size, Stack } from 'aws-cdk-lib';
import { CompositePrincipal, type IRole, PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Construct } from 'constructs';
import { type Concurrency, variables } from '../src/aws/layout.ts';
import { engineFunction, type Shared } from './engine-function.ts';
import { JobNeeds } from './jobs/job-needs.ts';
import { type Queues, RUNNER_TIMEOUT } from './queues.ts';
import type { Spot } from './spot.ts';

const NETWORK_ACTIONS = [
  'ec2:CreateNetworkInterface',
  'ec2:DescribeNetworkInterfaces',
  'ec2:DescribeSubnets',
  'ec2:DeleteNetworkInterface',
  'ec2:AssignPrivateIpAddresses',
  'ec2:UnassignPrivateIpAddresses',
];

/** Room for the largest release, and for some small ones beside it. */
export const CACHE = Size.gibibytes(6);
const LAMBDA_DISK = Size.gibibytes(10);

/** The function that runs task code: one try a call, with a concurrency of its own for each tier. */
export class Runner extends Construct {
  readonly function: lambda.Function;
  readonly role: IRole;
  readonly secretsPrefix: string;
  /** For task code, wherever it runs. */
  readonly environment: Record<string, string>;

  constructor(scope: Construct, id: string, shared: Shared, spot: Spot) {
    super(scope, id);
    const { props } = shared;
    const stack = Stack.of(this);
    this.secretsPrefix = props.secretsPrefix ?? `millrace/${stack.stackName}/`;
    const scratch = (props.ephemeralStorageSize ?? Size.mebibytes(512)).toBytes();
    const cache = Math.max(Math.min(CACHE.toBytes(), LAMBDA_DISK.toBytes() - scratch), 0);
    this.function = engineFunction(this, shared, {
      program: 'runner',
      sendsTo: ['nudgeQueue'],
      // Task code has one role, wherever it runs.
      assumedBy: new CompositePrincipal(
        new ServicePrincipal('lambda.amazonaws.com'),
        new ServicePrincipal('ecs-tasks.amazonaws.com'),
      ),
      timeout: RUNNER_TIMEOUT,
      memorySize: props.memorySize ?? 1024,
      ephemeralStorageSize: Size.bytes(scratch + cache),
      // Lambda sets none, and programs such as DuckDB fail without one that they can write to.
      environment: { HOME: '/tmp', [variables.cacheBytes]: String(cache) },
      vpc: props.vpc,
      vpcSubnets: props.vpcSubnets,
      securityGroups: props.vpc && shared.cluster.network.securityGroups,
    });
    this.role = this.function.role as IRole;

    const needs = new JobNeeds(this, 'Jobs', shared, this.role, this.secretsPrefix);
    this.environment = {
      ...props.environment,
      [variables.secretsPrefix]: this.secretsPrefix,
      ...needs.environment,
      ...spot.grantAsk(this.role),
    };
    for (const [name, value] of Object.entries(this.environment)) this.function.addEnvironment(name, value);

    const secrets = { service: 'secretsmanager', resource: 'secret', resourceName: `${this.secretsPrefix}*` };
    const resources = [stack.formatArn({ ...secrets, arnFormat: ArnFormat.COLON_RESOURCE_NAME })];
    this.function.addToRolePolicy(
      new PolicyStatement({ actions: ['secretsmanager:GetSecretValue'], resources }),
    );
    if (shared.packages.senders.length > 0) this.allowEmail(shared.packages.senders);
    if (props.vpc) {
      // Lambda needs these to attach the function. Only calls from the function's own code carry this key.
      const conditions = { Null: { 'lambda:SourceFunctionArn': 'true' } };
      this.function.addToRolePolicy(
        new PolicyStatement({ actions: NETWORK_ACTIONS, resources: ['*'], conditions }),
      );
    }
  }

  /**
   * SES judges a call by the identity that covers the sender, which may be any of its domains, by that one's
   * configuration set and, in its sandbox, by the recipients' identities. So the sender's address is what limits it.
   */
  private allowEmail(senders: string[]): void {
    const resources = ['identity', 'configuration-set'].map((resource) =>
      Stack.of(this).formatArn({ service: 'ses', resource, resourceName: '*' }),
    );
    const conditions = { StringEquals: { 'ses:FromAddress': senders } };
    this.function.addToRolePolicy(new PolicyStatement({ actions: ['ses:SendEmail'], resources, conditions }));
  }

  /** Feeds it from the queue of each tier. Callbacks have their own, so they run though both other tiers are full. */
  serve({ named }: Queues, { callbacks, live, backfill }: Concurrency): void {
    const tiers = [
      [named.callbackQueue, callbacks],
      [named.liveQueue, live],
      [named.backgroundQueue, backfill],
    ] as const;
    for (const [queue, maxConcurrency] of tiers)
      this.function.addEventSource(
        new SqsEventSource(queue, { batchSize: 1, reportBatchItemFailures: true, maxConcurrency }),
      );
  }
}
