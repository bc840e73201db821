import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { S3Client } from '@aws-sdk/client-s3';
import { join } from 'node:path';
import { gatewayHandler } from '../src/api/gateway.ts';
import { awsEngine } from '../src/aws/aws-engine.ts';
import { stackChecks } from '../src/aws/checks/stack-checks.ts';
import { clientOptions } from '../src/aws/client-options.ts';
import { CONSOLE_FOLDER, PROVISIONS_FILE, setting } from '../src/aws/layout.ts';
import { withFreshSettings } from '../src/aws/project-settings.ts';
import { logError } from '../src/aws/report.ts';
import { s3Reader, s3Releases } from '../src/aws/s3-releases.ts';
import { openReleaseCache } from '../src/releases/install/release-cache.ts';
import type { Provisions } from '../src/releases/stack/provisions.ts';
import { stackReleases } from '../src/releases/stack/stack-releases.ts';

/** Half of the function's disk. */
const SOURCES_BYTES = 256 * 1024 * 1024;

const beside = (name: string): string => join(import.meta.dirname, name);
const provisions = JSON.parse(readFileSync(beside(PROVISIONS_FILE), 'utf8')) as Provisions;

const engine = awsEngine(import.meta.url);
const [s3, bucket] = [new S3Client(clientOptions()), setting('bucket')];
const sources = openReleaseCache({
  folder: join(tmpdir(), 'millrace-sources'),
  bytes: SOURCES_BYTES,
  blobs: engine.blobs,
  open: s3Reader(s3, bucket),
});

export const handler = withFreshSettings(
  engine,
  gatewayHandler(engine, logError, {
    checks: stackChecks(engine),
    releases: stackReleases(provisions, s3Releases(s3, bucket), sources),
    site: {
      folder: beside(CONSOLE_FOLDER),
      signIn: { origin: setting('signInOrigin'), clientId: setting('signInClient') },
    },
  }),
);
