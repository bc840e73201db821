import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gatewayHandler } from '../src/api/gateway.ts';
import type { DagFiles } from '../src/api/project-files.ts';
import { awsEngine } from '../src/aws/aws-engine.ts';
import { consoleLayout, setting } from '../src/aws/layout.ts';
import { logError } from '../src/aws/report.ts';

const beside = (name: string): string => join(import.meta.dirname, name);
const listing = JSON.parse(readFileSync(beside(consoleLayout.listing), 'utf8')) as [string, DagFiles][];
// A file with a mistake fails the deploy, so a stack has none to show.
const files = { root: beside(consoleLayout.sources), dags: new Map(listing), mistakes: [] };

export const handler = gatewayHandler(awsEngine(import.meta.url), logError, {
  files: () => files,
  site: {
    folder: beside(consoleLayout.site),
    signIn: { origin: setting('signInOrigin'), clientId: setting('signInClient') },
  },
});
