import { mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Architecture } from 'aws-cdk-lib/aws-lambda';
import { afterAll, expect, test } from 'vitest';
import { inRepo, openScratch } from '../aws/bed/project.js';
import { synthesize } from '../aws/bed/synthesize.js';
import { resolveTemplate } from '../aws/bed/template.js';

const scratch = openScratch();
afterAll(scratch.remove);

const dagFile = (body = '() => {}', options = '{}') =>
  `import { dag } from 'millrace';\nexport default dag('one', (d) => { d.task('only', ${options}, ${body}); });`;
const sound = { 'dags/one.ts': dagFile() };

function runnerOf(project, options) {
  const { template, assetOf } = synthesize(scratch, project, options);
  const { properties } = resolveTemplate(template).one('AWS::Lambda::Function', /Runner/);
  const folder = assetOf(properties.Code);
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter(
    (entry) => !entry.isDirectory(),
  );
  return {
    properties,
    folder,
    files: entries.map(({ parentPath, name }) => join(parentPath, name).slice(folder.length + 1)),
  };
}

test.each([
  ['a DAG', { 'dags/one.ts': dagFile(undefined, "{ after: 'absent' }") }, /dags\/one\.ts:2.*absent/],
  [
    'the config',
    { ...sound, 'millrace.config.ts': 'export default { local: { slot: 1 } };' },
    /millrace\.config\.ts.*slot/,
  ],
  ['the name of the folder', { 'dgas/one.ts': dagFile() }, /There is no .*dags/],
])('a mistake in %s fails the synth', (_, files, message) => {
  expect(() => synthesize(scratch, scratch.folder(files))).toThrow(message);
});

test('a bundle too big for Lambda fails the synth, and names its largest part', () => {
  const project = scratch.folder({ ...sound, 'model.bin': '' });
  truncateSync(join(project, 'model.bin'), 251 * 1024 * 1024);
  expect(() => synthesize(scratch, project)).toThrow(/may hold 250 MB.*model\.bin \(251 MB\)/);
});

test('hidden files, local data and what git ignores stay behind, and the package is the same from any folder', () => {
  const project = {
    'dags/one.ts': dagFile('() => import.meta.dirname'),
    '.env': 'TOKEN=private',
    'dags/.env.local': 'TOKEN=private',
    '.gitignore': '*.pem\nbuild/\n',
    'sql/.gitignore': 'draft.sql\n!public.pem\n',
    'key.pem': 'private',
    'build/out.txt': '',
    'data/prices.csv': '',
    'sql/draft.sql': '',
    'sql/public.pem': '',
    'sql/load.sql': '',
  };
  const linked = scratch.folder(project);
  symlinkSync('..', join(linked, 'sql/up'));
  const { files, properties } = runnerOf(linked);
  expect(files.filter((file) => !file.startsWith('_millrace/')).sort()).toEqual([
    'dags/one.ts',
    'sql/load.sql',
    'sql/public.pem',
  ]);
  expect(runnerOf(scratch.folder(project)).properties.Code).toEqual(properties.Code);
});

test('a native package is installed for the other architecture', () => {
  const [architecture, cpu, elfMachine] =
    process.arch === 'arm64' ? [Architecture.X86_64, 'x64', 62] : [Architecture.ARM_64, 'arm64', 183];
  const project = scratch.folder({ 'dags/one.ts': dagFile("() => import('libsql')"), 'package.json': '{}' });
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(inRepo('node_modules/libsql'), join(project, 'node_modules/libsql'));
  const { properties, folder, files } = runnerOf(project, { props: () => ({ architecture }) });
  const binaries = files.filter((file) => file.endsWith('.node'));
  expect(properties.Architectures).toEqual([architecture.name]);
  expect(binaries).toContain(`node_modules/@libsql/linux-${cpu}-gnu/index.node`);
  expect(new Set(binaries.map((file) => readFileSync(join(folder, file)).readUInt16LE(18)))).toEqual(
    new Set([elfMachine]),
  );
});
