export { s3Key, type S3Object, s3Prefix } from './s3-sensors.ts';
export { container, type ContainerOptions, type ContainerResult } from './container.ts';
export { type ExecutionResult, stateMachine, type StateMachineOptions } from './state-machine.ts';
