import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject, dagFile } from '../support/project.js';

const good = (id) => dagFile(id, `d.task('a', () => 1);`);
const mistake = (file, line, text) =>
  expect.objectContaining({ file, ...(line && { line }), message: expect.stringContaining(text) });

test('reports every mistake at once, in reading order, each with its line and its fix', async () => {
  const project = createProject({
    'dags/many.ts': `import { dag } from 'millrace';
      export default dag('many', { schedule: '61 * * * *', timezone: 'America/NewYork', start: '03/04/2023', retries: 2 }, (d) => {
        d.task('a', { after: ['c'] }, () => 1);
        d.task('b', { after: ['a'], retrys: 2 }, () => 1);
        d.task('c', { after: ['b'], timeout: '5 parsecs' }, () => 1);
        d.task('c', () => 1);
        d.task('load', { after: ['extrct'] }, () => 1);
        d.shell('extract', { rule: 'all_sucess' }, 'true');
      });`,
    'millrace.config.ts': 'export default { local: { slot: 2 } };',
  });
  const { code, value } = await project.json('check');
  expect(code).toBe(2);
  expect(value.mistakes).toEqual([
    mistake('millrace.config.ts', undefined, 'Did you mean "slots"?'),
    mistake('dags/many.ts', 2, 'write defaults: { retries: … }'),
    mistake('dags/many.ts', 2, 'the minute must be from 0 to 59'),
    mistake('dags/many.ts', 2, 'Did you mean "America/New_York"?'),
    mistake('dags/many.ts', 2, '"03/04/2023" is ambiguous'),
    mistake('dags/many.ts', 3, 'a → b → c → a'),
    mistake('dags/many.ts', 4, 'Did you mean "retries"?'),
    mistake('dags/many.ts', 5, '"5 parsecs" is not a duration'),
    mistake('dags/many.ts', 6, 'Duplicate task id "c"'),
    mistake('dags/many.ts', 7, 'Did you mean "extract"?'),
    mistake('dags/many.ts', 8, 'Did you mean "all_success"?'),
  ]);
  expect((await project.run('check')).stdout).toContain(
    'dags/many.ts:4: many › b: There is no option "retrys"',
  );
  expect(project.exists('.millrace')).toBe(false);
});

test('a file that is broken, throws, exits or hangs stops no other', async () => {
  const project = createProject({
    'dags/exits.mjs': 'process.exit(3); export default 1;',
    'dags/forgets.ts': `import { dag } from 'millrace';\ndag('forgotten', (d) => d.task('a', () => 1));`,
    'dags/hangs.js': 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); export default 1;',
    'dags/imports.ts': `import { DAG } from 'millrace'; export default DAG;`,
    'dags/lacks.ts': `\nexport { default } from 'not-installed';`,
    'dags/notepad.ts': Buffer.from(`\uFEFF${good('notepad')}`, 'utf16le'),
    'dags/syntax.ts': '\n\nconst x = {;',
    'dags/throws.js': `export default 1;\nthrow new Error('boom');`,
    'dags/works.ts': good('works'),
  });
  const [{ value }, run] = await Promise.all([project.json('check'), project.json('run', 'works')]);
  expect(value.dags).toEqual([{ dag: 'works', file: 'dags/works.ts', tasks: 1 }]);
  expect(value.mistakes).toEqual([
    mistake('dags/exits.mjs', undefined, 'exited with code 3'),
    mistake('dags/forgets.ts', 2, 'not exported'),
    mistake('dags/hangs.js', undefined, 'timed out'),
    mistake('dags/imports.ts', undefined, "'millrace' does not provide an export named 'DAG'"),
    mistake('dags/lacks.ts', 2, 'install the package'),
    mistake('dags/notepad.ts', undefined, 'not UTF-8'),
    mistake('dags/syntax.ts', 3, 'Expected identifier'),
    mistake('dags/throws.js', 2, 'boom'),
  ]);
  expect(run.value.state).toBe('success');
});

