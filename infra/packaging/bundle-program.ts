import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { REQUIRE_BANNER } from '../../src/runner/project/bundle-file.ts';
import type { Program } from './package-request.ts';

const BUILT = fileURLToPath(new URL('../..', import.meta.url));

/** The SDK is bundled too, so that a function runs the version that was tested and not the runtime's. */
export async function bundleProgram(program: Program, outdir: string): Promise<void> {
  const child = program === 'runner' ? { 'child-main': 'src/runner/process/child-main.js' } : undefined;
  await build({
    entryPoints: { [program]: `functions/${program}.js`, ...child },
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
