export { s3Key, type S3Object, s3Prefix } from './s3-sensors.ts';
export { container, type ContainerOptions, type ContainerResult } from './container.ts';
export { type ExecutionResult, stateMachine, type StateMachineOptions } from './state-machine.ts';
export { athena, type AthenaOptions, type AthenaResult } from './athena.ts';
export type { AthenaParameter, AthenaRow } from './athena-values.ts';
export { batch, type BatchOptions, type BatchResult } from './batch.ts';
export { emrServerless, type EmrServerlessOptions, type EmrServerlessResult } from './emr-serverless.ts';
export { glue, type GlueOptions, type GlueResult } from './glue.ts';
export { lambda, type LambdaOptions, type LambdaResult } from './lambda.ts';
