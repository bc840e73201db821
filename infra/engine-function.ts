import { RemovalPolicy } from 'aws-cdk-lib';
import { type IPrincipal, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { OWN_FOLDER } from '../src/aws/layout.ts';
import { access } from './access.ts';
import { acknowledge } from './acknowledge.ts';
import type { Alarms } from './alarms.ts';
import type { Cluster } from './cluster.ts';
import type { Packages, Program } from './packaging/package-request.ts';
import type { MillraceProps } from './props.ts';
import type { QueueName, Queues } from './queues.ts';
import type { Storage } from './storage.ts';

/** What the parts of the construct share. */
export interface Shared {
  props: MillraceProps;
  packages: Packages;
  storage: Storage;
  queues: Queues;
  alarms: Alarms;
  cluster: Cluster;
}

export interface EngineFunctionOptions extends Partial<lambda.FunctionProps> {
  program: Program;
  sendsTo: QueueName[];
  /** @default Lambda alone */
  assumedBy?: IPrincipal;
}

export function logGroup(scope: Construct, id: string, { logRetention }: MillraceProps): LogGroup {
  return new LogGroup(scope, id, {
    retention: logRetention ?? RetentionDays.THREE_MONTHS,
    removalPolicy: RemovalPolicy.DESTROY,
  });
}

/** A function that runs one of our programs, with a role that holds just what the program needs. */
export function engineFunction(
  scope: Construct,
  shared: Shared,
  {
    program,
    sendsTo,
    assumedBy = new ServicePrincipal('lambda.amazonaws.com'),
    ...options
  }: EngineFunctionOptions,
): lambda.Function {
  const { props, packages, storage, queues, alarms } = shared;
  const role = new Role(scope, 'Role', { assumedBy });
  const logs = logGroup(scope, 'Logs', props);
  logs.grantWrite(role);
  storage.grant(role, access[program]);
  acknowledge(
    role,
    'IAM5',
    'Objects and secrets are granted by prefix, as their names are made at run time.',
  );

  const created = new lambda.Function(scope, 'Function', {
    runtime: lambda.Runtime.NODEJS_24_X,
    architecture: props.architecture ?? lambda.Architecture.ARM_64,
    code: lambda.Code.fromAsset(packages.folders[program]),
    handler: `${OWN_FOLDER}/bin/${program}.handler`,
    memorySize: 512,
    role,
    logGroup: logs,
    // Lambda's own lines for each call would cost nearly as much as the call.
    loggingFormat: lambda.LoggingFormat.JSON,
    systemLogLevelV2: lambda.SystemLogLevel.WARN,
    // Scheduler and runner call each other once for each layer of a DAG, and Lambda would stop that at 16.
    // A chain still ends: each hop needs a new dispatch, and every task's tries are bounded.
    recursiveLoop: lambda.RecursiveLoop.ALLOW,
    ...options,
    environment: {
      ...options.environment,
      ...storage.environment,
      ...alarms.environment,
      ...queues.grantSend(role, ...sendsTo),
    },
  });
  acknowledge(
    created,
    'L1',
    'The runtime is pinned, so that an update of the CDK does not change what task code runs on.',
  );
  return created;
}
