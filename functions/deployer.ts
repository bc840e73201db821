import { awsEngine } from '../src/aws/aws-engine.ts';
import { deployerHandler } from '../src/aws/handlers/deployer.ts';

export const handler = deployerHandler(awsEngine(import.meta.url), import.meta.url);
