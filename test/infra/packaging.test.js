import { createReadStream, mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Architecture } from 'aws-cdk-lib/aws-lambda';
import { afterAll, expect, test } from 'vitest';
import { unpackLayer } from '../../src/releases/install/unpack-layer.ts';
import { inRepo, openScratch } from '../aws/bed/project.js';
import { synthesize } from '../aws/bed/synthesize.js';
import { resolveTemplate } from '../aws/bed/template.js';

const scratch = openScratch();
afterAll(scratch.remove);

const dagFile = (body = '() => {}', options = '{}') =>
  `import { dag } from 'millrace';\nexport default dag('one', (d) => { d.task('only', ${options}, ${body}); });`;
const sound = { 'dags/one.ts': dagFile() };

/** The runner's function, and the stack's release as a runner would unpack it. */
async function runnerOf(project, options) {
  const { template, outdir, assetOf } = synthesize(scratch, project, options);
  const stack = resolveTemplate(template);
  const { properties } = stack.one('AWS::Lambda::Function', /Runner/);
  const assetAt = (key) => join(outdir, `asset.${key}`);
  const described = stack.one('Custom::MillraceDags').properties.release;
  const { release, archives } = JSON.parse(readFileSync(assetAt(described), 'utf8'));
  const [folder, files] = [scratch.folder(), []];
  for (const layer of release.layers)
    files.push(...(await unpackLayer(createReadStream(assetAt(archives[layer.hash])), layer, folder)));
  return { properties, folder, files, described, own: readdirSync(assetOf(properties.Code)) };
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

test('a release of over 5 GB fails the synth, and names its largest part', () => {
  const project = scratch.folder({ ...sound, 'model.bin': '' });
  truncateSync(join(project, 'model.bin'), 5121 * 1024 * 1024);
  expect(() => synthesize(scratch, project)).toThrow(/may be 5 GB.*model\.bin \(5,121 MB\)/);
});

test('hidden files, tests, secrets, local data and what git ignores stay behind, and the release is the same from any folder', async () => {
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
    'dags/one.test.ts': '',
    'jobs/test_load.py': '',
    'tests/rows.csv': '',
    'prod.env': 'TOKEN=private',
    'account.json': JSON.stringify({ key: `-----BEGIN PRIVATE KEY-----\n${'A'.repeat(64)}` }),
    '.millraceignore': 'notes/\n!.profile\n!tests/checks.sql\n',
    'notes/plan.md': '',
    '.profile': '',
    'tests/checks.sql': '',
  };
  const linked = scratch.folder(project);
  symlinkSync('..', join(linked, 'sql/up'));
  const { files, described, own } = await runnerOf(linked);
  expect(own).toEqual(['_millrace']);
  expect(files.filter((file) => !file.startsWith('_millrace/')).sort()).toEqual([
    '.profile',
    'dags/one.ts',
    'sql/load.sql',
    'sql/public.pem',
    'tests/checks.sql',
  ]);
  expect((await runnerOf(scratch.folder(project))).described).toBe(described);
});

test('a native package is installed for the other architecture', async () => {
  const [architecture, cpu, elfMachine] =
    process.arch === 'arm64' ? [Architecture.X86_64, 'x64', 62] : [Architecture.ARM_64, 'arm64', 183];
  const project = scratch.folder({ 'dags/one.ts': dagFile("() => import('libsql')"), 'package.json': '{}' });
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(inRepo('node_modules/libsql'), join(project, 'node_modules/libsql'));
  const { properties, folder, files } = await runnerOf(project, { props: () => ({ architecture }) });
  const binaries = files.filter((file) => file.endsWith('.node'));
  expect(properties.Architectures).toEqual([architecture.name]);
  expect(binaries).toContain(`node_modules/@libsql/linux-${cpu}-gnu/index.node`);
  expect(new Set(binaries.map((file) => readFileSync(join(folder, file)).readUInt16LE(18)))).toEqual(
    new Set([elfMachine]),
  );
});
