import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bundleFile } from '../../src/runner/project/bundle-file.ts';
import { fixedIdOf } from '../../src/runner/project/fixed-id.ts';
import { createProject, dagFile } from '../support/project.js';

const TASK = `d.task('a', () => 1);`;
/** It notes each time that it is loaded. */
const noting = (id, tasks = TASK, options) => `${dagFile(id, tasks, options)}note('loads', '${id}');`;

test('a command about one DAG runs only the files that could bear on it, and makes the release that all would', async () => {
  const project = createProject({
    'hour.txt': '3',
    'name.txt': 'named',
    'dags/main.ts': noting(
      'main',
      `d.trigger('go', { dag: 'started' });`,
      `{ schedule: '0 ' + fs.readFileSync('hour.txt') + ' * * *' }`,
    ),
    'dags/started.ts': noting('started'),
    'dags/other.ts': noting('other'),
    'dags/named.ts': noting('named').replace('"named"', `fs.readFileSync('name.txt', 'utf8')`),
  });
  async function loadsOf(...args) {
    project.write('loads');
    return { ...(await project.json(...args)), loads: project.lines('loads').sort() };
  }
  expect((await loadsOf('trigger', 'main')).loads).toEqual(['main', 'named', 'other', 'started']);
  expect((await loadsOf('trigger', 'main', '--id', 'again')).loads).toEqual(['main', 'named', 'started']);
  expect(readdirSync(project.path('.millrace/blobs/releases/manifests'))).toHaveLength(1);

  project.write('hour.txt', '4');
  expect((await loadsOf('next', 'main')).value[0].runsAt).toContain('T04:00');

  project.write('name.txt', 'main');
  project.write('dags/other.ts', noting('main'));
  const { code, stderr } = await loadsOf('next', 'main');
  expect([code, stderr.match(/\w+(?=\.ts: main: Duplicate DAG id)/g)]).toEqual([2, ['named', 'other']]);
});

test.each([
  ['a', `export default dag('a', {}, () => {});`],
  ['a', `import './helper.ts'; export const b = 1; export default dag(\n'a', // why\n {}, () => {});`],
  [undefined, `export default dag('a' + process.env.B, {}, () => {});`],
  [undefined, `export default [dag('a', {}, () => {}), ...(globalThis.more ?? [])];`],
  [undefined, `let one = dag('a', {}, () => {}); one = globalThis.other ?? one; export { one as default };`],
  [undefined, `import { dag as own } from './helper.ts'; dag; export default own('a', {}, () => {});`],
])('the fixed id is %s in: %s', async (id, source) => {
  const project = createProject({
    'a.ts': `import { dag } from 'millrace';\n${source}`,
    'helper.ts': `import * as m from 'millrace'; import { dag as real } from 'millrace';
      export const dag = (id, ...rest) => real(process.env.B + id, ...rest); console.log(m, real);`,
  });
  const { bundle } = await bundleFile(project.path('a.ts'), project.path('.'), project.path('.'), 'dags');
  expect(fixedIdOf(readFileSync(bundle.path, 'utf8'))).toBe(id);
});
