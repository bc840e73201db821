import { execFile } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createProject, REPOSITORY } from '../support/project.js';

const INSTALL_LIMIT = 600_000;

async function exec(cwd, program, ...args) {
  const env = { ...process.env, npm_config_prefer_offline: 'true', npm_config_audit: 'false' };
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

/** Packing builds, so it is done in a copy, and not under the feet of other tests. */
async function copyOfSources() {
  const copy = createProject();
  const listed = await exec(REPOSITORY, 'git', 'ls-files', '--cached', '--others', '--exclude-standard');
  for (const name of listed.trim().split('\n')) cpSync(join(REPOSITORY, name), copy.path(name));
  return copy.path('.');
}

async function firstRunFrom(source) {
  const folder = createProject().path('.');
  await exec(folder, 'npm', 'install', '--prefix', '.', source);
  expect(existsSync(join(folder, 'node_modules/aws-cdk-lib')), 'Only a deploy needs the CDK.').toBe(false);
  await exec(folder, 'npx', '--no', 'millrace', 'init');
  return JSON.parse(await exec(folder, 'npx', '--no', 'millrace', 'run', '--json'));
}

test('installed from a tarball, init and run work', { timeout: INSTALL_LIMIT }, async () => {
  const copy = await copyOfSources();
  symlinkSync(join(REPOSITORY, 'node_modules'), join(copy, 'node_modules'));
  // The build that `npm pack` would repeat has just been made.
  cpSync(join(REPOSITORY, 'dist'), join(copy, 'dist'), { recursive: true });
  const tarball = (await exec(copy, 'npm', 'pack', '--ignore-scripts')).trim().split('\n').at(-1);
  expect(await firstRunFrom(join(copy, tarball))).toMatchObject({ dag: 'hello', state: 'success' });
});

// npm installs every development package for it, which takes minutes. `npm run test:git-install` runs it.
const fromGit = test.runIf(process.env.GIT_INSTALL);

fromGit('installed from a git URL, init and run work', { timeout: INSTALL_LIMIT }, async () => {
  const copy = await copyOfSources();
  const git = (...args) =>
    exec(copy, 'git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args);
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '-m', 'Add the sources');
  expect(await firstRunFrom(`git+${pathToFileURL(copy).href}`)).toMatchObject({
    dag: 'hello',
    state: 'success',
  });
});
