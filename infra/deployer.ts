import {
  CfnResource,
  CustomResource,
  type CustomResourceProps,
  Duration,
  RemovalPolicy,
  Stack,
  Token,
} from 'aws-cdk-lib';
import { type IRole, Policy, PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { Provider } from 'aws-cdk-lib/custom-resources';
import { Construct, type IDependable } from 'constructs';
import { customResources, ecsRole, type Concurrency } from '../src/aws/layout.ts';
import { idOfRelease } from '../src/engine/records/releases.ts';
import { acknowledge } from './acknowledge.ts';
import { askedConcurrency } from './asked-concurrency.ts';
import { engineFunction, logGroup, type Shared } from './engine-function.ts';
import { stageRelease } from './release-assets.ts';

/** The provider's own function waits for ours, and may run for fifteen minutes. */
const TIMEOUT = Duration.minutes(14);

/** Our own steps in the stack's life. `src/aws/handlers/deployer.ts` takes them. */
export class Deployer extends Construct {
  private readonly shared: Shared;
  private readonly handler: lambda.Function;
  private readonly serviceToken: string;

  constructor(scope: Construct, id: string, shared: Shared) {
    super(scope, id);
    this.shared = shared;
    this.handler = engineFunction(new Construct(this, 'Steps'), shared, {
      program: 'deployer',
      sendsTo: ['nudgeQueue'],
      timeout: TIMEOUT,
      memorySize: 1024,
    });
    this.serviceToken = this.addProvider().serviceToken;
    this.ensureEcsRole();
  }

  /** Reads the account's Lambda quota and shares it out, in each deploy that changes `runner`, the release or these props. */
  shareQuota(runner: lambda.Function): Concurrency {
    this.allow(['lambda:GetAccountSettings'], ['*']);
    const { code } = runner.node.defaultChild as lambda.CfnFunction;
    const { release } = this.shared.packages;
    const step = this.step('Concurrency', customResources.concurrency, {
      properties: {
        ...askedConcurrency(this.shared.props),
        code: (code as lambda.CfnFunction.CodeProperty).s3Key,
        release: release && idOfRelease(release.release),
      },
    });
    const share = (name: keyof Concurrency): number => Token.asNumber(step.getAtt(name));
    return {
      live: share('live'),
      backfill: share('backfill'),
      callbacks: share('callbacks'),
      scheduler: share('scheduler'),
    };
  }

  /**
   * Deletion goes against the dependencies. So runs and their remote jobs are cancelled while all `parts` still work.
   * Then the `functions` go, which launch Fargate tasks and write to the bucket, then the tasks, and then their cluster.
   * The tasks keep their `roles` until they have stopped.
   */
  orderSteps(
    parts: readonly IDependable[],
    functions: readonly lambda.Function[],
    roles: readonly IRole[],
  ): void {
    const { packages, cluster } = this.shared;
    const dags = this.step('Dags', customResources.dags, {
      properties: stageRelease(this, packages, this.handler),
    });
    dags.node.addDependency(...parts);

    // The cluster depends on this handler, so the handler's own policy cannot name the cluster without a cycle.
    const rights = new Policy(this, 'StopTasks', { roles: [this.handler.role as IRole] });
    cluster.grantStop(rights);
    acknowledge(rights, 'IAM5', 'Tasks are named at run time.');
    const emptying = this.step('Emptying', customResources.emptyCluster, {
      properties: { cluster: cluster.ecs.clusterArn },
    });
    const { subnets, securityGroups } = cluster.network;
    emptying.node.addDependency(
      rights,
      ...roles,
      this.emptyBucketOnRollback(),
      cluster,
      subnets.internetConnectivityEstablished,
      ...subnets.subnets,
      ...securityGroups,
    );
    for (const { node } of functions) node.defaultChild?.node.addDependency(emptying);
  }

  private addProvider(): Provider {
    const role = new Role(this, 'ProviderRole', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
    const logs = logGroup(this, 'Logs', this.shared.props);
    logs.grantWrite(role);
    acknowledge(role, 'IAM5', "The CDK's provider may call every version of its handler.");
    const provider = new Provider(this, 'Provider', {
      onEventHandler: this.handler,
      frameworkOnEventRole: role,
      logGroup: logs,
    });
    acknowledge(provider, 'L1', 'The CDK chooses the runtime of its own function.');

    // A step's service token can never change, and to replace a step is to delete the old one, which stops all work.
    // So the function that CloudFormation calls always has the logical id of this path, whoever provides it.
    const place = new CfnResource(new Construct(this, 'Function'), 'Resource', {
      type: 'AWS::Lambda::Function',
    });
    const called = provider.node.findChild('framework-onEvent').node.defaultChild as CfnResource;
    called.overrideLogicalId(Stack.of(this).getLogicalId(place));
    this.node.tryRemoveChild('Function');
    return provider;
  }

  private ensureEcsRole(): void {
    const resourceName = `aws-service-role/${ecsRole.service}/${ecsRole.name}`;
    const role = Stack.of(this).formatArn({ service: 'iam', region: '', resource: 'role', resourceName });
    this.allow(['iam:CreateServiceLinkedRole', 'iam:GetRole'], [role]);
    this.shared.cluster.ecs.node.addDependency(this.step('EcsRole', customResources.ecsRole));
  }

  /** Like the bucket, this step is deleted only if the deploy that created it is rolled back. */
  private emptyBucketOnRollback(): CustomResource {
    const { bucket } = this.shared.storage;
    this.allow(['s3:ListBucketVersions'], [bucket.bucketArn]);
    this.allow(['s3:DeleteObjectVersion'], [bucket.arnForObjects('*')]);
    return this.step('NewBucket', customResources.newBucket, {
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
  }

  private allow(actions: string[], resources: string[]): void {
    this.handler.addToRolePolicy(new PolicyStatement({ actions, resources }));
  }

  private step(id: string, resourceType: string, options?: Partial<CustomResourceProps>): CustomResource {
    return new CustomResource(this, id, {
      resourceType,
      serviceToken: this.serviceToken,
      serviceTimeout: Duration.minutes(20),
      ...options,
    });
  }
}
