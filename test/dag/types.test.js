import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, REPOSITORY } from '../support/project.js';

test('the built declarations type the starter project and a sample, and refuse its mistakes', async () => {
  const project = createProject({
    'dags/sample.ts': readFileSync(new URL('typed-sample.ts', import.meta.url)),
    'node_modules/.keep': '',
  });
  symlinkSync(REPOSITORY, project.path('node_modules/millrace'));
  symlinkSync(join(REPOSITORY, 'node_modules/@types'), project.path('node_modules/@types'));
  await project.run('init');
  const tsc = join(REPOSITORY, 'node_modules/typescript/bin/tsc');
  const { stdout, status } = spawnSync(process.execPath, [tsc], { cwd: project.path('.'), encoding: 'utf8' });
  expect(stdout).toBe('');
  expect(status).toBe(0);
});
