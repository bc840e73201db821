import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { Engine } from '../engine/context/engine.ts';
import { createPool } from '../runner/process/pool.ts';
import { processSandbox, type Bundle } from '../runner/process/process-sandbox.ts';
import { createRunner, type Runner } from '../runner/runner.ts';
import { clientOptions } from './client-options.ts';
import { BUNDLES_FILE, DATA_PREFIX, setting } from './layout.ts';
import { managedSecrets } from './managed-secrets.ts';
import { logError } from './report.ts';
import { s3Store } from './s3-store.ts';
import { sesMailer } from './ses-mailer.ts';

/** The runner of a package of task code. `program` is the URL of the running file, two folders below its root. */
export function awsRunner(engine: Engine, program: string): Runner {
  const root = fileURLToPath(new URL('../..', program));
  const listed = JSON.parse(readFileSync(new URL(BUNDLES_FILE, program), 'utf8')) as [dag: string, Bundle][];
  const bundles = new Map(
    listed.map(([dag, { path, version }]) => [dag, { path: join(root, path), version }]),
  );
  const pool = createPool(root);
  pool.warm('worker');
  return createRunner(
    { ...engine, mailer: sesMailer(engine.settings) },
    {
      owner: engine.newId(),
      sandbox: processSandbox(({ code }) => {
        const bundle = bundles.get(code);
        return Promise.resolve(bundle && { pool, bundle });
      }),
      secrets: managedSecrets(new SecretsManagerClient(clientOptions()), setting('secretsPrefix')),
      data: s3Store(`s3://${setting('bucket')}/${DATA_PREFIX}`),
      scratch: join(tmpdir(), 'millrace'),
      onError: logError,
    },
  );
}
