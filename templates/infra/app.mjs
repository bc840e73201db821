// Only a deploy needs the CDK: npm install --save-dev aws-cdk aws-cdk-lib constructs
import { App, Stack } from 'aws-cdk-lib';
import { Millrace } from 'millrace/cdk';

const stack = new Stack(new App(), 'STACK');
new Millrace(stack, 'Pipelines', {
  dags: './dags',
  // Who hears of alarms, failed runs and missed deadlines.
  email: undefined,
});
