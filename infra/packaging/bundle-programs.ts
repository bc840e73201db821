import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { REQUIRE_BANNER } from '../../src/runner/project/bundle-file.ts';
import { keptBuild } from './kept-build.ts';
import { type Program, programs } from './package-request.ts';

const BUILT = fileURLToPath(new URL('../..', import.meta.url));
const CACHE = join(BUILT, '../node_modules/.cache/millrace');

/** Further programs in a function's package. One from `containers/` is run on Fargate by `fargateProgram`. */
const COMPANIONS: Partial<Record<Program, Record<string, string>>> = {
  runner: { 'child-main': 'src/runner/process/child-main.js', worker: 'containers/worker.js' },
  scheduler: { backfill: 'containers/backfill.js' },
};

function entryPointsOf(program: Program): Record<string, string> {
  return { [program]: `functions/${program}.js`, ...COMPANIONS[program] };
}

/**
 * The SDK is bundled too, so that a function runs the version that was tested and not the runtime's.
 * No project has a part in these bundles, so they are kept from one synth to the next.
 */
function bundle(program: Program): Promise<Record<string, string>> {
  return keptBuild(
    {
      entryPoints: entryPointsOf(program),
      absWorkingDir: BUILT,
      bundle: true,
      // What is imported only when it is needed, such as the mailer, is then no part of a cold start.
      splitting: true,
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
    },
    join(CACHE, `${program}.json`),
  );
}

export async function bundlePrograms(folderOf: (program: Program) => string): Promise<void> {
  const bundles = await Promise.all(programs.map(bundle));
  for (const [at, program] of programs.entries()) {
    const folder = folderOf(program);
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, 'package.json'),
      `${JSON.stringify({ type: 'module', imports: { '#python': './python/serve.py' } })}\n`,
    );
    for (const [file, text] of Object.entries(bundles[at] ?? {})) writeFileSync(join(folder, file), text);
  }
  cpSync(join(BUILT, '../python'), join(folderOf('runner'), 'python'), {
    recursive: true,
    filter: (path) => basename(path) !== '__pycache__',
  });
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
