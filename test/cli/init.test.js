import { expect, test } from 'vitest';
import { createProject } from '../support/project.js';

test('init writes a project that runs, and overwrites nothing', async () => {
  const config = `export default { local: { data: 'lake' } };`;
  const project = createProject({ '.gitignore': '.env', 'millrace.config.ts': config });
  expect((await project.json('init')).value).toEqual({
    written: ['dags/hello.ts', 'tsconfig.json', 'cdk.json', 'infra/app.mjs', '.gitignore'],
    kept: ['millrace.config.ts'],
  });
  expect(project.lines('.gitignore')).toEqual(['.env', 'node_modules/', '.millrace/', '/data/', 'cdk.out/']);
  expect((await project.json('init')).value.written).toEqual([]);

  expect((await project.run('run', '--date', '2023-09-19', '--home', 'state')).code).toBe(0);
  expect(project.read('lake/weather/date=2023-09-19/rows.json')).toContain('Lisbon');
  expect([project.exists('state/state.db'), project.exists('.millrace')]).toEqual([true, false]);
});
