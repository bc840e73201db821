import { EventEmitter, once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { openCode } from '../../src/local/code.ts';
import { watchProject } from '../../src/local/watch-project.ts';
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

  expect((await loadsOf('status')).loads).toEqual(['named']);
  project.write('dags/tables.csv', 'orders');
  expect((await loadsOf('status')).loads).toEqual(['main', 'named', 'other', 'started']);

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

test('a DAG whose file is still loading is not reported as missing', async () => {
  const daily = `{ schedule: '@daily' }`;
  const project = createProject({
    'dags/early.ts': dagFile('early', `d.wait('w', { dag: 'late' }); d.wait('typo', { dag: 'lat' });`, daily),
    'dags/late.ts': dagFile('late', TASK, daily),
  });
  const paths = { root: project.path('.'), dags: project.path('dags'), home: project.path('.millrace') };
  const code = openCode(paths);
  const shown = new EventEmitter();
  const [partial, whole] = [once(shown, 'partial'), once(shown, 'whole')];
  const loadFile = async (file, holds) => {
    if (file.endsWith('late.ts')) await partial;
    return code.loadFile(file, holds);
  };
  const watch = await watchProject(
    paths,
    { ...code, loadFile },
    {
      async onProject({ mistakes }, _config, isComplete) {
        shown.emit(isComplete ? 'whole' : 'partial', ...mistakes.map(({ task }) => task));
        return [];
      },
      onError: (error) => shown.emit('error', error),
    },
  );
  onTestFinished(() => watch.stop().then(code.close));
  expect([await partial, await whole]).toEqual([[], ['typo']]);
});
