import { CustomResource, Duration } from 'aws-cdk-lib';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { customResources } from '../src/aws/layout.ts';
import { engineFunction, type Shared } from './engine-function.ts';

const TIMEOUT = Duration.minutes(15);

/**
 * Our own steps in the stack's life. A deploy stores the DAGs' specs, and stops scheduling those that are gone.
 * A deletion empties the cluster. `functions` are those that act on specs, and that launch Fargate tasks.
 */
export class Deployer extends Construct {
  constructor(scope: Construct, id: string, shared: Shared, functions: readonly lambda.Function[]) {
    super(scope, id);
    const { packages, cluster } = shared;
    const deployer = engineFunction(this, shared, {
      program: 'deployer',
      sendsTo: ['nudgeQueue'],
      timeout: TIMEOUT,
      memorySize: 1024,
    });
    cluster.grantStop(deployer);
    const step = (name: string, resourceType: string, properties: Record<string, string>): CustomResource =>
      new CustomResource(this, name, {
        resourceType,
        serviceToken: deployer.functionArn,
        serviceTimeout: TIMEOUT.plus(Duration.minutes(5)),
        properties,
      });

    // A new spec is stored only once the code that it needs is in place.
    step('Dags', customResources.dags, { specs: packages.specsHash }).node.addDependency(...functions);

    // Deletion goes against the dependencies: first what launches tasks, then the tasks, then their cluster and network.
    const emptying = step('Emptying', customResources.emptyCluster, { cluster: cluster.ecs.clusterArn });
    const { subnets, securityGroups } = cluster.network;
    emptying.node.addDependency(
      cluster,
      subnets.internetConnectivityEstablished,
      ...subnets.subnets,
      ...securityGroups,
    );
    for (const { node } of functions) node.defaultChild?.node.addDependency(emptying);
  }
}
