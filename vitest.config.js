import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { useBuild } from './test/support/use-build.js';

const support = (name) => fileURLToPath(new URL(`test/support/${name}`, import.meta.url));

const SLOWEST_FIRST = [
  'package',
  'aws',
  'infra',
  'examples',
  'crashes',
  'cli',
  'faults',
  'docs',
  'python',
  'stored',
  'secrets',
];

/** A slow file that starts last would run alone, and leave the other cores idle. */
class SlowestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) =>
      [...SLOWEST_FIRST, ''].findIndex((name) => moduleId.includes(`/test/${name}`));
    return files.toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  plugins: [useBuild],
  test: {
    include: ['test/**/*.test.js'],
    exclude: ['test/browser/**', 'test/airflow/**'],
    // Most tests wait on child processes, so a small machine can run more files than it has cores.
    maxWorkers: Math.max(availableParallelism(), 4),
    // A process keeps what it has imported and optimized for the next file. The CDK and the SDK alone take seconds.
    isolate: false,
    globalSetup: [support('use-build.js')],
    setupFiles: [support('tidy-process.js')],
    // Most objects die young, and the collector's threads cost more than they save.
    execArgv: ['--min-semi-space-size=32', '--single-threaded-gc'],
    // Built files need no transform, and run faster without one.
    server: { deps: { external: [/\/dist\//] } },
    sequence: { sequencer: SlowestFirst },
    // A limit only ends a test that hangs. No test measures time.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    env: {
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
      CDK_DISABLE_CLI_TELEMETRY: 'true',
    },
  },
});
