import { awsEngine } from '../src/aws/aws-engine.ts';
import { scalerHandler } from '../src/aws/handlers/scaler.ts';
import { withFreshSettings } from '../src/aws/project-settings.ts';

const engine = awsEngine(import.meta.url);

export const handler = withFreshSettings(engine, scalerHandler(engine));
