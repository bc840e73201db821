import { ArnFormat, Names, RemovalPolicy, Stack } from 'aws-cdk-lib';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import { Repository } from 'aws-cdk-lib/aws-ecr';
import { type IRole, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import type { Construct } from 'constructs';
import {
  CONTAINER_NAME,
  CONTAINER_TAG,
  type ContainerHome,
  CONTAINERS_VARIABLE,
  type ContainerSpec,
  familyOf,
  LOG_PREFIX,
} from '../../src/integrations/aws/container-spec.ts';
import { acknowledge } from '../acknowledge.ts';
import { logGroup, type Shared } from '../engine-function.ts';
import type { Allow } from './statements.ts';

const IN_ECR = /^(\d{12})\.dkr\.ecr\.([\w-]+)\.[^/]+\/([^:@]+)/;

interface TaskCode {
  role: IRole;
  allow: Allow;
  secretsPrefix: string;
}

/** Makes a task definition for each container, and allows task code to run those and no other. Gives its variables. */
export function addContainers(
  scope: Construct,
  { cluster, props }: Shared,
  { role, allow, secretsPrefix }: TaskCode,
  specs: ContainerSpec[],
): Record<string, string> {
  const stack = Stack.of(scope);
  const familyPrefix = `${Names.uniqueResourceName(scope, { maxLength: 100 })}-`;
  const logs = logGroup(scope, 'Logs', props);
  const executionRole = new Role(scope, 'Execution', {
    assumedBy: new ServicePrincipal('ecs-tasks.amazonaws.com'),
  });
  acknowledge(
    executionRole,
    'IAM5',
    "ECR's sign-in token belongs to no resource, and a secret's ARN ends in random characters.",
  );
  for (const spec of specs) {
    const family = familyOf(familyPrefix, spec);
    const definition = new ecs.FargateTaskDefinition(scope, familyOf('Container', spec), {
      family,
      cpu: spec.cpu * 1024,
      memoryLimitMiB: spec.memory,
      ephemeralStorageGiB: spec.diskGb,
      runtimePlatform: {
        ...cluster.platform,
        cpuArchitecture: ecs.CpuArchitecture.of(spec.architecture.toUpperCase()),
      },
      taskRole: role,
      executionRole,
    });
    // A run that stays on an older release still launches its own definition.
    definition.applyRemovalPolicy(RemovalPolicy.RETAIN);
    const secretOf = (variable: string, name: string): ecs.Secret => {
      if (!name.startsWith('arn:'))
        return ecs.Secret.fromSecretsManager(
          Secret.fromSecretNameV2(definition, variable, secretsPrefix + name),
        );
      // Task code reads it too, to mask it in the container's log.
      allow(['secretsmanager:GetSecretValue'], [name]);
      return ecs.Secret.fromSecretsManager(Secret.fromSecretCompleteArn(definition, variable, name));
    };
    const [, account, region, resourceName] = IN_ECR.exec(spec.image) ?? [];
    if (resourceName) {
      const repositoryArn = stack.formatArn({
        service: 'ecr',
        account,
        region,
        resource: 'repository',
        resourceName,
      });
      Repository.fromRepositoryAttributes(definition, 'Repository', {
        repositoryArn,
        repositoryName: resourceName,
      }).grantPull(executionRole);
    }
    definition.addContainer(CONTAINER_NAME, {
      image: ecs.ContainerImage.fromRegistry(spec.image),
      logging: ecs.LogDrivers.awsLogs({ logGroup: logs, streamPrefix: LOG_PREFIX }),
      secrets: Object.fromEntries(
        Object.entries(spec.secrets).map(([variable, name]) => [variable, secretOf(variable, name)]),
      ),
    });
  }

  const inEcs = (resource: string, resourceName: string): string[] => [
    stack.formatArn({ service: 'ecs', resource, resourceName, arnFormat: ArnFormat.SLASH_RESOURCE_NAME }),
  ];
  const here = { ArnEquals: { 'ecs:cluster': cluster.ecs.clusterArn } };
  const tasks = inEcs('task', `${cluster.ecs.clusterName}/*`);
  allow(['ecs:RunTask'], inEcs('task-definition', `${familyPrefix}*`), here);
  allow(['ecs:TagResource'], tasks, { StringEquals: { 'ecs:CreateAction': 'RunTask' } });
  allow(['ecs:DescribeTasks'], tasks, here);
  allow(['ecs:StopTask'], tasks, { Null: { [`aws:ResourceTag/${CONTAINER_TAG}`]: 'false' } });
  allow(['iam:PassRole'], [role.roleArn, executionRole.roleArn], {
    StringEquals: { 'iam:PassedToService': 'ecs-tasks.amazonaws.com' },
  });
  allow(['logs:GetLogEvents'], [logs.logGroupArn]);

  const { subnets, securityGroups } = cluster.network;
  const home: ContainerHome = {
    cluster: cluster.ecs.clusterArn,
    subnets: subnets.subnetIds,
    securityGroups: securityGroups.map(({ securityGroupId }) => securityGroupId),
    publicIp: subnets.hasPublic ? 'ENABLED' : 'DISABLED',
    familyPrefix,
    logGroup: logs.logGroupName,
  };
  return { [CONTAINERS_VARIABLE]: stack.toJsonString(home) };
}
