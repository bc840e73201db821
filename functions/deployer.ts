import { awsEngine } from '../src/aws/aws-engine.ts';
import { deployerHandler } from '../src/aws/handlers/deployer.ts';
import { withFreshSettings } from '../src/aws/project-settings.ts';

const engine = awsEngine(import.meta.url);

export const handler = withFreshSettings(engine, deployerHandler(engine));