test('finds DAGs in every kind of file, however it was saved', async () => {
  const one = (id) => `dag('${id}', (d) => d.task('a', () => 1))`;
  const project = createProject({
    'dags/a.mts': good('mts'),
    'dags/b.mjs': good('mjs'),
    'dags/c.js': `const { dag } = require('millrace'); module.exports = ${one('required')};`,
    'dags/d.ts': `import { dag } from 'millrace'; export default [${one('first')}, ${one('second')}];`,
    'dags/e f/windows.ts': `\uFEFF${good('windows').replaceAll('\n', '\r\n')}`,
    'dags/f.cjs': `const { dag } = require('millrace'); module.exports = ${one('cjs')};`,
    'dags/g.cts': `import m = require('millrace'); export = m.${one('cts')};`,
    'dags/h.tsx': good('tsx'),
    'dags/i.TS': `const n: number = 1; ${good('upper')}`,
    'dags/script.cjs': 'process.exit(3); module.exports = 1;',
    'dags/script.py': 'print("dag()")',
    'elsewhere/linked.ts': good('linked'),
    'dags/helper.ts': 'export const rate: number = 2;',
    'dags/prices.test.ts': 'throw new Error("A test is no DAG file."); export default 1;',
  });
  symlinkSync('../elsewhere', project.path('dags/j'));
  symlinkSync('.', project.path('dags/loop'));
  const { code, value } = await project.json('check');
  expect(value.mistakes).toEqual([]);
  expect(value.dags.map(({ dag }) => dag).join(' ')).toBe(
    'mts mjs required first second windows cjs cts tsx upper linked',
  );
  expect(code).toBe(0);
});

test('neither of two DAGs with one id runs', async () => {
  const project = createProject({ 'dags/a.ts': good('twin'), 'dags/b.ts': good('twin') });
  const { code, stderr } = await project.run('run', 'twin');
  expect(stderr).toContain('dags/b.ts: twin: Duplicate DAG id: dags/a.ts also exports "twin"');
  expect(code).toBe(2);
});

test('names whatever looks like a DAG or a config, and is not loaded', async () => {
  const imports = `import { dag } from 'millrace';`;
  const waits = (id, other) => dagFile(id, `d.wait('w', { dag: '${other}' });`, `{ schedule: '@daily' }`);
  const project = createProject(
    {
      'package.json': '{ "type": "module" }',
      'millrace.config.ts': 'export const pools = {};',
      'dags/ab.test.ts': good('ab'),
      'dags/airflows.py': 'from airflow import DAG\nwith DAG("old"):\n  pass',
      'dags/common.js': `const { dag } = require('millrace'); module.exports = dag('c', (d) => d.task('a', () => 1));`,
      'dags/copy.ts': `${imports} export const named = dag('used', (d) => d.task('a', () => 1));`,
      'dags/factory.ts': `${imports} export default (id) => dag(id, (d) => d.task('a', () => 1));`,
      'dags/function.ts': `${imports} export default () => dag('f', (d) => d.task('a', () => 1));`,
      'dags/millrace.config.ts': 'export default {};',
      'dags/notepad.ts.txt': good('notepad'),
      'dags/ping.ts': waits('ping', 'pong'),
      'dags/pong.ts': waits('pong', 'ping'),
      'dags/used.ts': `import make from './factory.ts'; export default make('used');`,
    },
    { MILLRACE_PYTHON: 'python3' },
  );
  const { value } = await project.json('check');
  expect(value.dags.map(({ dag }) => dag)).toEqual(['used']);
  expect(value.mistakes).toEqual([
    mistake('millrace.config.ts', undefined, 'export default defineConfig'),
    mistake('dags/ab.test.ts', undefined, 'Rename it'),
    mistake('dags/airflows.py', undefined, 'the interpreter has no Airflow'),
    mistake('dags/common.js', undefined, 'module is not defined'),
    mistake('dags/copy.ts', 1, 'not exported'),
    mistake('dags/function.ts', undefined, 'Export the DAG itself'),
    mistake('dags/millrace.config.ts', undefined, 'not read here'),
    mistake('dags/notepad.ts.txt', undefined, 'End its name in .ts'),
    mistake('dags/ping.ts', undefined, 'ping/w → pong/w → ping/w'),
    mistake('dags/pong.ts', undefined, 'wait for each other'),
  ]);
});
