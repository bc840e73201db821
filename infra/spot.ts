import { Duration } from 'aws-cdk-lib';
import { type IGrantable, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { variables } from '../src/aws/layout.ts';
import { engineFunction, type Shared } from './engine-function.ts';

/** The function that ranks zones by their spot prices. */
export class Spot extends Construct {
  private readonly function: lambda.Function;

  constructor(scope: Construct, id: string, shared: Shared) {
    super(scope, id);
    this.function = engineFunction(this, shared, {
      program: 'spot',
      sendsTo: [],
      timeout: Duration.seconds(25),
    });
    // Neither action belongs to a resource.
    this.function.addToRolePolicy(
      new PolicyStatement({
        actions: ['ec2:DescribeSpotPriceHistory', 'ec2:DescribeInstanceTypes'],
        resources: ['*'],
      }),
    );
  }

  /** Returns the variable that leads the grantee to it. */
  grantAsk({ grantPrincipal }: IGrantable): Record<string, string> {
    grantPrincipal.addToPrincipalPolicy(
      new PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [this.function.functionArn] }),
    );
    return { [variables.spotFunction]: this.function.functionArn };
  }
}
