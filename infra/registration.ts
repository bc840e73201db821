import { CustomResource, Duration } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { engineFunction, type Shared } from './engine-function.ts';

const TIMEOUT = Duration.minutes(15);

/** The step of a deploy that stores the DAGs' specs, and stops scheduling those that are gone. */
export class Registration extends Construct {
  readonly resource: CustomResource;

  constructor(scope: Construct, id: string, shared: Shared) {
    super(scope, id);
    const deployer = engineFunction(this, shared, {
      program: 'deployer',
      sendsTo: ['nudgeQueue'],
      timeout: TIMEOUT,
      memorySize: 1024,
    });
    this.resource = new CustomResource(this, 'Dags', {
      resourceType: 'Custom::MillraceDags',
      serviceToken: deployer.functionArn,
      serviceTimeout: TIMEOUT.plus(Duration.minutes(5)),
      properties: { specs: shared.packages.specsHash },
    });
  }
}
