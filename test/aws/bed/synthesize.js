import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Architecture } from 'aws-cdk-lib/aws-lambda';
import { Millrace } from 'millrace/cdk';
import { offlineEnvironment } from './account.js';
import { inRepo } from './project.js';

export const STACK = 'Bed';

const { context } = JSON.parse(readFileSync(inRepo('cdk.json'), 'utf8'));

/**
 * Synthesizes a project for this machine's architecture, into a folder of `scratch`.
 * `props(stack)` gives further props, and `extend(millrace, stack)` adds to the stack.
 * The CDK's validator takes seconds, so it runs only with `validate`.
 */
export function synthesize(scratch, project, { props, extend, validate = false } = {}) {
  Object.assign(process.env, offlineEnvironment(), { CDK_VALIDATION: String(validate) });
  const outdir = scratch.folder();
  const app = new App({ outdir, context });
  const stack = new Stack(app, STACK);
  const architecture = process.arch === 'arm64' ? Architecture.ARM_64 : Architecture.X86_64;
  const millrace = new Millrace(stack, 'Pipelines', {
    dags: join(project, 'dags'),
    architecture,
    ...props?.(stack),
  });
  extend?.(millrace, stack);
  const { template } = app.synth().getStackByName(STACK);
  return { template, outdir, assetOf: ({ S3Key }) => join(outdir, `asset.${S3Key.replace(/\.zip$/, '')}`) };
}
