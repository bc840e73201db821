import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { createProject, dagFile } from '../support/project.js';

const files = {
  'dags/main.ts': dagFile(
    'main',
    `d.task('a', () => note('ran')); d.task('b', { after: 'a' }, () => gate('go'));`,
  ),
};

test('a terminal gets a progress bar, and a pipe gets plain lines', async () => {
  const project = createProject(files);
  const run = project.startOnTerminal('run');
  await run.said('1/2 · 1 running');
  project.write('go');
  const { code, stdout } = await run.ended;
  expect(code).toBe(0);
  expect(stdout.split('\x1b[J').at(-1)).not.toMatch(/[█░]/);

  const { stderr } = await project.run('run');
  expect(stderr).toMatch(/✓ a .*\n✓ b /);
  expect(stderr).toBe(stripVTControlCharacters(stderr));
});

test("a task's own bar and colours are tidied in the echo, and kept in its log", async () => {
  const printed = '10%\r\x1b[31m100%\r\n';
  const project = createProject({
    'dags/main.ts': dagFile(
      'main',
      `d.task('a', () => void process.stdout.write(${JSON.stringify(printed)}));`,
    ),
  });
  expect((await project.run('run')).stderr).toContain('\na | 100%\n');
  expect((await project.run('logs', 'main', 'a')).stdout).toBe(printed);
});

test('clear shows its preview, and goes ahead only on a yes', async () => {
  const project = createProject({ ...files, go: '' });
  await project.run('run', '--id', 'one');
  for (const [answer, runs] of [
    ['\r', 1],
    ['\x03', 1],
    ['y\r', 2],
  ]) {
    const clear = project.startOnTerminal('clear', 'main', '--id', 'one');
    await clear.said('Go ahead? [y/N]');
    expect(clear.stdout).toContain('This would clear 2 tasks in 1 run');
    clear.type(answer);
    await clear.ended;
    expect(project.lines('ran')).toHaveLength(runs);
  }
});
