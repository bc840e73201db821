import { expect, test } from 'vitest';
import { createProject, dagFile } from '../support/project.js';

test('next shows a period and the one run of @once', async () => {
  const project = createProject({
    'dags/often.ts': dagFile(
      'often',
      `d.task('a', () => 1);`,
      `{ schedule: { every: '36h' }, start: '2999-01-04', skipDays: ['sat'] }`,
    ),
    'dags/setup.ts': dagFile('setup', `d.task('a', () => 1);`, `{ schedule: '@once', start: '2999-01-04' }`),
  });
  expect((await project.json('next', 'often', '-n', '2')).value).toMatchObject([
    { date: '2999-01-04', runsAt: '2999-01-05T12:00:00.000Z', skipped: false },
    { date: '2999-01-05', runsAt: '2999-01-07T00:00:00.000Z', skipped: true },
  ]);
  expect((await project.run('next', 'setup')).stdout).toMatch(/once.* 2999-01-04 00:00Z/);
});

test('a command in a run from before a rename finds its input under the id that its own code knows', async () => {
  const version = (id, options) =>
    dagFile(
      'main',
      `const made = d.task('${id}', ${options}, () => (console.log('made'), 7));
       d.shell('use', { after: [made, d.wait('go', { signal: 'go' })] }, 'cat "$MILLRACE_INPUTS"');`,
      `{ schedule: '@once' }`,
    );
  const project = createProject({ 'dags/main.ts': version('old', '{}') });
  expect((await project.run('trigger', 'main')).code).toBe(0);
  project.write('dags/main.ts', version('new', `{ renamedFrom: 'old' }`));
  expect((await project.run('signal', 'main', 'go')).code).toBe(0);
  expect((await project.json('run', 'main')).value).toMatchObject({
    run: 'once',
    tasks: { old: { state: 'success' } },
  });
  expect((await project.run('logs', 'main', 'use')).stdout).toContain('"old":7');
  expect((await project.run('clear', 'main', '--id', 'once', '--tasks', 'use', '--yes')).code).toBe(0);
  expect((await project.run('logs', 'main', 'use')).stdout).toContain('"new":7');
  expect((await project.run('logs', 'main', 'new')).stdout).toBe('made\n');
});
