import { SFNClient } from '@aws-sdk/client-sfn';
import { awsEngine } from '../src/aws/aws-engine.ts';
import { clientOptions } from '../src/aws/client-options.ts';
import { schedulerHandler } from '../src/aws/handlers/scheduler.ts';
import { setting } from '../src/aws/layout.ts';
import { sfnLauncher } from '../src/aws/sfn-launcher.ts';

// It is made here, so that only the scheduler's bundle holds this client.
const launcher = sfnLauncher(new SFNClient(clientOptions()), setting('stateMachine'));

const engine = { ...awsEngine(import.meta.url), launcher };

export const handler = schedulerHandler(engine);
