import { gatewayHandler } from '../src/api/gateway.ts';
import { awsEngine } from '../src/aws/aws-engine.ts';
import { logError } from '../src/aws/report.ts';

export const handler = gatewayHandler(awsEngine(import.meta.url), logError);
