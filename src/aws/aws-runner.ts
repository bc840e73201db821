import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { Engine } from '../engine/context/engine.ts';
import { processSandbox } from '../runner/process/process-sandbox.ts';
import { createRunner, type Runner } from '../runner/runner.ts';
import { clientOptions } from './client-options.ts';
import { DATA_PREFIX, setting } from './layout.ts';
import { managedSecrets } from './managed-secrets.ts';
import { releaseSites } from './release-sites.ts';
import { logError } from './report.ts';
import { s3Store } from './s3-store.ts';
import { sesMailer } from './ses-mailer.ts';

export function awsRunner(engine: Engine): Runner {
  return createRunner(
    { ...engine, mailer: sesMailer(engine.settings) },
    {
      owner: engine.newId(),
      sandbox: processSandbox(releaseSites(engine)),
      secrets: managedSecrets(new SecretsManagerClient(clientOptions()), setting('secretsPrefix')),
      data: s3Store(`s3://${setting('bucket')}/${DATA_PREFIX}`),
      scratch: join(tmpdir(), 'millrace'),
      onError: logError,
    },
  );
}
