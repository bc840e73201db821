/** Every code sample, as a file of one new project. */
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { compileConfig } from '../../src/dag/compile/compile-config.ts';
import { REPOSITORY } from '../support/project.js';
import { commandLinesOf, pageOf, pages } from './pages.js';
import { quickEnvironment } from '../support/quick-environment.js';

/** The folder of a sample, by the first of these that it holds. */
const FOLDERS = {
  "from 'vitest'": 'dags',
  "from 'millrace/testing'": 'simulations',
  "from 'millrace/cdk'": 'apps',
  'export default dag(': 'dags',
  'export default defineConfig(': 'configs',
};

const samples = pages.flatMap(({ path, blocks }) =>
  blocks.flatMap(({ language, code }, at) => {
    if (!['ts', 'js', 'python'].includes(language)) return [];
    const [, folder = 'fragments'] = Object.entries(FOLDERS).find(([mark]) => code.includes(mark)) ?? [];
    const named = /^(?:\/\/|#) (dags\/\S+|\S+\.py)\n/.exec(code)?.[1];
    return { code, file: named ?? `${folder}/${basename(path, '.md')}-${at}.ts` };
  }),
);
const filesLike = (pattern) => samples.map(({ file }) => file).filter((file) => pattern.test(file));
const configs = filesLike(/^configs/);

const project = mkdtempSync(join(tmpdir(), 'millrace-docs-'));
afterAll(() => rmSync(project, { recursive: true, force: true }));

function write(file, text) {
  mkdirSync(dirname(join(project, file)), { recursive: true });
  writeFileSync(join(project, file), text);
}

for (const { file, code } of samples) write(file, code);
// The DAGs need the configs' pools. The README's commands need the usual data root.
write(
  'millrace.config.ts',
  `${configs.map((file, at) => `import config${at} from './${file}';`).join('\n')}
  export default { ${configs.map((_, at) => `...config${at}`).join()}, local: {} };`,
);
cpSync(join(REPOSITORY, 'templates/tsconfig.json'), join(project, 'tsconfig.json'));
// Starting the type checker is most of its cost, so it sees these in the same go.
cpSync(join(REPOSITORY, 'templates'), join(project, 'starter'), { recursive: true });
cpSync(new URL('typed-sample.ts', import.meta.url), join(project, 'typed-sample.ts'));
mkdirSync(join(project, 'node_modules'));
symlinkSync(REPOSITORY, join(project, 'node_modules/millrace'));
for (const name of ['@types', 'aws-cdk-lib', 'vitest', 'zod'])
  symlinkSync(join(REPOSITORY, 'node_modules', name), join(project, 'node_modules', name));

const node = (program, ...args) =>
  spawnSync(process.execPath, [join(REPOSITORY, program), ...args], {
    cwd: project,
    env: quickEnvironment(),
    encoding: 'utf8',
  });
const millrace = (...args) => node('bin/millrace.js', ...args);

test('every sample is a whole file of a kind that is checked here', () => {
  expect(filesLike(/^fragments/)).toEqual([]);
});

test('with the settings of a new project, the built declarations type them and the starter, and refuse the mistakes in typed-sample.ts', () => {
  expect(node('node_modules/.bin/tsc')).toMatchObject({ status: 0, stdout: '' });
});

test('every DAG passes millrace check, beside the configs', () => {
  const report = JSON.parse(millrace('check', '--json').stdout);
  expect(report).toMatchObject({ ok: true, mistakes: [] });
  expect(report.dags.map(({ file }) => file).sort()).toEqual(filesLike(/^dags.*(?<!test)\.ts$/).sort());
});

test.each(configs)('%s has no mistake', async (file) => {
  const mistakes = [];
  compileConfig((await import(join(project, file))).default, (mistake) => mistakes.push(mistake));
  expect(mistakes).toEqual([]);
});

test.each(filesLike(/^simulations/))('%s passes its own assertions', async (file) => {
  await expect(import(join(project, file))).resolves.toBeDefined();
});

describe.each(filesLike(/\.test\.ts$/))('%s', async (file) => {
  await import(join(project, file));
});

test("the README's commands run its pipeline, Python step included", () => {
  for (const args of commandLinesOf(pageOf('README.md')).filter(([, dag]) => dag === 'orders'))
    expect(millrace(...args, '--dags', 'dags/orders.ts'), args.join(' ')).toMatchObject({ status: 0 });
  for (const date of ['2024-03-04', '2024-03-07'])
    expect(readFileSync(join(project, `data/orders/date=${date}/total.json`), 'utf8')).toBe('{"total":42}');
});
