import { awsDrivers } from '../src/aws/aws-drivers.ts';
import { awsEngine } from '../src/aws/aws-engine.ts';
import { schedulerHandler } from '../src/aws/handlers/scheduler.ts';

export const handler = schedulerHandler({ ...awsEngine(import.meta.url), drivers: awsDrivers() });
