import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    exclude: ['test/browser/**'],
    // Most tests wait on child processes, so a small machine can run more files than it has cores.
    maxWorkers: Math.max(availableParallelism(), 3),
    // A limit only ends a test that hangs. No test measures time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: { AWS_EC2_METADATA_DISABLED: 'true', CDK_DISABLE_CLI_TELEMETRY: 'true' },
  },
});
