import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.js';

const hasAirflow = Boolean(process.env.MILLRACE_PYTHON);
if (!hasAirflow)
  console.log('The Airflow tests are skipped: set MILLRACE_PYTHON to an interpreter that has Airflow 3.1.');

export default defineConfig({
  ...usual,
  test: {
    ...usual.test,
    include: hasAirflow ? ['test/airflow/*.test.js'] : ['none'],
    exclude: [],
    passWithNoTests: !hasAirflow,
    env: { ...usual.test.env, DO_NOT_TRACK: '1' },
  },
});
