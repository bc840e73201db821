import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const SLOWEST_FIRST = ['package', 'aws', 'infra', 'examples', 'crashes', 'cli', 'faults'];

/** A slow file that starts last would run alone, and leave the other cores idle. */
class SlowestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) =>
      [...SLOWEST_FIRST, ''].findIndex((name) => moduleId.includes(`/test/${name}`));
    return files.toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    exclude: ['test/browser/**', 'test/airflow/**'],
    // Most tests wait on child processes, so a small machine can run more files than it has cores.
    maxWorkers: Math.max(availableParallelism(), 4),
    // Built files need no transform, and run faster without one.
    server: { deps: { external: [/\/dist\//] } },
    sequence: { sequencer: SlowestFirst },
    // A limit only ends a test that hangs. No test measures time.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    env: { AWS_EC2_METADATA_DISABLED: 'true', CDK_DISABLE_CLI_TELEMETRY: 'true' },
  },
});
