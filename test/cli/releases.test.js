import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject, tasksOf } from '../support/project.js';

const version = (name) => ({
  'dags/d.ts': `import { readFileSync } from 'node:fs';
import { dag } from 'millrace';
import { word } from '../lib/word.ts';
export default dag('d', (d) => {
  d.task('ts', () => word + readFileSync(import.meta.dirname + '/../lib/beside.txt'));
  d.python('py', '${name}_jobs/job.py:main');
});`,
  'lib/word.ts': `export const word = '${name}';`,
  'lib/word.py': `WORD = '${name}'`,
  'lib/beside.txt': `, beside ${name}`,
  [`${name}_jobs/job.py`]: `import pathlib
def main(ctx):
    from lib import word
    return word.WORD + pathlib.Path(word.__file__).with_name('beside.txt').read_text()`,
});

test('a run keeps its TypeScript and its Python through an edit and a move, and a clear takes the edit', async () => {
  const before = createProject(version('old'));
  await before.run('trigger', 'd', '--id', 'r');
  const project = createProject(version('new'));
  cpSync(before.path('.millrace'), project.path('.millrace'), { recursive: true });
  before.remove('lib');

  const resumed = await project.json('run', 'd', '--id', 'r');
  expect(tasksOf(resumed.value, 'output')).toEqual({ ts: 'old, beside new', py: 'old, beside new' });
  expect(resumed.stderr).toContain('It keeps the code that it began with');
  const [current, old] = (await project.json('releases')).value;
  expect([current.current, old.current, old.release]).toEqual([true, false, resumed.value.tasks.py.release]);

  const preview = async (...more) =>
    (await project.run('clear', 'd', '--id', 'r', '--dry-run', ...more)).stdout;
  expect(await preview()).toContain(`the current code: release ${current.release}`);
  expect(await preview('--same-code')).toContain(`the code that ran before: release ${old.release}`);
  project.write('lib/word.py', "WORD = 'newer'");
  await project.run('clear', 'd', '--id', 'r', '--yes');
  const { value: cleared } = await project.json('status', 'd', '--id', 'r');
  expect(tasksOf(cleared, 'output')).toEqual({ ts: 'new, beside new', py: 'newer, beside new' });
  expect(cleared.tasks.py.release).not.toBe(current.release);
  expect(await project.run('rollback')).toMatchObject({ code: 2, stderr: expect.stringContaining('--url') });
});
