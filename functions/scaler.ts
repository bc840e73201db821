import { awsEngine } from '../src/aws/aws-engine.ts';
import { scalerHandler } from '../src/aws/handlers/scaler.ts';

export const handler = scalerHandler(awsEngine(import.meta.url));
