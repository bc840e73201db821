import { SFNClient } from '@aws-sdk/client-sfn';
import { superviseBackfill } from '../engine/backfills/supervise.ts';
import type { Engine } from '../engine/engine.ts';
import { clientOptions } from './client-options.ts';
import { setting } from './layout.ts';
import { sfnLauncher } from './sfn-launcher.ts';

/** Apart from `awsEngine`, so that only the scheduler's bundle holds this client. */
export function awsDrivers(): Engine['drivers'] {
  const launcher = sfnLauncher(new SFNClient(clientOptions()), setting('stateMachine'));
  return { supervise: (engine, id) => superviseBackfill(engine, launcher, id) };
}
