import { awsEngine } from '../src/aws/aws-engine.ts';
import { runnerHandler } from '../src/aws/handlers/runner.ts';

export const handler = runnerHandler(awsEngine(import.meta.url));
