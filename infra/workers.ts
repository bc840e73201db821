import type { FargateTaskDefinition } from 'aws-cdk-lib/aws-ecs';
import { Construct } from 'constructs';
import { variables, WORKER_QUEUES } from '../src/aws/layout.ts';
import type { Shared } from './engine-function.ts';
import { fargateProgram } from './fargate-program.ts';
import { CACHE, type Runner } from './runner.ts';

/** What a worker is made of: the runner's package and role, on Fargate. The scaler launches them. */
export class Workers extends Construct {
  readonly definition: FargateTaskDefinition;
  readonly cpu: number;

  constructor(scope: Construct, id: string, shared: Shared, { role, environment }: Runner) {
    super(scope, id);
    const { props, packages, queues } = shared;
    // A new account may run 6 vCPUs, and the default pool has up to four workers.
    const { cpu = 1024, memorySize = 4 * cpu, ephemeralStorageSize, image } = props.workers ?? {};
    this.cpu = cpu;
    this.definition = fargateProgram(this, shared, {
      program: 'worker',
      folder: packages.folders.runner,
      taskRole: role,
      cpu,
      memorySize,
      ephemeralStorageSize,
      image,
      environment: {
        ...environment,
        [variables.cacheBytes]: String(CACHE.toBytes()),
        ...queues.grantSend(role, 'nudgeQueue'),
        ...queues.grant(
          role,
          ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:ChangeMessageVisibility'],
          WORKER_QUEUES,
        ),
      },
    });
  }
}
