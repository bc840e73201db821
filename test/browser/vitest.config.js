import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.js';

export default defineConfig({
  ...usual,
  test: {
    ...usual.test,
    include: ['test/browser/*.test.js'],
    exclude: [],
    // One browser at a time.
    maxWorkers: 1,
    expect: { poll: { timeout: 60_000 } },
  },
});
