import { Stack } from 'aws-cdk-lib';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import { type IGrantable, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { variables } from '../src/aws/layout.ts';
import { acknowledge } from './acknowledge.ts';
import { Network } from './network.ts';
import type { MillraceProps } from './props.ts';

/** The home of every Fargate task: workers, backfill drivers and container tasks. It is free while empty. */
export class Cluster extends Construct {
  readonly ecs: ecs.Cluster;
  readonly network: Network;
  readonly platform: ecs.RuntimePlatform;
  /** What `placement()` in `src/aws/layout.ts` reads. */
  readonly environment: Record<string, string>;

  constructor(scope: Construct, id: string, props: MillraceProps) {
    super(scope, id);
    this.network = new Network(this, 'Network', props);
    const { vpc, subnets, securityGroups } = this.network;
    this.ecs = new ecs.Cluster(this, 'Ecs', { vpc, enableFargateCapacityProviders: true });
    acknowledge(this.ecs, 'ECS4', 'Container Insights bills dozens of metrics, also for an empty cluster.');
    this.platform = {
      operatingSystemFamily: ecs.OperatingSystemFamily.LINUX,
      cpuArchitecture:
        props.architecture?.name === 'x86_64' ? ecs.CpuArchitecture.X86_64 : ecs.CpuArchitecture.ARM64,
    };
    this.environment = {
      [variables.cluster]: this.ecs.clusterArn,
      [variables.subnets]: subnets.subnetIds.join(),
      [variables.securityGroups]: securityGroups.map(({ securityGroupId }) => securityGroupId).join(),
      // With no NAT gateway, a task reaches its image and AWS only through an address of its own.
      [variables.publicIp]: subnets.hasPublic ? 'ENABLED' : 'DISABLED',
    };
  }

  /** Lets a role look at and stop the cluster's tasks. */
  grantStop(grantee: IGrantable): void {
    const tasks = { service: 'ecs', resource: 'task', resourceName: `${this.ecs.clusterName}/*` };
    this.allow(grantee, ['ecs:DescribeTasks', 'ecs:StopTask'], [Stack.of(this).formatArn(tasks)]);
    this.allow(grantee, ['ecs:ListTasks'], ['*']);
  }

  /** Lets a role launch tasks of one definition here, too. */
  grantLaunch(grantee: IGrantable, definition: ecs.TaskDefinition): void {
    this.grantStop(grantee);
    this.allow(grantee, ['ecs:RunTask'], [definition.taskDefinitionArn]);
    this.allow(
      grantee,
      ['iam:PassRole'],
      [definition.taskRole.roleArn, definition.obtainExecutionRole().roleArn],
      {
        StringEquals: { 'iam:PassedToService': 'ecs-tasks.amazonaws.com' },
      },
    );
  }

  private allow(
    { grantPrincipal }: IGrantable,
    actions: string[],
    resources: string[],
    conditions: Record<string, unknown> = { ArnEquals: { 'ecs:cluster': this.ecs.clusterArn } },
  ): void {
    grantPrincipal.addToPrincipalPolicy(new PolicyStatement({ actions, resources, conditions }));
  }
}
