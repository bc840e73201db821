import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { REQUIRE_BANNER } from '../../src/runner/project/bundle-file.ts';
import type { Program } from './package-request.ts';

const BUILT = fileURLToPath(new URL('../..', import.meta.url));

/** Further programs in a function's package. One from `containers/` is run on Fargate by `fargateProgram`. */
const COMPANIONS: Partial<Record<Program, Record<string, string>>> = {
  runner: { 'child-main': 'src/runner/process/child-main.js', worker: 'containers/worker.js' },
  scheduler: { backfill: 'containers/backfill.js' },
};

/** The SDK is bundled too, so that a function runs the version that was tested and not the runtime's. */
export async function bundleProgram(program: Program, outdir: string): Promise<void> {
  await build({
    entryPoints: { [program]: `functions/${program}.js`, ...COMPANIONS[program] },
    absWorkingDir: BUILT,
    outdir,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    mainFields: ['module', 'main'],
    // A deployed child only runs tasks.
    external: ['*/inspect-bundle.js'],
    // Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    banner: { js: REQUIRE_BANNER },
    logLevel: 'error',
  });
  writeFileSync(join(outdir, 'package.json'), '{ "type": "module" }\n');
}

export async function bundleFetchScript(): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: ['containers/fetch-package.js'],
    absWorkingDir: BUILT,
    write: false,
    bundle: true,
    platform: 'node',
    format: 'esm',
    minify: true,
    // The CDK's validator takes `${…}` in a template for a mistake.
    supported: { 'template-literal': false },
    logLevel: 'error',
  });
  return outputFiles.map(({ text }) => text).join('');
}
