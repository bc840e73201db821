/** The app that `cdk.json` names. It deploys the examples. */
import { App, Stack } from 'aws-cdk-lib';
import { Millrace } from './index.ts';

new Millrace(new Stack(new App(), 'MillraceExamples'), 'Pipelines', { dags: './examples/dags' });
